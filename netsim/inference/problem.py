"""One model and one subject's trials, joined into a loss."""

from __future__ import annotations

import copy
import hashlib
import itertools
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..errors import DataError, ModelError
from ..likelihood.contaminants import Contaminants
from ..likelihood.design import Design
from ..likelihood.layout import SIMULATIONS, lay_out
from ..likelihood.objective import Objective
from ..likelihood.observations import Observations
from ..likelihood.quantile_bins import quantile_objective
from ..likelihood.slots import Range
from ..likelihood.trialwise import Densities, Likelihood
from ..model import Network
from .optimise.descent import Optimum, descend
from .optimise.search import own_start
from .optimise.stochastic import refine
from .options import Options
from .parameters import free_parameters

Side: TypeAlias = Literal["below", "above"]

_FEWEST_RESPONSES = 10
_SIMULATIONS_PER_TRIAL = 10  # With fewer, their noise would rival the standard errors.

RESCORINGS = 5
"""A simulated model is scored on this many times its `simulations`, none of which it was fitted
on. They take the seeds after its own, and the stochastic refinement those after them."""


class Problem:
    """Building one checks the model and the options against the trials.

    See `lay_out` for `in_cells`.

    Attributes:
        design: The model over the trials' cells.
        trials: The trials that count, as arrays.
        kept: Which rows of the table those are.
        conditions: The names of `trials.conditions`.
        labels: Each trial's `condition` as the table has it.
        found_cuts: The sides on which the trials were found to be trimmed, without saying so.
    """

    def __init__(
        self, model: Network, table: pd.DataFrame, options: Options, in_cells: bool = False
    ) -> None:
        self.options, (model, free) = options, free_parameters(model, options)
        self.design, self.trials, self.kept, self.conditions = lay_out(
            model, table, free, options.bounds, options.by_response,
            options.simulations or SIMULATIONS, options.seed, in_cells or options.method != "ml",
        )  # fmt: skip
        if options.simulations is None and self.design.is_simulated:
            self.design = _with_enough_simulations(self.design, self.trials)
        self.labels = table["condition"].to_numpy(str)[self.kept]
        self.found_cuts: list[Side] = []
        if len(rts := self.trials.rts[self.trials.answered]) < _FEWEST_RESPONSES:
            raise DataError(
                f"There are {len(rts)} responses, and a fit needs at least {_FEWEST_RESPONSES}."
            )
        for name in set(options.freed) - {slot.param for slot in self.design.slots.slots}:
            raise ModelError(f"{name} cannot be fitted: each condition gives it a value.")
        self.contaminants = Contaminants.among(rts, options.contaminants, options.contaminant_range)

    def changed(self, **attributes: Any) -> Problem:
        """A copy with another `design`, other `trials` or other `contaminants`."""
        twin = copy.copy(self)
        vars(twin).update(attributes)
        return twin

    def cut(self, limits: Mapping[str, Range]) -> Problem:
        """The problem with the trials of each named condition truncated at (low, high)."""
        low, high = self.trials.low.copy(), self.trials.high.copy()
        for label, (least, most) in limits.items():
            own = self.labels == label
            low[own], high[own] = np.maximum(low[own], least), np.minimum(high[own], most)
        moved = {"below": low != self.trials.low, "above": high != self.trials.high}
        found = [side for side in moved if side in self.found_cuts or moved[side].any()]
        return self.changed(trials=self.trials._replace(low=low, high=high), found_cuts=found)

    def truncation(self) -> dict[str, Range]:
        """The limits of each condition that has any."""
        low, high = self.trials.low, self.trials.high
        return {
            label: (float(low[self.labels == label].min()), float(high[self.labels == label].max()))
            for label in np.unique(self.labels[(low > 0) | np.isfinite(high)]).tolist()
        }

    def objective(
        self, trials: Observations | None = None, design: Design | None = None
    ) -> Objective:
        """The loss of all the trials, or of some others from the same cells."""
        trials, design = self.trials if trials is None else trials, design or self.design
        if self.options.method == "ml":
            return Likelihood(design, trials, self.contaminants)
        return quantile_objective(design, trials, self.options.method)

    def refit(self, trials: Observations | None, unit: Floats, tolerance: float) -> Optimum:
        """The optimum for these trials, by a local search from `unit`."""
        if not self.design.is_simulated:
            return descend(self.objective(trials), unit, tolerance)

        offsets = itertools.count(RESCORINGS + 2)

        def fresh() -> Objective:
            design = self.design.reseeded(next(offsets), self.design.simulations)
            return self.objective(trials, design)

        unit, information, converged = refine(fresh, unit)
        return Optimum(np.nan, unit, converged, information)

    def scoring_design(self) -> Design:
        """For a simulated model, a design with more trials than the search had, and other ones."""
        if not (design := self.design.for_scoring()).is_simulated:
            return design
        return design.reseeded(RESCORINGS + 1, RESCORINGS * design.simulations)

    def refuse_idle_parameters(self, asked: list[str]) -> None:
        """Refuse to estimate what makes no difference to these trials."""
        slots = self.design.slots
        if not (names := [name for name in asked if any(s.param == name for s in slots.slots)]):
            return
        own = own_start(self.design)
        moves = np.array([[slot.param == name for slot in slots.slots] for name in names])
        points = np.vstack([own, np.where(moves, (own + 0.5) % 1, own)])
        densities = Densities(self.design, self.trials).of_model(slots.to_values(points)).densities
        for name, moved in zip(names, densities[1:], strict=True):
            if densities[0].any() and np.allclose(moved, densities[0], rtol=1e-9, atol=0):
                raise ModelError(
                    f"{name} cannot be fitted: it makes no difference to these trials. "
                    "Leave it out, or fit conditions in which it acts."
                )

    def digest(self) -> str:
        """Equal for fits of the same responses, whose likelihoods can be compared."""
        trials, digest = self.trials, hashlib.sha256(self.design.coding.encode())
        digest.update(np.sort(trials.rts[trials.answered]).tobytes())
        digest.update(np.sort(np.bincount(trials.outcomes + 1))[::-1][:2].tobytes())
        return digest.hexdigest()[:16]


def _with_enough_simulations(design: Design, trials: Observations) -> Design:
    if design.is_trialwise:  # Its cells are nodes, which share out the trials.
        return design
    enough = round(_SIMULATIONS_PER_TRIAL * int(np.bincount(trials.cells).max()), -3)
    return design.reseeded(0, max(design.simulations, enough))
