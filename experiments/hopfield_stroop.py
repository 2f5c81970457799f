"""The simulation of Yusoff, Grüning & Browne."""

import itertools
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

MEMORY_SETS = 10
# The paper's accuracy and RT. It counts RT in bit updates.
PUBLISHED = {
    "congruent": (0.8102, 10.39),
    "incongruent": (0.2325, 18.32),
    "neutral": (0.7064, 13.05),
    "reading_congruent": (0.9187, 6.53),
    "reading_incongruent": (0.8743, 7.26),
    "reading_neutral": (0.8782, 7.05),
}
# The conditions that each of the paper's ANOVAs compares, and its verdict.
CONTRASTS = {
    ("reading_congruent", "reading_incongruent", "reading_neutral"): "p > 0.05",
    ("congruent", "incongruent", "neutral"): "p < 0.01",
    ("incongruent", "neutral"): "p < 0.01",
    ("congruent", "incongruent"): "p < 0.01",
    ("congruent", "neutral"): "p > 0.05",
}
FROM_TARGET = "incongruent, attention from target"  # The one condition where the readings differ.
LEVELS = np.linspace(0, 1, 11).round(1)


def hopfield_stroop(
    replications: int = 20,
    seed: int | None = 0,
    memories: int = 4,
    attention_bits: int = 24,
    word_bits: int = 16,
    colour_bits: int = 16,
) -> ns.Report:
    """The Hopfield Stroop net: 10 memory sets, 11 levels of attention, 20 patterns, two tasks."""
    if replications < 1:
        raise ns.ModelError(f"replications must be at least 1, not {replications}.")
    sizes = {"attention_bits": attention_bits, "word_bits": word_bits, "colour_bits": colour_bits}
    load = partial(ns.load, "hopfield-stroop", levels=LEVELS, memories=memories, **sizes)
    sets = np.random.default_rng(seed).integers(2**32, size=replications * MEMORY_SETS).tolist()
    runs = [part for each in sets for part in _design(load, each, memories)]
    trials = pd.concat(runs, ignore_index=True).rename(columns={"correct": "accuracy"})
    trials["set"] = np.arange(len(trials)) // (len(trials) // len(sets))
    trials["replication"] = trials["set"] // MEMORY_SETS
    trials["mean_correct_rt"] = trials["rt"].where(trials["accuracy"])

    def means(*keys: str) -> pd.DataFrame:
        return trials.groupby(list(keys))[["accuracy", "mean_correct_rt"]].mean()

    overall, by_level = means("condition"), means("condition", "attention").reset_index()
    spread = means("condition", "replication").groupby("condition").std()
    main = _beside_the_paper(overall, spread)
    r = main.query("unit == 'flips'")[["model", "published"]].corr().iloc[0, 1]

    report = ns.Report("The Hopfield Stroop net (Yusoff, Grüning & Browne)")
    report.text(
        f"Means of {replications} replications of the paper's design, each with new memories. "
        "The sd is how much one replication varies. Nothing is recalibrated, but the paper leaves "
        "much open, and no reading of it that we know gives all twelve of its numbers.\n\n"
        f"RTs agree with the paper's in shape only (r = {r:.3f}). At its sizes ours count more "
        "flips, and incongruent naming is less accurate.\n\n"
        "Where word and colour conflict, we take the attention bits from the word's memory. The "
        "paper's prose suggests the target's. Only then does more attention help, but incongruent "
        "naming becomes far too accurate and no slower than neutral."
    )
    report.table("hopfield-stroop", main)
    report.table(
        "anovas",
        _anovas(means("condition", "replication", "set", "attention")["mean_correct_rt"]),
        "One-way ANOVAs of RT, one for each replication. The paper does not say what it took as "
        "observations: the means of its 110 simulations, or of its 11 levels of attention. "
        "Neither gives all five verdicts. With 110, congruent naming is reliably faster than "
        "neutral; with 11, interference is not reliable.",
    )
    for measure, label in {"accuracy": "Accuracy", "mean_correct_rt": "Correct RT (flips)"}.items():
        table = by_level.pivot(index="attention", columns="condition", values=measure)
        report.table(f"{measure}-by-attention", table, f"{label} at each level of attention.")
        draw = partial(_draw_levels, by_level, measure, label)
        report.figure(f"hopfield-{measure}-by-attention", draw)
    return report.figure(
        "hopfield-energy",
        lambda: _draw_energy(load(memory_set=sets[0]), seed),
        "Mean energy with one memory set. It never rises within a trial.",
    )


def _design(load: Any, memory_set: int, memories: int) -> list[pd.DataFrame]:
    """Each pattern once at each level: every memory, and in a conflict every pair of memories."""
    model = load(memory_set=memory_set)
    # These probes are what `attention_from="target"` gives, since congruent ones attend to it.
    congruent, conflict = (model.conditions[name].starts for name in ("congruent", "incongruent"))
    fragments = congruent.fragments[0], *conflict.fragments[1:]
    model.condition(
        FROM_TARGET,
        starts=ns.probes(*fragments, correct=conflict.correct, columns=conflict.columns),
    )
    conflicts = [name for name in model.conditions if "incongruent" in name]
    others = [name for name in model.conditions if name not in conflicts]
    count = len(LEVELS) * memories
    return [
        ns.simulate(model, count, memory_set, others),
        ns.simulate(model, count * (memories - 1), memory_set, conflicts),
    ]


def _beside_the_paper(overall: pd.DataFrame, spread: pd.DataFrame) -> pd.DataFrame:
    units = {"accuracy": "proportion", "mean_correct_rt": "flips"}
    rows = [
        {
            "condition": name,
            "measure": measure,
            "unit": unit,
            "model": overall.loc[name, measure],
            "published": PUBLISHED[name][k] if name in PUBLISHED else np.nan,
            "sd": spread.loc[name, measure],
        }
        for (k, (measure, unit)), name in itertools.product(
            enumerate(units.items()), [*PUBLISHED, FROM_TARGET]
        )
    ]
    return ns.results_table("hopfield-stroop", rows)


def _anovas(rts: pd.Series) -> pd.DataFrame:
    from scipy.stats import f_oneway

    rows = []
    for cells in rts, rts.groupby(["condition", "replication", "attention"]).mean():
        count = len(cells) // rts.index.levshape[0] // rts.index.levshape[1]
        for names, verdict in CONTRASTS.items():
            groups = (cells[name].to_numpy().reshape(-1, count) for name in names)
            f, p = f_oneway(*groups, axis=1, nan_policy="omit")
            shares = np.mean(p < 0.05), np.mean(p < 0.01)
            rows.append((count, " / ".join(names), np.median(f), *shares, verdict))
    columns = ["observations", "conditions", "median_F", "share_p<0.05", "share_p<0.01", "paper"]
    return pd.DataFrame(rows, columns=columns)


def _draw_levels(by_level: pd.DataFrame, measure: str, label: str) -> Any:
    table = by_level.rename(columns={measure: label, "attention": "Attention"})
    ax = ns.plots.style.axes(size=(7.5, 3.8))
    return ns.plots.curves(table, "Attention", label, by="condition", ax=ax)


def _draw_energy(model: ns.Network, seed: int | None) -> Any:
    ax = ns.plots.time_courses(ns.record(model, "energy", trials=132, until=120, seed=seed))
    ax.set(xlabel="Updates", ylabel="Energy")
    return ax
