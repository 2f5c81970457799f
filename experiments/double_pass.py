"""The simulations of Ratcliff, Voskuilen & McKoon (2018)."""

import math
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .double_pass_tasks import STAND_INS, TASKS

_EXTERNALS = (0, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3)
_ACCURACIES = (0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
_CRITICAL_G2 = {3: 37.6, 2: 25.0}  # The paper's, by the number of conditions.
PAPER = ns.Reference(
    "Ratcliff, R.; Voskuilen, C.; McKoon, G.", 2018,
    "Internal and external sources of variability in perceptual decision-making",
    "Psychological Review", 125, "33-46",
)  # fmt: skip


def _row(condition: str, measure: str, unit: str, model: float, **others: Any) -> dict[str, Any]:
    return {"condition": condition, "measure": measure, "unit": unit, "model": model, **others}


def binomial() -> ns.Report:
    """Double pass, Fig. 1D: the agreement of two correlated binary responses."""

    def agreement(accuracy: float, correlation: float) -> float:
        return 1 - 2 * accuracy * (1 - accuracy) * (1 - correlation)

    curves = pd.DataFrame(
        {"correlation": r, "accuracy": p, "agreement": agreement(p, r)}
        for r in (0, 0.2, 0.4, 0.6, 0.8)
        for p in np.linspace(0.5, 1, 21)
    )
    examples = {(0.5, 0): 0.5, (0.7, 0): 0.58, (0.9, 0): 0.9, (0.5, 0.7): math.nan}
    rows = [
        _row(f"accuracy {p}, r {r}", "agreement", "proportion", agreement(p, r), published=printed)
        for (p, r), printed in examples.items()
    ]
    report = _report("Double pass, Fig. 1D: binomial responses")
    report.table("binomial", ns.results_table("ratcliff.binomial", rows))
    report.text("Appendix B prints 0.9 for an accuracy of 0.9, but 0.9² + 0.1² is 0.82.")
    return report.figure(
        "ratcliff-fig-1d",
        lambda: ns.plots.accuracy_agreement(curves, by="correlation"),
        "Each curve is labelled with the correlation between the two responses.",
    )


def fits(subjects: int = 2, trials: int | None = None, seed: int = 0) -> ns.Report:
    """Double pass, Fig. 3: G² fits of the diffusion model to simulated subjects."""
    rows, fitted = [], {}
    for number, (name, task) in enumerate(TASKS.items()):
        model = task.model(0, task.eta)
        count = trials or 2 * task.pairs // len(task.drifts)
        data = ns.simulate(model, count * subjects, seed * len(TASKS) + number)
        data["subject"] = (data.index % subjects + 1).astype(str)
        fit = ns.fit(ns.load("ddm"), data, free=["eta", "s_z", "s_t"], method="g2", starts=2)
        fitted[name] = data, fit
        means = pd.DataFrame(
            each.row() for each in (fit.values() if isinstance(fit, ns.Fits) else [fit])
        ).mean()
        truths = {key: (model.params[key], "evidence") for key in ("a", "s_z")}
        truths |= {key: (model.params[key], "s") for key in ("ter", "s_t")}
        truths |= {"eta": (task.eta, "drift")}
        truths |= {f"v[{k}]": (c.values["v"], "drift") for k, c in model.conditions.items()}
        rows += [_row(name, k, unit, means[k], stand_in=v) for k, (v, unit) in truths.items()]
        rows.append(_row(name, "g2", "G²", means["g2"], critical=_CRITICAL_G2[len(task.drifts)]))

    def draw() -> Any:
        grid = ns.plots.style.panels(len(fitted), size=(4.4, 3.6))
        for ax, (name, (data, fit)) in zip(grid, fitted.items(), strict=True):
            ns.plots.quantile_probability(data, fit, ax=ax).set_title(name)
        return grid[0]

    report = _report("Double pass, Fig. 3: fits to simulated subjects").text(STAND_INS)
    caption = f"Means over {subjects} simulated subjects a task, beside the values that made them."
    report.table("fits", ns.results_table("ratcliff.fits", rows), caption)
    report.text("G² is twice the sum in Appendix C, as a comparison with χ² needs.")
    return report.figure(
        "ratcliff-fig-3", draw, "Simulated subjects and their fits, averaged alike."
    )


def agreement() -> ns.Report:
    """Double pass, Fig. 4A-E: accuracy against agreement in five tasks."""
    points = {name: ns.agreement(t.model(t.external, t.internal)) for name, t in TASKS.items()}
    curves = {
        name: ns.agreement_curves(task.model(0), _EXTERNALS, _ACCURACIES, "hard")
        for name, task in TASKS.items()
    }
    rows = [
        _row(f"{name}, {point['condition']}", measure, "proportion", point[measure])
        for name, table in points.items()
        for point in table.to_dict("records")
        for measure in ("accuracy", "agreement")
    ]
    grids = pd.concat(
        {
            k: c.pivot(index="eta_external", columns="accuracy")["agreement"]
            for k, c in curves.items()
        },
        names=["task"],
    )

    def draw() -> Any:
        grid = ns.plots.style.panels(len(TASKS))
        for ax, (name, task) in zip(grid, TASKS.items(), strict=True):
            ns.plots.accuracy_agreement(curves[name], points[name], heavy=task.eta, ax=ax)
            ax.set_title(name)
        return grid[0]

    report = _report("Double pass, Fig. 4A-E: accuracy and agreement").text(STAND_INS)
    report.table("points", ns.results_table("ratcliff.agreement", rows))
    report.table("curves", grids.reset_index(), "Agreement at seven accuracies and external etas.")
    return report.figure(
        "ratcliff-fig-4",
        draw,
        "Each curve is labelled with its external eta, and the heavy one is nearest the total eta. "
        "The squares are the model with both sources, not the paper's people.",
    )


def correlation(trials: int = 10_000, seed: int = 0) -> ns.Report:
    """Double pass, Fig. 4F: the correlation between the RTs of the two passes."""
    rows = []
    for label, share, printed in (("none", 0, math.nan), ("half", 0.5, 0.06)):
        models = {name: t.model(t.external).set(s_t_shared=share) for name, t in TASKS.items()}
        means = {name: ns.agreement(m)["rt_correlation"].mean() for name, m in models.items()}
        rows += [_row(f"{k}, {label} shared", "rt_correlation", "r", r) for k, r in means.items()]
        overall, name = sum(means.values()) / len(means), f"all tasks, {label} shared"
        rows.append(_row(name, "rt_correlation", "r", overall, published=printed, human=0.079))
    shown = models["numerosity"]

    report = _report("Double pass, Fig. 4F: RT correlations").text(STAND_INS)
    report.table(
        "correlations",
        ns.results_table("ratcliff.correlation", rows),
        "Means over conditions, with none or half of the non-decision variance shared by the "
        "passes. As in the paper, all of the drift variability is external.",
    )
    return report.figure(
        "ratcliff-fig-4f",
        lambda: ns.plots.rt_pairs(ns.simulate(shown, trials, seed, "medium", passes=2)),
        "Numerosity, medium difficulty, with half of the non-decision variance shared.",
    )


def internal() -> ns.Report:
    """Double pass: whether added internal variability moves points off their curve."""
    task, rows, points = TASKS["numerosity"], [], []
    candidates = np.linspace(0, 0.15, 61)
    for external in _EXTERNALS[:3]:
        table = ns.agreement(task.model(external, math.sqrt(0.15**2 - external**2)))
        curves = ns.agreement_curves(task.model(0), list(candidates), table["accuracy"], "hard")
        for point in table.to_dict("records"):
            across = curves[curves["accuracy"] == point["accuracy"]]
            reading = round(
                float(np.interp(point["agreement"], across["agreement"], candidates)), 4
            )
            name = f"external {external}, {point['condition']}"
            rows.append(_row(name, "eta_from_curves", "drift", reading, published=external))
        points.append(table.assign(condition=f"external {external}"))

    def draw() -> Any:
        curves = ns.agreement_curves(task.model(0), _EXTERNALS[:4], condition="hard")
        return ns.plots.accuracy_agreement(curves, pd.concat(points))

    report = _report("Double pass: added internal variability").text(STAND_INS)
    report.table(
        "readings",
        ns.results_table("ratcliff.internal", rows),
        "Numerosity, with internal variability added to make a total eta of 0.15.",
    )
    report.text(
        "The paper says that the points move down their curve but not off it. That is exact only "
        "with no external variability. Otherwise they move towards chance, and read too low."
    )
    return report.figure("ratcliff-internal", draw, "The curves have no internal variability.")


def _report(title: str) -> ns.Report:
    report = ns.Report(title)
    text = f"The double-pass simulations follow a published study ({PAPER.in_text})."
    report.methods = ns.Methods(text, [PAPER])
    return report
