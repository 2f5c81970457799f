"""Two targets in a rapid stream, as in Nieuwenhuis, Gilzenrat, Holmes & Cohen (2005)."""

from typing import Any

import netsim as ns

STEADY_GAIN = 0.75  # For the model with no locus coeruleus: about the gain that detects most


def attentional_blink(trials: int = 2000, seed: int | None = 0) -> ns.Report:
    """The attentional blink: a second target is missed at lags 2 and 3, but spared at lag 1."""
    model = ns.load("attentional-blink")
    variants = {
        "phasic gain": model,
        "steady gain": model.set(release_gain=0, base_gain=STEADY_GAIN),
    }
    rows = []
    for name, variant in variants.items():
        done = ns.simulate(variant, trials, seed)
        seen = done[done["T1_correct"]].groupby("condition", observed=True)["correct"]
        rows += [
            {
                "condition": f"{condition}, {name}",
                "measure": "T2_given_T1",
                "unit": "proportion",
                "model": hits.mean(),
                "model_se": hits.sem(),
                "lag": int(model.conditions[condition].values["lag"]),
                "gain": name,
            }
            for condition, hits in seen
        ]
    results = ns.results_table("attentional-blink", rows)

    def draw_blink() -> Any:
        ax = ns.plots.curves(results, "lag", "model", "gain")
        ax.set(xlabel="Lag (items of 100 ms)", ylabel="T2 detected, given T1", ylim=(0, 1))
        return ax

    def draw_course() -> Any:
        what = ["coeruleus", "noradrenaline", "detection"]
        return ns.plots.time_courses(ns.record(model.set(noise=0), what, "lag 2"))

    report = ns.Report("The attentional blink (Nieuwenhuis et al., 2005)")
    report.text(
        f"{trials:,} trials at each lag. A target sets off a burst in the locus coeruleus, whose "
        "noradrenaline raises the gain for a moment and then keeps it from bursting again. A "
        "second target shares the first one's boost at lag 1, and gets none at lags 2 and 3. The "
        "values come from PsyNeuLink's re-implementation. The level of detection is recalled, and "
        "so is a stand-in."
    )
    report.table("attentional-blink", results.drop(columns=["lag", "gain"]))
    report.figure("blink-lags", draw_blink)
    report.figure("blink-course", draw_course, "Without noise. T1 comes at 0.3 s, and T2 at 0.5 s.")
    return report.figure("blink-network", lambda: ns.plots.diagram(model))
