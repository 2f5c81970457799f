"""One model and one subject's trials: everything that fitting them takes."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd

from ..arrays import Floats
from ..engine import Coding
from ..errors import DataError, ModelError, unknown
from ..likelihood.cells import (
    NO_RESPONSE,
    Observations,
    factor_columns,
    meaning_of,
    outcomes_of,
    sort_into_cells,
)
from ..likelihood.contaminants import MOST_CONTAMINANTS, Contaminants
from ..likelihood.design import Design
from ..likelihood.objectives import Likelihood, Objective
from ..likelihood.quantile_bins import quantile_objective
from ..model import Network
from ..results.checks import checked_count, checked_seed
from .freedom import Freedom
from .intervals.uncertainty import covariance_at, estimates_at, remarks
from .optimise.descent import Optimum, descend
from .optimise.noisy import settle
from .optimise.search import search
from .result import METHODS, Fit

_FEWEST_TRIALS = 10
_RESCORINGS = 5
_MANY_CONTAMINANTS = 0.1
_LARGE_ERROR = 2.0


@dataclass(frozen=True)
class Settings:
    """How to fit. See `ns.fit`."""

    freedom: Freedom = field(default_factory=Freedom)
    method: Literal["ml", "chi2", "g2"] = "ml"
    contaminants: float | None = None
    contaminant_range: tuple[float, float] | None = None
    by_response: bool | Mapping[str, str] = False
    starts: int | None = None
    simulations: int = 4000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        share, span = self.contaminants, self.contaminant_range
        if share is not None and not (isinstance(share, Real) and 0 <= share <= MOST_CONTAMINANTS):
            raise ModelError(f"contaminants must be a share from 0 to 0.5, or None, not {share!r}.")
        if span is not None and not (np.shape(span) == (2,) and 0 <= span[0] < span[1] < np.inf):
            raise ModelError(f"contaminant_range must be (low, high) in seconds, not {span!r}.")
        if not isinstance(self.by_response, bool | Mapping):
            raise ModelError("by_response must be True, False or a mapping of response labels.")
        if self.method != "ml" and (share or span):
            raise ModelError("The quantile methods have no contaminants: quantiles resist them.")
        vars(self).update(
            simulations=checked_count("simulations", self.simulations),
            seed=checked_seed(self.seed),
            starts=None if self.starts is None else checked_count("starts", self.starts),
        )


class Problem:
    """Building one checks the model against the trials. `people` marks a group's subjects."""

    def __init__(self, model: Network, trials: pd.DataFrame, settings: Settings) -> None:
        self.settings, freedom = settings, settings.freedom
        model, free = freedom.apply(model)
        varied = [column for columns in free.values() for column in columns]
        columns = list(dict.fromkeys(["condition", *varied, *factor_columns(model, trials)]))
        outcomes = outcomes_of(model, trials, settings.by_response)
        self.used = (outcomes != NO_RESPONSE) | np.isfinite(model.deadline)
        self.missing = int((outcomes == NO_RESPONSE).sum())
        if len(trials) - self.missing < _FEWEST_TRIALS:
            raise DataError(
                f"There are {len(trials) - self.missing} responses, and a fit needs at least "
                f"{_FEWEST_TRIALS}."
            )
        trials = trials if self.used.all() else trials[self.used]
        cells, levels = sort_into_cells(trials, columns)
        self.trials = Observations(cells, outcomes[self.used], trials["rt"].to_numpy())
        self.people = pd.factorize(trials["subject"])[0] if "subject" in trials else cells * 0
        coding: Coding = "accuracy" if settings.by_response is False else "response"
        self.design = Design(
            model, free, freedom.bounds, levels, coding, settings.simulations, settings.seed
        )
        for name in set(freedom.freed) - {slot.param for slot in self.design.slots.slots}:
            raise ModelError(f"{name} cannot be fitted: each condition gives it a value.")
        rts = self.trials.rts[self.trials.outcomes != NO_RESPONSE]
        self.contaminants = Contaminants.among(
            rts, settings.contaminants, settings.contaminant_range
        )

    def objective(self, which: np.ndarray | None = None, design: Design | None = None) -> Objective:
        """The loss of all the trials, or of those that `which` picks."""
        which = np.arange(len(self.people)) if which is None else which
        trials, people, design = self.trials.take(which), self.people[which], design or self.design
        if self.settings.method == "ml":
            return Likelihood(design, trials, self.contaminants)
        subjects = [trials.take(people == person) for person in np.unique(people)]
        return quantile_objective(design, subjects, self.settings.method)

    def solve(self) -> tuple[Fit, Floats]:
        """The fit, and its place in the unit cube."""
        objective, information = self.objective(), None
        optimum, _ = search(objective, self.settings.starts, self.settings.seed)
        if self.design.is_simulated:
            unit, information, converged = self._settle(None, optimum.unit)
            optimum = optimum._replace(unit=unit, converged=converged)
        return self.describe(objective, optimum, information), optimum.unit

    def _settle(self, which: np.ndarray | None, unit: Floats) -> tuple[Floats, Floats, bool]:
        def objective_for(number: int) -> Objective:
            offset = _RESCORINGS + 2 + number
            return self.objective(which, self.design.reseeded(offset, self.design.simulations))

        return settle(objective_for, unit)

    def _refit(self, which: np.ndarray, unit: Floats, tolerance: float) -> Floats:
        """The estimates from some of the trials, by a local search."""
        if self.design.is_simulated:
            unit = self._settle(which, unit)[0]
        else:
            unit = descend(self.objective(which), unit, tolerance).unit
        return self.design.slots.to_values(unit)

    def describe(
        self, objective: Objective, optimum: Optimum, information: Floats | None = None
    ) -> Fit:
        design, method = self.design, self.settings.method
        values = design.slots.to_values(optimum.unit)
        covariance, error = covariance_at(objective, optimum.unit, information), 0.0
        if design.is_simulated:  # The search has fitted its own random numbers too.
            others = [design.reseeded(k + 1, design.simulations) for k in range(_RESCORINGS)]
            repeats = [self.objective(design=other) for other in others]
            logliks = [each(values[None]).terms[0] @ each.weights for each in repeats]
            error = float(np.std(logliks, ddof=1) / _RESCORINGS**0.5)
            objective = self.objective(design=self._fresh())
        scores, model = objective(values[None]), design.model_at(values)
        estimated = {slot.param for slot in design.slots.slots}
        params = dict(zip(design.slots.names, values.tolist(), strict=True))
        params |= {name: value for name, value in model.params.items() if name not in estimated}
        share = float(scores.shares.sum())
        return Fit(
            model=model,
            params=params,
            estimates=estimates_at(design.model, design.slots, optimum.unit, covariance),
            loglik=float(scores.terms[0] @ objective.weights),
            loglik_se=error,
            statistic=None if method == "ml" else float(2 * scores.loss[0]),
            contaminants=share,
            free=len(values)
            + (method == "ml" and self.contaminants.share is None) * scores.shares.size,
            trials=len(self.people),
            method=method,
            solver=design.method,
            intervals="the curvature",
            converged=optimum.converged,
            notes=remarks(design.slots, optimum.unit, covariance) + self._remarks(share, error),
            columns=design.columns,
            responses=meaning_of(self.settings.by_response),
        )

    def _fresh(self) -> Design:
        """For scoring a simulated model: more trials than the search had, and other ones."""
        return self.design.reseeded(_RESCORINGS + 1, _RESCORINGS * self.design.simulations)

    def _remarks(self, share: float, error: float) -> list[str]:
        notes = []
        if self.missing and self.used.all():
            notes.append(f"Trials not answered by the deadline ({self.missing:,}) are censored.")
        elif self.missing:
            notes.append(
                f"Trials with no response ({self.missing:,}) were left out. "
                "Give the deadline to count them as censored."
            )
        if share > _MANY_CONTAMINANTS and self.contaminants.share is None:
            notes.append(
                f"Many trials ({share:.0%}) are put down to contaminants: check the data and fit."
            )
        if error > _LARGE_ERROR:
            notes.append(f"The Monte Carlo error ({error:.1f}) is large: use more simulations.")
        return notes

    def resampled(self, unit: Floats, replicate: int) -> Floats:
        """The estimates from trials drawn with replacement, within each subject and cell."""
        rng = np.random.default_rng([self.settings.seed, replicate + 1])
        strata = self.people * len(self.design.conditions) + self.trials.cells
        order = np.argsort(strata, kind="stable")
        _, firsts, sizes = np.unique(strata[order], return_index=True, return_counts=True)
        which = order[firsts.repeat(sizes) + rng.integers(sizes.repeat(sizes))]
        return self._refit(which, np.clip(unit, 0.02, 0.98), 1e-3)

    def cross_validated(self, unit: Floats, folds: int) -> float:
        """The log likelihood of each fold under a fit to the others, summed."""
        order = np.random.default_rng(self.settings.seed).permutation(len(self.people))
        order = order[np.argsort(self.trials.cells[order], kind="stable")]
        fold_of, total = np.argsort(order) % folds, 0.0
        fresh = self._fresh()
        for fold in range(folds):
            kept = np.flatnonzero(fold_of != fold)
            training, values = self.objective(kept, fresh), self._refit(kept, unit, 1e-2)[None]
            share, count = training(values).shares[0], len(training.weights)
            if self.contaminants.share is None:  # Seeing none does not rule one out.
                share = (share * count + 0.5) / (count + 1)
            contaminants = dataclasses.replace(self.contaminants, share=share)
            held_out = Likelihood(fresh, self.trials.take(fold_of == fold), contaminants)
            total += float(held_out(values).terms.sum())
        return total
