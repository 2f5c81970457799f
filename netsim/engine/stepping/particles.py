"""The step that makes a sequence's lanes a bootstrap particle filter (Gordon et al., 1993).

Every lane runs the trial that a person did, with a memory of its own. Those that did much as the
person did are then copied over the others, and only after that do the memories change.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.compiling import helper, inlined
from ..tape.machine import Indices
from .updates import CORRECT, FIRST_FINAL, RESPONSE, RT, Updates

DENSITY, CDF = range(2)

# A trial may be a lapse that no particle comes near. So each has this much weight if it gave the
# person's response, and the square of it if not.
_LAPSE = 1e-3
_GOLDEN = (5**0.5 - 1) / 2  # The fractional parts of its multiples are spread evenly.


class Spreads(NamedTuple):
    """For each cell, a table of the non-decision time less its mean, at evenly spaced times."""

    starts: Floats
    spacings: Floats
    tables: Floats  # [cell, DENSITY or CDF, time]


class Guide(NamedTuple):
    """What the person did on each trial."""

    cells: Integers
    outcomes: Integers  # Negative for no response
    facts: Floats  # [trial, fact], starting with RESPONSE, CORRECT and RT
    times: Floats  # The RT, or the time by which there was no response
    outcome_of: Integers  # [cell, whether correct, response], with -1 for one that counts as none
    spreads: Spreads
    inherited: Indices  # The registers of the updates that a particle takes from its parent


UNGUIDED = Guide(
    np.empty(0, np.intp), np.empty(0, np.intp), np.empty((0, 0)), np.empty(0),
    np.empty((0, 0, 0), np.intp), Spreads(np.empty(0), np.empty(0), np.empty((0, 0, 0))),
    np.empty(0, np.int32),
)  # fmt: skip


@inlined
def spread_by(spreads: Spreads, cell: int, kind: int, gap: float) -> float:
    """The density or CDF at this gap from a particle's mean RT."""
    last = spreads.tables.shape[2] - 1
    place = min(max((gap - spreads.starts[cell]) / spreads.spacings[cell], 0.0), last)
    below = min(int(place), last - 1)
    low, high = spreads.tables[cell, kind, below], spreads.tables[cell, kind, below + 1]
    return float(low + (high - low) * (place - below))


@helper
def resample(
    guide: Guide, trial: int, updates: Updates, between: Floats, work: Floats, parents: Indices
) -> None:
    """Systematic resampling (Kitagawa, 1996), of the registers that the updates read."""
    cell, outcome, first, total = guide.cells[trial], guide.outcomes[trial], updates.outcome, 0.0
    for k in range(len(work)):
        response, correct = int(between[first + RESPONSE, k]), int(between[first + CORRECT, k])
        own = guide.outcome_of[cell, correct, response] if response >= 0 else -1
        gap, weight = guide.times[trial] - between[first + RT, k], 0.0
        if outcome < 0:
            weight = 1.0 if own < 0 else 1 - spread_by(guide.spreads, cell, CDF, gap)
        elif own == outcome:
            weight = spread_by(guide.spreads, cell, DENSITY, gap) + _LAPSE
        work[k] = total = total + weight + _LAPSE**2
    parent, offset = 0, (trial + 1) * _GOLDEN % 1
    for k in range(len(work)):
        while parent < len(work) - 1 and work[parent] < total * (k + offset) / len(work):
            parent += 1
        parents[k] = parent
    for register in guide.inherited:
        for k in range(len(work)):
            work[k] = between[register, parents[k]]
        for k in range(len(work)):
            between[register, k] = work[k]
    for fact in range(FIRST_FINAL):
        for k in range(len(work)):
            between[first + fact, k] = guide.facts[trial, fact]
