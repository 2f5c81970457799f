"""Whether a design can recover parameters, and tell models apart."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..errors import DataError
from ..inference.display import Block, Displayed
from ..inference.intervals.quantities import Quantities
from ..inference.maximise import maximise
from ..inference.options import Options, several
from ..inference.parameters import free_parameters
from ..inference.problem import Problem
from ..inference.result import Fit
from ..inference.summary import summarised
from ..likelihood.continuous import continuous
from ..likelihood.design import Design
from ..likelihood.history import needs_responses
from ..likelihood.slots import Range, Slot, checked_range
from ..model import Network
from ..results.checks import checked_count
from ..results.simulation import simulate
from ..studies import Failure, Study
from .models import Models, labelled, planned_conditions, shared_out, with_one_shape

_SPREAD = 0.25
# In seconds, for a model with no non-decision time. Near 0, its spread would make it negative.
_USUAL_DELAY = 0.3


class Plan(NamedTuple):
    """What was simulated and fitted. Each mapping is by a model's label."""

    models: dict[str, Network]
    ranges: dict[str, dict[str, Range]]  # Of the true values
    conditions: list[str]
    trials: int
    subjects: int
    fits: dict[str, list[Fit]]


class Recovery(Displayed):
    """Fits to simulated subjects.

    Attributes:
        estimates: A row for each `model`, `subject` and `parameter`, fitted to that model's own
            data: the `true` value, the estimated `value`, and its interval from `low` to `high`.
        criteria: A row for each `generator`, `subject` and fitted `model`, with its `bic` and
            `misfit_p`, or the reason under `failure`.
    """

    def __init__(self, estimates: pd.DataFrame, criteria: pd.DataFrame, plan: Plan) -> None:
        self.estimates, self.criteria, self.plan = estimates, criteria, plan

    def table(self) -> pd.DataFrame:
        """For each parameter: bias, root mean square error, correlation, and interval coverage."""

        def scores(part: pd.DataFrame) -> dict[str, float]:
            error = part["value"] - part["true"]
            varies = min(part["true"].std(), part["value"].std()) > 1e-12
            return {
                "mean_true": part["true"].mean(),
                "bias": error.mean(),
                "rmse": (error**2).mean() ** 0.5,
                "correlation": part["true"].corr(part["value"]) if varies else np.nan,
                "coverage": part["true"].between(part["low"], part["high"]).mean(),
            }

        groups = self.estimates.groupby(["model", "parameter"], sort=False)
        return pd.DataFrame({"model": m, "parameter": p} | scores(part) for (m, p), part in groups)

    def confusion(self) -> pd.DataFrame:
        """For each generator, the share of its subjects on whom each model has the best BIC."""
        scored, labels = self.criteria.dropna(subset="bic"), self.criteria["generator"].unique()
        best = scored.loc[scored.groupby(["generator", "subject"])["bic"].idxmin()]
        shares = pd.crosstab(best["generator"], best["model"], normalize="index")
        shares = shares.reindex(index=labels, columns=labels, fill_value=0.0)
        return shares.rename_axis(index="generator", columns=None).reset_index()

    def _blocks(self) -> list[Block]:
        return [self.table()]


def recover(
    models: Models,
    trials: int = 768,
    subjects: int = 20,
    *,
    conditions: Sequence[str] | None = None,
    ranges: Mapping[str, Range] | None = None,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, float] = (),
    seed: int = 0,
    study: Study | None = None,
) -> Recovery:
    """Simulate subjects from each model, and fit every model to each of them.

    Args:
        models: One model, for parameter recovery, or several, for model recovery too.
        trials: A subject's trials, split evenly over the conditions.
        subjects: How many to simulate from each model.
        conditions: By default congruent and incongruent, or else all that the models share.
        ranges: The (low, high) range of a free parameter's true values. By default it is within
            a quarter of the model's value either way, or if that is 0, a quarter of its range. A
            non-decision time of 0 is taken as 0.3 s.
        free: As in `ns.fit`, for the models that have the parameter.
        fix: Likewise.
        seed: The same seed gives the same subjects and fits.
        study: Where the fits run and are saved.
    """
    networks = {label: continuous(model) for label, model in labelled(models).items()}
    options = Options.of({"free": [*several(free), *(ranges or {})], "fix": fix, "seed": seed})
    options = options.replace(by_response=any(map(needs_responses, networks.values())))
    own = shared_out(options.seeking_no_cuts() if len(networks) > 1 else options, networks)
    candidates = with_one_shape({label: (model, own[label]) for label, model in networks.items()})
    names = planned_conditions(networks.values(), conditions)
    each = checked_count("trials", trials, least=10 * len(names)) // len(names)
    subjects, seed = checked_count("subjects", subjects), options.seed
    populations = {
        label: _Population(*candidate, names, ranges or {})
        for label, candidate in candidates.items()
    }

    keys, tasks = [], []
    for number, (source, population) in enumerate(populations.items()):
        for subject in range(1, subjects + 1):
            rng = np.random.default_rng([seed, number, subject])
            person, truth = population.draw(rng)
            data = person, each, int(rng.integers(2**62)), names
            for label, (model, _) in candidates.items():
                keys.append((source, subject, label, truth))
                tasks.append((data, model, populations[label].options))

    estimates: list[dict[str, Any]] = []
    criteria: list[dict[str, Any]] = []
    fits: dict[str, list[Fit]] = {label: [] for label in networks}
    outcomes = (study or Study()).map(_fit_simulated, tasks, "recovering")
    for (source, subject, label, truth), fit in zip(keys, outcomes, strict=True):
        row = {"generator": source, "subject": subject, "model": label}
        if isinstance(fit, Failure):
            criteria.append(row | {"bic": np.nan, "failure": fit.message})
            continue
        fits[label].append(fit)
        criteria.append(row | {"bic": fit.bic, "misfit_p": fit.misfit.p if fit.misfit else np.nan})
        estimates += [
            {"model": label, "subject": subject, "parameter": name, "true": true}
            | fit.estimates[name]._asdict()
            for name, true in truth.items()
            if label == source
        ]
    if not estimates:
        reason = criteria[0].get("failure", "no parameter is free.")
        raise DataError(f"There is nothing to recover: {reason}")
    drawn = {label: population.ranges for label, population in populations.items()}
    plan = Plan(networks, drawn, names, each * len(names), subjects, fits)
    return Recovery(pd.DataFrame(estimates), pd.DataFrame(criteria), plan)


class _Population:
    """One model's simulated subjects. `options` search wherever their true values can lie."""

    def __init__(
        self, model: Network, options: Options, conditions: list[str], ranges: Mapping[str, Range]
    ) -> None:
        cells = [{"condition": name} for name in conditions]
        self._design = Design(
            *free_parameters(model, options), {}, cells, "accuracy", 1, 0,
            varying=model.structure.remembered,
        )  # fmt: skip
        self._ranges, bounds = [], {}
        for k, slot in enumerate(self._design.slots.slots):
            if not slot.start and k in self._design.delay_slots():
                slot = dataclasses.replace(slot, start=min(_USUAL_DELAY, slot.high))
            if slot.param not in ranges:
                self._ranges.append(_near(slot))
                continue
            param = self._design.model.declared[slot.param]
            low, high = checked_range(param, ranges[slot.param])
            self._ranges.append((low, high))
            if slot.low <= low and high <= slot.high:
                continue
            bounds[slot.param] = (
                slot.low if slot.low <= low else max(low - abs(low) / 2, param.valid[0]),
                slot.high if high <= slot.high else min(high + abs(high), param.valid[1]),
            )
        self.options, self._quantities = options.replace(bounds=bounds), Quantities(self._design)

    @property
    def ranges(self) -> dict[str, Range]:
        """Of each true value."""
        return dict(zip(self._design.slots.names, self._ranges, strict=True))

    def draw(self, rng: np.random.Generator) -> tuple[Network, dict[str, float]]:
        """One subject's model, and the true value of everything that a fit of it estimates."""
        values = np.array([rng.uniform(*ends) for ends in self._ranges])
        return self._design.model_at(values), self._quantities.named(values)


def _near(slot: Slot) -> Range:
    reach = _SPREAD * (abs(slot.start) or slot.high - slot.low)
    return max(slot.start - reach, slot.low), min(slot.start + reach, slot.high)


def _fit_simulated(
    data: tuple[Network, int, int, list[str]], model: Network, options: Options
) -> Fit:
    return summarised(maximise(Problem(model, simulate(*data), options)))[0]
