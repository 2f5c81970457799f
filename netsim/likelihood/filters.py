"""A `TrialDesign`'s densities from particle filters, where it is simulated and no grid will do."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, Integers
from ..engine import Particles, filtered
from ..errors import LimitError, ModelError
from .node_solver import FAILURE

if TYPE_CHECKING:
    from .design import Design
    from .trial_design import TrialDesign

# A search runs every trial this share of its `simulations` times. With 16 trials in a cell, that
# costs what the static form's search does.
_SHARE_IN_A_SEARCH = 1 / 16
_SCORING_BOOST = 4  # Times the particles, for the log likelihood that a fit reports


def particles_of(design: Design) -> int:
    share = 1 if design.resolution is None else _SHARE_IN_A_SEARCH
    return int(np.ceil(share * design.simulations))


class Filters:
    """A filter for each row of the slots' values. One under which the model cannot run has none."""

    def __init__(self, design: TrialDesign, slots: Floats) -> None:
        self._design, self._cause = design, ""
        # A search's stochastic approximation takes out the bias of a log in its own way.
        self._for_logs = design.resolution is None or design.is_scoring
        is_reported = design.is_scoring and len(slots) == 1  # Several sets only give slopes.
        self._count = particles_of(design) * (_SCORING_BOOST if is_reported else 1)
        self._each = [self._filter(rows) for rows in design.rows(slots).swapaxes(0, 1)]
        self.penalty = np.array(
            [design.penalty(np.array(p.excess)) if p else FAILURE for p in self._each]
        )

    def _filter(self, rows: Floats) -> Particles | None:
        design = self._design
        outcome_of = np.array([design.outcome_table(cell) for cell in range(len(rows))])
        try:
            return filtered(
                design.model.structure, design.conditions, np.ascontiguousarray(rows),
                design.history, design.covariates, outcome_of, self._count, design.seed,
            )  # fmt: skip
        except LimitError:
            raise
        except ModelError as error:
            self._cause = self._cause or str(error)
            return None

    def refuse_failure(self) -> None:
        if self._cause:
            raise ModelError(f"{self._design.model.name} cannot run these trials. {self._cause}")

    def read(self, trials: Integers, outcomes: Integers, times: Floats, cumulative: bool) -> Floats:
        """Densities or CDFs as [set, query]."""
        query = trials.astype(np.intp), outcomes.astype(np.intp), np.array(times, float)
        return np.array(
            [
                each.read(*query, cumulative, self._for_logs) if each else np.zeros(len(trials))
                for each in self._each
            ]
        )
