"""Conflict in the Stroop network of Botvinick, Braver, Barch, Carter & Cohen (2001)."""

from typing import Any

import netsim as ns

from .behaviour import DUNBAR_MACLEOD, behaviour

NAMING = ["congruent", "incongruent", "neutral"]
CYCLES_SHOWN = 1000


def botvinick_stroop() -> ns.Report:
    """Botvinick's Stroop network: the conflict signal, and the RTs that a threshold gives."""
    model = ns.load("botvinick-stroop")
    course = ns.record(model.set(step=1), "conflict", NAMING, until=CYCLES_SHOWN)
    highest = course.query("time > 0").groupby("condition", observed=True)["conflict"].max()
    peaks = [
        {"condition": name, "measure": "peak_conflict", "unit": "energy", "model": energy}
        for name, energy in highest.items()
    ]

    def draw_conflict() -> Any:
        ax = ns.plots.time_courses(course)
        ax.set(xlabel="Cycles after the stimulus", ylabel="Conflict")
        return ax

    report = ns.Report("Conflict monitoring in the Stroop task (Botvinick et al., 2001)")
    report.text(
        "The weights come from PsyNeuLink's re-implementation, not from the paper. Conflict is "
        "highest when the word and the colour call for different responses."
    )
    report.table("botvinick-stroop", ns.results_table("botvinick-stroop", peaks))
    report.figure("botvinick-conflict", draw_conflict, "Naming, after 500 settling cycles.")
    report.text(
        "The threshold is a stand-in. The step and ter are recalibrated to the human means "
        "(Dunbar & MacLeod, 1984, as quoted in PsyNeuLink), so the agreement is in-sample. The "
        "network overstates facilitation."
    )
    rows = behaviour(ns.predict(model), DUNBAR_MACLEOD)
    report.table("botvinick-rts", ns.results_table("botvinick-stroop", rows))
    return report.figure("botvinick-network", lambda: ns.plots.diagram(model))
