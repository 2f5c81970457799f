"""Sequential effects in the flanker task, from conflict monitoring (Botvinick et al., 2001)."""

from typing import Any

import pandas as pd

import netsim as ns

KINDS = ["congruent", "incongruent"]
SHARES = [0.2, 0.5, 0.8]  # Of incongruent trials
# In ms: our analysis of the 47 people of Hedge, Powell & Sumner (2018), by ns.sequential_effects.
HUMAN = {"gratton": 19, "post-error": 28}


def conflict_adaptation(subjects: int = 200, trials: int = 400, seed: int | None = 0) -> ns.Report:
    """Conflict adaptation: the Gratton effect, proportion congruent and post-error slowing."""
    model = ns.load("conflict-adaptation")
    variants = {
        "both rules": model,
        "attention only": model.set(caution=0, base_readiness=0.03),
        "no memory": model.without_memory(),
    }

    def run(variant: ns.Network, share: float) -> pd.DataFrame:
        mix = dict(zip(KINDS, (1 - share, share), strict=True))
        order = ns.sequence(mix, trials, subjects=subjects, seed=seed)
        return ns.simulate(variant, sequence=order, seed=seed)

    def row(name: str, measure: str, mean: float, se: float, **more: Any) -> dict[str, Any]:
        ms = {"unit": "ms", "model": 1000 * mean, "model_se": 1000 * se}
        return {"condition": name, "measure": measure, **ms, **more}

    runs = {(name, share): run(each, share) for name, each in variants.items() for share in SHARES}
    effects = [
        row(name, x.effect, x.mean_correct_rt, x.mean_correct_rt_se, human=HUMAN.get(x.effect))
        for name in variants
        for x in ns.sequential_effects(runs[name, 0.5]).itertuples()
    ]
    proportions = []
    for (name, share), table in runs.items():
        means = table[table["correct"]].pivot_table("rt", "subject", "condition", observed=True)
        cost = means["incongruent"] - means["congruent"]
        proportions.append(row(name, f"effect, {share:.0%} incongruent", cost.mean(), cost.sem()))

    cycle, order = model.params["step"], ns.sequence(KINDS, 40, seed=seed)
    steady, course = (
        ns.record(
            variant, "conflict", "incongruent", sequence=order, subjects=subjects, seed=seed,
            locked_to="response", since=-8 * cycle, until=14 * cycle,
        )
        for variant in (variants["no memory"], model)
    )  # fmt: skip
    held, adapting = (x.pivot_table("conflict", "time", "correct") for x in (steady, course))
    peaks = [
        {"condition": name, "measure": measure, "unit": unit, "model": value}
        for name, correct in (("correct", True), ("error", False))
        for measure, unit, value in (
            ("conflict_peak", "ms", 1000 * held[correct].idxmax()),
            ("conflict_after", "activation", adapting[correct].loc[4.5 * cycle :].iloc[0]),
        )
    ]

    even = runs["both rules", 0.5]
    report = ns.Report("Conflict adaptation in the flanker task (Botvinick et al., 2001)")
    report.text(
        f"{subjects:,} simulated people do {trials:,} trials each. Conflict between the responses "
        "narrows attention on the next trial, by a recalled rule. By a rule of our own, conflict "
        "after the response lowers the priming of both responses. Those values, and 20 ms a cycle, "
        "are stand-ins. The human effects are those of Hedge, Powell & Sumner's (2018) people."
    )
    report.table(
        "conflict-adaptation",
        ns.results_table("conflict-adaptation", effects),
        "The flanker effect after each kind of trial, their difference, and post-error slowing.",
    )
    report.figure("adaptation-gratton", lambda: ns.plots.sequential(even))
    report.figure("adaptation-post-error", lambda: ns.plots.sequential(even, previous="correct"))
    report.table(
        "adaptation-proportions",
        ns.results_table("conflict-adaptation", proportions),
        "The flanker effect shrinks as incongruent trials become more frequent.",
    )
    report.text(
        "Input ends six cycles after the response. Before a correct response the conflict is "
        "between the flankers and the target. After an error it comes as the right response "
        "catches up, like the error-related negativity. The peaks are with the memories held. As "
        "they vary, conflict has no second peak, but is still high five cycles after an error."
    )
    report.table("adaptation-conflict", ns.results_table("conflict-adaptation", peaks))
    caption = "Conflict on incongruent trials, locked to the response."
    return report.figure(
        "adaptation-conflict", lambda: ns.plots.time_courses(course, by="correct"), caption
    )
