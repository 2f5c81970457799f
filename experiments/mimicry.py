"""Networks in the terms of diffusion models. These studies have no published values."""

from functools import partial
from typing import Any

import pandas as pd

import netsim as ns

CONFLICT = ["congruent", "incongruent"]
# What each parameter is, the network in which it is swept, and values around its default.
SWEEPS = {
    "attribute_set": ("attribute-set strength", "slam", (0.3, 0.35, 0.4, 0.45, 0.5)),
    "cue": ("cue strength", "slam", (0.03, 0.05, 0.07, 0.1)),
    "feature_rivalry": ("rivalry between features", "slam", (1.0, 1.2, 1.4, 1.6)),
    "word_excite": ("word link", "slam-stroop", (0.09, 0.12, 0.15, 0.18)),
}
SELECTION = {"spotlight": "gradual", "dual-process": "discrete", "dstp": "discrete"}
# Each network, with what its mimics may fit besides their usual parameters.
TARGETS = {
    "slam": ("slam", []),
    "slam-stroop": ("slam-stroop", []),
    "eriksen": ("eriksen", []),
    "eriksen with s_t": ("eriksen", ["s_t"]),
}
UNITS = {"divergence": "nats a trial", "p": "evidence per s", "sd_a_over_r_d": "s"}
SPOTLIGHT = ["a", "ter", "p", "sd_a", "sd_a_over_r_d"]
_WEIGHTS = (
    'SLAM has the weights recalibrated to its paper\'s tables (weights="tables"). The default '
    "ones make almost no errors here, and a mimic's parameters are poorly measured without errors."
)


def slam_parameters() -> ns.Report:
    """What SLAM's attribute set, cue, rivalry and word link mean in the spotlight's terms."""
    report = ns.Report("SLAM's parameters in the spotlight's terms").text(
        "One parameter of SLAM varies at a time, and the spotlight is fitted to the network's "
        "exact distributions in the congruent and incongruent conditions. sd_a_over_r_d is the "
        "time that the spotlight takes to close on the target. " + _WEIGHTS
    )
    for name, (meaning, network, values) in SWEEPS.items():
        swept = ns.sweep(_network(network), {name: values}, "spotlight", conditions=CONFLICT)
        fitted = swept[swept["measure"].isin(["divergence", *SPOTLIGHT])]
        wide = fitted.pivot(index=name, columns="measure", values="value")
        report.table(name, wide[[*SPOTLIGHT, "divergence"]], f"The {meaning}, in {network}.")
        for point in swept.reindex(columns=[name, "note"]).dropna().drop_duplicates().itertuples():
            report.text(f"At {point[1]:g}, {_brief(point.note)}")
        report.figure(f"sweep-{name}", partial(_draw_sweep, fitted))
    ends = [
        _row(f"{name}={value:g}", measure, table.loc[value, measure])
        for name, table in report.tables.items()
        for value in table.index[[0, -1]]
        for measure in ("p", "sd_a_over_r_d")
    ]
    results = ns.results_table("mimicry.slam-parameters", ends)
    return report.table("slam-parameters", results, "Input and closing time at each sweep's ends.")


def gradual_or_discrete(seed: int = 0) -> ns.Report:
    """Whether gradual or discrete selection better mimics SLAM and the Eriksen network."""
    report = ns.Report("Gradual or discrete selection in the networks").text(
        "White, Ratcliff & Starns (2011) asked whether people's attention narrows gradually (the "
        "spotlight) or in one step (dual process and DSTP). Here each is fitted to a network's "
        "congruent and incongruent distributions. DSTP has seven free parameters and the others "
        "five, and a divergence does not allow for that. The Eriksen network is simulated, and is "
        "also mimicked with a variable non-decision time, s_t. " + _WEIGHTS
    )
    results = {
        label: ns.compare(
            list(SELECTION), _network(name), conditions=CONFLICT, free=free, seed=seed
        )
        for label, (name, free) in TARGETS.items()
    }
    rows = [
        _row(network, "divergence", mimic.divergence)
        | {"mimic": label, "selection": SELECTION[label], "trials_to_tell": mimic.trials_to_tell}
        for network, result in results.items()
        for label, mimic in result.mimics.items()
    ]
    report.table("gradual-or-discrete", ns.results_table("mimicry.gradual-or-discrete", rows))
    for network, result in results.items():
        least = min(mimic.divergence for mimic in result.mimics.values())
        best = [label for label, m in result.mimics.items() if m.divergence < 1.1 * least]
        notes = [f"In {k}, {_brief(note)}" for k, m in result.mimics.items() for note in m.notes]
        verdict = f"For {network}, within a tenth of the least divergence: {', '.join(best)}."
        report.text(" ".join([verdict, *notes]))
        report.figure(f"mimics-{network}", partial(_draw_mimics, result), f"Mimics of {network}.")
    return report


def _network(name: str) -> ns.Network:
    return ns.load(name, weights="tables") if name.startswith("slam") else ns.load(name)


def _brief(note: str) -> str:
    return note.replace(" Widen its bounds, or fix it.", "")


def _row(condition: str, measure: str, value: float) -> dict[str, Any]:
    return {"condition": condition, "measure": measure, "unit": UNITS[measure], "model": value}


def _draw_sweep(table: pd.DataFrame) -> Any:
    return ns.plots.sweep(table, ["a", "p", "sd_a", "sd_a_over_r_d"])


def _draw_mimics(result: ns.Mimicry) -> Any:
    models = {label: mimic.model for label, mimic in result.mimics.items()}
    return ns.plots.distributions(result.network, models)
