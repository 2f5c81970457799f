"""The flanker effect in the network of Cohen, Servan-Schreiber & McClelland (1992)."""

from typing import Any

import netsim as ns

from .behaviour import behaviour

# White, Ratcliff & Starns (2011), Experiment 1.
HUMAN = {
    ("congruent", "accuracy"): 0.985,
    ("incongruent", "accuracy"): 0.909,
    ("congruent", "mean_correct_rt"): 466,
    ("incongruent", "mean_correct_rt"): 544,
}


def eriksen(trials: int = 20_000, seed: int | None = 0) -> ns.Report:
    """The Eriksen network: the flanker effect, its fast errors, and attention narrowing."""
    model = ns.load("eriksen")
    prediction = ns.predict(model, trials=trials, seed=seed)

    def draw_course() -> Any:
        course = ns.record(model, ["attention", "response"], "incongruent", trials=500, seed=seed)
        return ns.plots.time_courses(course)

    report = ns.Report("The Eriksen flanker network (Cohen, Servan-Schreiber & McClelland, 1992)")
    report.text(
        f"{trials:,} trials a condition, with the values of Yeung's implementation. That counts "
        "cycles: 20 ms a cycle and a ter of 250 ms are our stand-ins, chosen to bring the mean "
        "RTs near those of White, Ratcliff & Starns (2011), Experiment 1. Accuracy owes nothing to "
        "them, and is lower than people's on incongruent trials. The neutral condition, a target "
        "without flankers, is our own."
    )
    report.table("eriksen", ns.results_table("eriksen", behaviour(prediction, HUMAN)))
    report.table(
        "eriksen-accuracy-by-rt",
        ns.conditional_accuracy(prediction).pivot(
            index="bin", columns="condition", values="accuracy"
        ),
        "Accuracy in each fifth of the RTs, fastest first.",
    )
    report.figure("eriksen-accuracy-by-rt", lambda: ns.plots.conditional_accuracy(prediction))
    report.figure("eriksen-course", draw_course, "Mean activations on incongruent trials.")
    return report.figure("eriksen-network", lambda: ns.plots.diagram(model))
