"""The time of a race's fit, beside that of the plain DDM."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import netsim as ns

from .subjects import TRIALS, simulated
from .tables import Row, attempt, duration, heading
from .timing import best_of

SUBJECTS, REPEATS = 7, 3
SPREAD = 0.1
MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "DDM": ("ddm", {}),
    "LBA, 2 choices": ("lba", {}),
    "LBA, 4 choices": ("lba", {"choices": 4}),
    "Racing diffusion, 4 choices": ("racing-diffusion", {"choices": 4}),
    "Lognormal race, 4 choices": ("lognormal-race", {"choices": 4}),
    "Racing conflict, 4 choices": ("racing-conflict", {"choices": 4}),
}
# The usual LBA, as in EMC2, has no spread of non-decision time. Our default estimates one.
FITS: list[tuple[float, dict[str, Any]]] = [
    (0, {"starts": 1, "fix": {"s_t": 0}}),
    (SPREAD, {"starts": 1}),
    (SPREAD, {}),
]


def main(quick: bool) -> None:
    note = (
        f"The median over {SUBJECTS} subjects of {TRIALS} trials, with intervals and the test of "
        "misfit.\nIn brackets, as a multiple of the DDM's default fit."
    )
    heading("Fitting races", note, "Model", "One start, no `s_t`", "One start", "Default")

    def rows() -> Iterator[Row]:
        times: dict[str, list[float]] = {}
        for label, (name, options) in list(MODELS.items())[: 2 if quick else None]:
            model = ns.load(name, **options)
            times[label] = [_median(model, spread, fit, quick) for spread, fit in FITS]
            usual = times["DDM"][-1]
            yield label, *(f"{duration(each)} ({each / usual:.1f}×)" for each in times[label])

    attempt("races", rows)


def _median(model: ns.Network, spread: float, options: dict[str, Any], quick: bool) -> float:
    subjects = [simulated(model.set(s_t=spread), seed) for seed in range(1 if quick else SUBJECTS)]
    fits = [functools.partial(ns.fit, model, trials, **options) for trials in subjects]
    return float(np.median([best_of(REPEATS, fit)[0] for fit in fits]))
