"""Conflict in the Stroop network of Botvinick, Braver, Barch, Carter & Cohen (2001)."""

from typing import Any

import netsim as ns

from .behaviour import DUNBAR_MACLEOD, behaviour

# PsyNeuLink's conflict energy after 50 settling cycles and 100 with the stimulus.
ENERGIES = {"congruent": 0.6974, "incongruent": 0.6982, "neutral": 0.6714}
WEAKER_WORD = 2.0


def botvinick_stroop() -> ns.Report:
    """Botvinick's Stroop network: the conflict signal, and the RTs that a threshold gives."""
    model = ns.load("botvinick-stroop")
    in_cycles = model.set(step=1)
    early = ns.record(in_cycles.set(settling_cycles=50), "conflict", list(ENERGIES), until=100)
    energies = [
        {
            "condition": name,
            "measure": "conflict",
            "unit": "energy",
            "model": energy,
            "published": ENERGIES[name],
        }
        for name, energy in early.groupby("condition")["conflict"].last().items()
    ]
    weaker = ns.predict(model.set(word_weight=WEAKER_WORD))
    rows = behaviour(ns.predict(model), DUNBAR_MACLEOD)
    rows += behaviour(weaker, DUNBAR_MACLEOD, f", word_weight {WEAKER_WORD:g}")

    def draw_conflict() -> Any:
        course = ns.record(in_cycles, "conflict", list(ENERGIES), until=1000)
        ax = ns.plots.time_courses(course)
        ax.set(xlabel="Cycles after the stimulus", ylabel="Conflict")
        return ax

    report = ns.Report("Conflict monitoring in the Stroop task (Botvinick et al., 2001)")
    report.text(
        "The weights and the published column come from PsyNeuLink's re-implementation, not "
        "from the paper. The energies are taken after 50 settling cycles and 100 with the "
        "stimulus. PsyNeuLink updates layer by layer, and we update all units at once."
    )
    report.table("botvinick-stroop", ns.results_table("botvinick-stroop", energies))
    report.figure("botvinick-conflict", draw_conflict, "Naming, after 500 settling cycles.")
    report.text(
        "That re-implementation has no response rule, so our threshold is a stand-in. With its "
        "weights the network gets incongruent naming wrong: the word switches the reading unit "
        f"on, and wins. With word_weight recalibrated to {WEAKER_WORD:g} it names the colour. "
        "The step and ter are recalibrated at that weight to the human means (Dunbar & MacLeod, "
        "1984, as quoted in PsyNeuLink), and it still overstates facilitation."
    )
    report.table("botvinick-rts", ns.results_table("botvinick-stroop", rows))
    return report.figure("botvinick-network", lambda: ns.plots.diagram(model))
