"""A first look at netsim, on one page."""

from __future__ import annotations

from typing import Any

import click

import netsim as ns

from .output import Output, output_options

_TASKS = {"slam.filtering": "filtering", "slam.stroop": "Stroop"}
_CONFLICT = ["congruent", "incongruent"]


@click.command()
@output_options("netsim-demo")
def demo(output: Output) -> None:
    """Run a network of attention, and find the diffusion model that mimics it."""
    import pandas as pd

    results = pd.concat([ns.results_of(ns.run(name)) for name in _TASKS], ignore_index=True)
    report = ns.Report("A network of attention, and its diffusion model")
    network = ns.load("slam", weights="tables")  # The weights behind `results`
    _add_network(report, network, results)
    _add_mimic(report, network)
    report.heading("Next").table(
        "next",
        pd.DataFrame(
            [
                ("netsim list", "See every model and experiment"),
                ("netsim run slam --out slam", "Rerun a whole paper"),
                ("netsim fit spotlight FILE", "Fit your own trials"),
                ("netsim compare slam spotlight --data FILE", "Ask which explains them better"),
            ],
            columns=["command", "purpose"],
        ),
    )
    output.show(report, lambda: results)


def _add_network(report: ns.Report, network: ns.Network, results: Any) -> None:
    means = results[results["measure"] == "mean_correct_rt"]
    times = means[["model", "published", "human"]].round()
    table = times.set_axis(["netsim", "paper", "people"], axis="columns")
    table.insert(0, "condition", means["condition"])
    table.insert(0, "task", means["experiment"].map(_TASKS))
    report.heading("The network").text(
        "SLAM (Phaf, van der Heijden & Hudson, 1990) names the colour of one object and ignores "
        "another. Selection comes from competition within its modules. The weights are "
        "recalibrated to the paper's simulations, so agreement with them is in-sample."
    )
    report.figure("network", lambda: ns.plots.diagram(network))
    report.table(
        "response-times",
        table,
        "Mean correct RT in ms. People: van der Heijden (1981), and for Stroop, Dunbar & MacLeod "
        "(1984), which the paper did not model.",
    )


def _add_mimic(report: ns.Report, network: ns.Network) -> None:
    result = ns.compare("spotlight", network, conditions=_CONFLICT)
    mimic = result.mimics["spotlight"]
    report.heading("The diffusion model").text(
        "The shrinking spotlight (White, Ratcliff & Starns, 2011), fitted to the network's exact "
        f"RT distributions in the filtering task, comes within {mimic.divergence:.3f} nats a "
        f"trial. It would take about {mimic.trials_to_tell:.0f} trials to tell the two apart."
    )
    report.table("spotlight", result.table()[["model", "a", "ter", "p", "sd_a", "r_d"]])
    report.figure(
        "distributions",
        lambda: ns.plots.distributions(result.network, mimic.model),
        "RT distributions: correct responses upwards, errors downwards.",
    )
