"""Alternating runs of reading and naming, as in Gilbert & Shallice (2002)."""

from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

TASKS, RUN = ["reading", "naming"], 4  # Trials of one task, before the other
DISPLAYS = [f"{word.upper()} in {ink}" for word, ink in permutations(["red", "green", "blue"], 2)]


def task_switching(subjects: int = 200, trials: int = 240, seed: int | None = 0) -> ns.Report:
    """Task switching: a switch costs time, and costs the easier task more."""
    model = ns.load("task-switching")
    variants = {
        "": model,
        ", carry-over only": model.set(learning_rate=0),
        ", learning only": model.set(task_keep=0),
        ", no memory": model.without_memory(),
    }
    order = ns.sequence(DISPLAYS, trials, subjects=subjects, seed=seed)
    runs, place = np.divmod(order["trial"] - 1, RUN)
    order = order.assign(task=np.take(TASKS, runs % 2), place=place + 1)
    order["condition"] = order["task"] + " " + order["condition"].astype(str)
    done = {name: ns.simulate(each, sequence=order, seed=seed) for name, each in variants.items()}

    rows = []
    for suffix, table in done.items():
        cells = ns.sequential(table, "task", "task", by_subject=True)
        cycles = cells.pivot_table(
            "mean_correct_rt", "subject", ["previous_task", "task"], observed=True
        )
        for task, other in permutations(TASKS):
            cost = (cycles[other, task] - cycles[task, task]) / model.params["step"]
            value = {"unit": "cycles", "model": cost.mean(), "model_se": cost.sem()}
            rows.append({"condition": task + suffix, "measure": "switch_cost", **value})

    def draw_runs() -> Any:
        later: pd.DataFrame = done[""].query("correct and trial > 1")
        means = later.groupby(["task", "place"], as_index=False)["rt"].mean()
        ax = ns.plots.curves(means, "place", "rt", "task")
        ax.set(xlabel="Place in the run", ylabel="Mean correct RT (s)", xticks=range(1, RUN + 1))
        return ax

    report = ns.Report("Switching between reading and naming (Gilbert & Shallice, 2002)")
    report.text(
        f"{subjects:,} simulated people do {trials:,} incongruent Stroop trials, and switch task "
        f"after every {RUN}. A fifth of each task's activation carries over, and each stimulus is "
        "linked to the task that was last done with it. Naming needs stronger control than "
        "reading, so more of it is left to overcome: the switch to the easier task costs more. "
        "The values come from a public re-implementation. 6 ms a cycle + 300 ms is a stand-in."
    )
    report.table("task-switching", ns.results_table("task-switching", rows))
    report.figure("switching-runs", draw_runs, "The cost falls on the first trial of a run.")
    return report.figure("switching-network", lambda: ns.plots.diagram(model))
