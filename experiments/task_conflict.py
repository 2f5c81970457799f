"""Task conflict and proactive control, as in Kalanthroff et al. (2018)."""

from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

CONTROLS = {"low": 0.025, "high": 0.15}


def steps_taken(model: ns.Network) -> "pd.Series[float]":
    summary = ns.predict(model.set(ter=0)).summary().set_index("condition")
    return (summary["mean_correct_rt"] / model.params["step"]).round()


def task_conflict() -> ns.Report:
    """Task conflict: under low control even a congruent word slows naming."""
    model = ns.load("task-conflict")
    rows = [
        {"condition": f"{name}, {level} control", "measure": "rt", "unit": "steps", "model": steps}
        for level, control in CONTROLS.items()
        for name, steps in steps_taken(model.set(proactive_control=control)).items()
    ]

    def draw_effects() -> Any:
        controls = np.linspace(CONTROLS["low"], 0.2, 15)
        steps = pd.DataFrame([steps_taken(model.set(proactive_control=c)) for c in controls])
        effects = {
            "Proactive control": controls,
            "interference": steps["incongruent"] - steps["neutral"],
            "facilitation": steps["neutral"] - steps["congruent"],
        }
        table = pd.DataFrame(effects).melt("Proactive control", value_name="Effect (steps)")
        ax = ns.plots.curves(table, "Proactive control", "Effect (steps)", "variable")
        return ax.axhline(0, color="0.7", linewidth=0.6).axes

    def draw_conflict() -> Any:
        return ns.plots.time_courses(
            ns.record(model, "conflict", ["incongruent", "neutral"], since=0, until=0.8)
        )

    report = ns.Report("Task conflict in the Stroop task (Kalanthroff et al., 2018)")
    report.text(
        "Any word calls up the task of reading, and conflict between the two tasks holds back "
        "both responses. Under low proactive control a congruent word is therefore slower than "
        "no word: facilitation reverses. The values come from PsyNeuLink's re-implementation, not "
        "from the paper. The network has no noise."
    )
    report.table("task-conflict", ns.results_table("task-conflict", rows))
    report.figure("task-conflict-effects", draw_effects)
    caption = "Under low control, at 1 ms a step. A congruent word gives the same conflict."
    report.figure("task-conflict-course", draw_conflict, caption)
    return report.figure("task-conflict-network", lambda: ns.plots.diagram(model))
