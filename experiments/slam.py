"""The simulations of Phaf, van der Heijden & Hudson (1990).

Each is exact by default. With `trials=50` and a `seed`, it is sampled as in the paper.
"""

from functools import partial
from typing import Any

import pandas as pd

import netsim as ns

from . import slam_tables as tables


def simple(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 1: one simple stimulus, without and with an attribute set."""
    report = _rerun("simple", 1, "one simple stimulus", trials, seed)
    report.text("A condition's name gives the stimulus's strength and its duration in iterations.")
    _inside(report, 4, "1 simple_0.8_6", "RC1 RP1", "With no instruction, two responses tie.", 30)
    _inside(report, 5, "1 set_0.4_80", "C1 C2", "The stimulus tips the attribute set's balance.")
    return report


def competing(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 2: competing stimuli, with no cue, a verbal cue or a barmarker."""
    report = _rerun("competing", 2, "competing stimuli", trials, seed)
    _inside(report, 6, "2 cue_0.1", "C1 C2 P1", "The features, with a strong cue for the left.")
    _inside(report, 7, "2 cue_0.1", "C1P1 C2P2", "The cue selects an object at the first level.")
    _inside(report, 8, "2 cue_0.1", "RC1 RC2 RP1", "The cued colour wins the motor level.")
    return report


def realistic(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 3: one object with a colour, a form and a position, and no instruction."""
    return _rerun("realistic", 3, "a realistic stimulus", trials, seed)


def filtering(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 5 and Fig. 9: name the colour of the cued form."""
    report = _rerun("filtering", 5, "filtering by a verbal cue", trials, seed)
    report.text(
        "People: van der Heijden (1981), Experiment IV. They make far more errors in the "
        "incongruent condition than either version of the model."
    )
    report.figure(
        "slam-fig-9",
        _congruency,
        "As Fig. 9: the colour module above the colour-position module. The target is C1P1. In "
        "conflict, rivals compete at both levels. Congruent objects compete at the first only, "
        "and both feed one colour.",
    )
    return _portrait(report, "slam", "Fig. 3")


def barmarker(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 7: name the colour at a barmarker."""
    report = _rerun("barmarker", 7, "filtering by a barmarker", trials, seed)
    return report.text("People: van der Heijden (1981), Experiment II.")


def barmarker_residual(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 9: the barmarker task, with residual activity from other trials."""
    report = _rerun("barmarker-residual", 9, "a barmarker, with residual activity", trials, seed)
    return report.text("People: as in Table 7.")


def barmarker_advance(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 11: the barmarker comes 150 ms before the colours."""
    report = _rerun("barmarker-advance", 11, "an advance barmarker", trials, seed)
    return report.text("People: Hagenaar & van der Heijden (1986), Experiment II.")


def soa(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Table 12 and Fig. 10: name the first of two colours, at four SOAs."""
    report = _rerun("soa", 12, "filtering by order of onset", trials, seed)
    report.text(
        "Our copy lacks the curves of Fig. 10. The paper's text says that the model made no "
        "errors, and that a second stimulus has little effect after about 100 ms, unlike in people."
    )

    def curves() -> Any:
        rts = report.tables["table-12"].query("measure == 'mean_correct_rt'")
        parts = rts["condition"].str.split("_soa", expand=True)
        table = {"kind": parts[0], "SOA (ms)": parts[1].astype(int), "RT (ms)": rts["model"]}
        kinds = pd.DataFrame(table).set_index("kind").loc[["congruent", "incongruent", "control"]]
        return ns.plots.curves(kinds.reset_index(), "SOA (ms)", "RT (ms)", by="kind")

    return report.figure("slam-fig-10", curves, "As Fig. 10a: mean correct RT by SOA.")


def stroop(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, Tables 14 and 15: colour naming and word reading with integral Stroop stimuli."""
    report = _rerun("stroop", 14, "the Stroop task", trials, seed)
    report.text(
        "People: Dunbar & MacLeod (1984), as quoted in PsyNeuLink. The paper does not use these "
        "means, and they are 150 to 210 ms slower than the model."
    )
    report.table(
        "table-15",
        _other_studies(report.tables["table-14"]),
        "Colour naming in ms, in the studies of the paper's Table 15, many of which had four "
        "colours. Our copy ends inside the fifth of its eight rows, and has its columns jumbled: "
        "the means are matched to the studies by their order.",
    )
    return _portrait(report, "slam-stroop", "Fig. 12")


def agreement(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM: how near all the published means and counts are, and what does not reproduce."""
    rows = [row for weights in ("tables", "robust") for row in _gaps(weights, trials, seed)]
    columns = ["weights", "gap in", "cells", "rms", "largest"]
    return (
        ns.Report("SLAM: agreement with the paper")
        .text(f"{tables.RECALIBRATED} The robust weights are the default.")
        .table("agreement", pd.DataFrame(rows, columns=columns))
        .text(
            "Two things do not reproduce. The paper's standard errors differ widely between like "
            "conditions (9 to 27 ms of sampling error), where the model gives about 15 ms. And the "
            "paper says that the word modules leave filtering unchanged, which holds here only "
            "with top_down_to_words=False."
        )
        .table(
            "people",
            _with_people(trials, seed),
            "Mean RTs' correlation with people's, over Tables 5, 7, 9 and 11. The paper's own "
            "total is in the part that our copy lacks. For Fig. 10 it gives r = 0.9.",
        )
    )


def _congruency() -> Any:
    """The colour-position module below the colour module, in each condition of Table 4."""
    from matplotlib import pyplot as plt

    model: Any = ns.load("slam", weights="tables")
    names = "incongruent", "congruent", "single"
    figure, grid = plt.subplots(2, 3, figsize=(11, 6), sharex=True, layout="constrained")
    for row, codes in zip(grid, ("C1 C2", "C1P1 C1P2 C2P2"), strict=True):
        places = {code: model.element(code) for code in codes.split()}
        watched = {code: model.modules[module][name] for code, (module, name) in places.items()}
        for ax, name in zip(row, names, strict=True):
            ns.plots.time_courses(ns.record(model, watched, name, until=0.4), ax=ax)
            ax.set(title=name, ylim=(-0.02, 0.8))
    return figure


def _other_studies(stroop: pd.DataFrame) -> pd.DataFrame:
    times = stroop.query("measure == 'mean_correct_rt'").set_index("condition")
    sources = {"SLAM, paper": "published", "SLAM, tables": "model", "SLAM, default": "default"}
    ours = [
        (name, *times.loc[["naming_incongruent", "naming_control"], column].round())
        for name, column in sources.items()
    ]
    people = tables.read("table_15")
    table = pd.concat([people, pd.DataFrame(ours, columns=people.columns)], ignore_index=True)
    table = table.astype({"incongruent": "Int64", "control": "Int64"})
    return table.assign(interference=table["incongruent"] - table["control"])


def _with_people(trials: int | None, seed: int | None) -> pd.DataFrame:
    """Over the filtering tables. The paper sets no people beside its Stroop simulation."""
    cells = pd.concat([tables.beside_default("slam", k, trials, seed) for k in (5, 7, 9, 11)])
    means = cells.query("measure == 'mean_correct_rt'")
    r = means[["published", "model", "default"]].corrwith(means["human"])
    return pd.DataFrame(
        {"means": ["paper", "tables", "robust"], "cells": len(means), "r": r.values}
    )


def _gaps(weights: str, trials: int | None, seed: int | None) -> list[tuple[Any, ...]]:
    numbers = tables.published("published")["table"].unique()
    cells = pd.concat([tables.results("slam", int(k), trials, seed, weights) for k in numbers])
    cells = cells.dropna(subset=["model", "published"]).eval("gap = abs(model - published)")
    z, ms = cells["z"].dropna(), cells[cells["unit"] == "ms"]["gap"]
    counts = cells[cells["unit"] == "proportion"]["gap"] * tables.PAPER_TRIALS
    gaps = {"mean RTs, in sampling SEs": z.abs(), "mean RTs in ms": ms, "counts of 50": counts}
    return [(weights, name, len(x), (x**2).mean() ** 0.5, x.max()) for name, x in gaps.items()]


def _rerun(part: str, number: int, title: str, trials: int | None, seed: int | None) -> ns.Report:
    results = tables.beside_default(f"slam.{part}", number, trials, seed)
    how = "exact" if trials is None else f"from {trials} trials a condition"
    caption = f"Model values are {how}."
    if "z" in results:
        caption += " z is the gap to the paper in its sampling SEs."
    report = ns.Report(f"SLAM, Table {number}: {title}")
    report.text(f"{tables.RECALIBRATED} {tables.TWO_SETS}")
    is_split = number > tables.LAST_IN_ITERATIONS and "response" in results
    main = results[results["response"].isna()].drop(columns="response") if is_split else results
    report.table(f"table-{number}", main, caption)
    if is_split:
        errors = results.dropna(subset="response").drop(columns=["published_se", "z"])
        caption = "Each response, where there are errors. RC is a colour, RF a form, RP a position."
        report.table(f"table-{number}-responses", errors, caption)
    if main["published"].notna().any():
        measure = "mean_correct_rt" if number > tables.LAST_IN_ITERATIONS else "mean_rt"
        report.figure(
            f"slam-table-{number}",
            lambda: ns.plots.against_published(main, measure),
            "Mean RTs. Bars are the standard errors as the paper computes them.",
        )
    return report


def _inside(
    report: ns.Report, figure: int, key: str, codes: str, caption: str, until: int = 12
) -> None:
    def draw() -> Any:
        model = tables.model_for(1).set(step=1, ter=0)
        model.unit = "iterations"
        places = {code: model.element(code) for code in codes.split()}
        watched = {f"{code} ({e})": model.modules[m][e] for code, (m, e) in places.items()}
        return ns.plots.time_courses(ns.record(model, watched, key, until=until))

    report.figure(f"slam-fig-{figure}", draw, f"As Fig. {figure}. {caption}")


def _portrait(report: ns.Report, name: str, figure: str) -> ns.Report:
    """Add the network's diagram, its activations in conflict, and its RT distributions."""
    load = partial(ns.load, name, weights="tables")
    report.figure(
        f"{name}-network", lambda: ns.plots.diagram(load()), f"The network, as in {figure}."
    )
    report.figure(
        f"{name}-activations",
        lambda: ns.plots.heat_map(ns.record(load(), conditions="incongruent", until=0.6)),
        "Every element in the incongruent condition.",
    )
    return report.figure(
        f"{name}-distributions",
        lambda: ns.plots.distributions(ns.predict(load())),
        "The exact distributions of RT.",
    )
