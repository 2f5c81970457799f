"""Power by simulation: fit a pool of simulated people once, and draw many studies from it."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import ModelError, unknown
from ...inference.hierarchical.result import GroupFit
from ...inference.options import Options, several
from ...likelihood.continuous import continuous
from ...likelihood.history import needs_responses
from ...limits import SUBJECTS, TRIALS, check_limit
from ...results.checks import checked_count
from ...studies import Study
from ..models import Models, labelled, planned_conditions, shared_out, with_one_shape
from .pool import BLOCKS, Measure, Pool, between, evidence, fitted_pool, within
from .population import Pilot, Population, pilot_of
from .resampling import Rates, rank_sum, rates, selection, signed_rank
from .result import Curve, Power, Simulated

_DESIGNS = ("between", "within")
_POOL_FOR_A_CHANGE, _POOL_FOR_MODELS = 120, 60  # Each of the latter is fitted by every model.
_SMALL_ERROR, _MOST_GROWTH = 0.05, 4  # A default pool grows to reach this error, by up to this.
_FEWEST_SUBJECTS = 3
_SIZES_IN_A_CURVE = 16


class _Plan(NamedTuple):
    subjects: list[int]
    trials: list[int]
    alpha: float
    pool: int
    rng: np.random.Generator
    study: Study
    simulated: Simulated
    fitted: dict[Population, Pool]  # So far.

    @property
    def sizes(self) -> list[int]:
        """The numbers of subjects that were asked for, among enough others to interpolate."""
        steps = np.geomspace(_FEWEST_SUBJECTS, self.subjects[-1], _SIZES_IN_A_CURVE)
        return sorted({*self.subjects, *steps.round().astype(int).tolist()})

    def fit(self, population: Population, measure: Measure, *arguments: Any) -> Pool:
        """The whole pool, of which only the new people are fitted."""
        old = self.fitted.get(population)
        count = self.pool - (len(old.blocks) + len(old.failures) if old else 0)
        new = fitted_pool(population, count, self.trials, self.rng, self.study, measure, *arguments)
        self.fitted[population] = old.joined(new) if old else new
        return self.fitted[population]


def power(
    models: Models | GroupFit,
    change: Mapping[str, float] | None = None,
    *,
    design: Literal["between", "within"] | None = None,
    subjects: int | Iterable[int] = (10, 20, 40, 80, 160),
    trials: int | Iterable[int] = (200, 400, 800),
    spread: Mapping[str, float] | None = None,
    change_spread: Mapping[str, float] | None = None,
    alpha: float = 0.05,
    conditions: Sequence[str] | None = None,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, float] = (),
    pool: int | None = None,
    seed: int = 0,
    study: Study | None = None,
) -> Power:
    """How many people and trials it takes to detect a change, or to tell models apart.

    Args:
        models: One model, whose values are those of the typical person, or several to tell apart.
            A hierarchical fit to a pilot study gives those values, the spreads and what is free.
        change: For one model, the amount that is added to each parameter, such as `{"a": 0.02}`.
        design: Whether the change is "between" two groups, as by default, or "within" people.
        subjects: The numbers of people to try. Between groups, they are those in each group.
        trials: The numbers of trials to try, for a person in one session, over all conditions.
        spread: A parameter's SD between people. By default, a fifth of each free one's value.
        change_spread: Within people, the SD of their changes. By default, half of the change.
        alpha: The level of the two-sided test. A model must have a protected exceedance
            probability over 1 - alpha.
        conditions: By default congruent and incongruent, or else all that the models share.
        free: As in `ns.fit`. A parameter that has a change or a spread is free too.
        fix: As in `ns.fit`.
        pool: How many people to simulate. Four times as many halve the Monte Carlo error. By
            default 120, or 60 from each of several models, and up to four times that if the
            error is over 0.05.
        seed: The same seed gives the same result.
        study: Where the fits run and are saved.
    """
    pilot = pilot_of(models) if isinstance(models, GroupFit) else Pilot(models, {}, Options())
    networks = {label: continuous(model) for label, model in labelled(pilot.models).items()}
    _refuse_mixed_questions(len(networks), change, design, spread, change_spread)
    if not (isinstance(alpha, Real) and 0 < alpha < 0.5):
        raise ModelError(f"alpha must be between 0 and 0.5, such as 0.05, not {alpha!r}.")
    spread, names = spread or {}, planned_conditions(networks.values(), conditions)
    varying = [_parameter(name) for name in (*spread, *(change or {}))]
    options = Options.of({"free": [*several(free), *varying], "fix": fix, "seed": seed})
    options = pilot.options.replace(seed=options.seed).under(options)
    options = options.replace(by_response=any(map(needs_responses, networks.values())))
    own = shared_out(options, networks)
    candidates = with_one_shape({label: (model, own[label]) for label, model in networks.items()})
    populations = {
        label: Population(
            model, chosen, names, {k: v for k, v in spread.items() if _parameter(k) in chosen.free},
            pilot.spread,
        )
        for label, (model, chosen) in candidates.items()
    }  # fmt: skip
    usual = _POOL_FOR_A_CHANGE if change else _POOL_FOR_MODELS
    size = checked_count("pool", usual if pool is None else pool, least=2 * BLOCKS)
    typical = {label: population.typical for label, population in populations.items()}
    plan = _Plan(
        _counts("subjects", subjects, _FEWEST_SUBJECTS, SUBJECTS),
        _counts("trials", trials, 10 * len(names), TRIALS),
        float(alpha),
        size,
        np.random.default_rng(options.seed),
        study or Study(),
        Simulated(typical, names, size, options.seed, failures=0),
        {},
    )
    check_limit("people in the pool", plan.pool, SUBJECTS)
    answer = partial(_of_models, populations)
    if change:
        (population,) = populations.values()
        population.set_change(change, (change_spread or {}) if design == "within" else None)
        answer = partial(_of_a_change, population, list(change), design or "between")
    result = answer(plan)
    if pool is None and (error := result.table()["se"].max()) > _SMALL_ERROR:
        size *= min(math.ceil((error / _SMALL_ERROR) ** 2), _MOST_GROWTH)
        return answer(plan._replace(pool=size, simulated=plan.simulated._replace(size=size)))
    return result


def _refuse_mixed_questions(
    models: int, change: Any, design: str | None, spread: Any, change_spread: Any
) -> None:
    for name, given in {"change": change, "spread": spread, "change_spread": change_spread}.items():
        if not isinstance(given, Mapping | None):
            raise ModelError(f"Write {name} as a mapping, such as {name}={{'a': 0.02}}.")
    if design not in (None, *_DESIGNS):
        raise unknown("design", design, _DESIGNS)
    if (models == 1) != bool(change):
        raise ModelError(
            "Give one model and a change, such as {'a': 0.02} (--change a=0.02), or several "
            "models to tell apart and no change."
        )
    if design and not change:
        raise ModelError("design is for a change in one model. Leave it out.")
    if change_spread and design != "within":
        raise ModelError("change_spread is for design='within' (--design within).")
    for name in {*map(_parameter, change_spread or {})} - {*map(_parameter, change or {})}:
        raise ModelError(f"{name} has a change_spread, so give it a change too, even of 0.")


def _parameter(name: str) -> str:
    return str(name).partition("[")[0]


def _counts(name: str, given: int | Iterable[int], least: int, most: int) -> list[int]:
    listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    counts = {checked_count(name, each, least) for each in listed}
    if not counts:
        raise ModelError(f"The list of numbers of {name} is empty.")
    check_limit(name, max(counts), most)
    return sorted(counts)


def _of_a_change(population: Population, named: list[str], design: str, plan: _Plan) -> Power:
    truth = population.true_changes()
    sought = [k for k, amount in truth.items() if amount or {k, _parameter(k)} & set(named)]
    if design == "between":
        names, pool = list(truth), plan.fit(population, between)
        estimates = pool.measures.transpose(0, 2, 3, 1).reshape(len(pool.blocks), 2, -1)
        found = rates(rank_sum(estimates, plan.alpha), pool.blocks, plan.sizes, 2, plan.rng)
    else:
        names, pool = sought, plan.fit(population, within, [*map(_parameter, named)], sought)
        changes = pool.measures.transpose(0, 2, 3, 1).reshape(2 * len(pool.blocks), -1)
        found = rates(
            signed_rank(changes, plan.alpha), pool.blocks.repeat(2), plan.sizes, 1, plan.rng
        )
    curves = [
        _curve({"parameter": name, "change": truth[name], "trials": trials}, found, k)
        for k, (name, trials) in enumerate(itertools.product(names, plan.trials))
    ]
    return Power(
        design, population.table(), plan.alpha, plan.sizes, plan.subjects,
        [curve for curve in curves if curve.labels["parameter"] in sought],
        [curve for curve in curves if curve.labels["parameter"] not in sought],
        _failures(pool), plan.simulated._replace(failures=len(pool.failures)),
    )  # fmt: skip


def _of_models(populations: dict[str, Population], plan: _Plan) -> Power:
    labels, candidates = list(populations), [(p.model, p.options) for p in populations.values()]
    curves, notes, failures = [], [], 0
    for own, (label, population) in enumerate(populations.items()):
        pool, rivals = plan.fit(population, evidence, candidates), [k for k in labels if k != label]
        leads = pool.measures[..., [own]] - np.delete(pool.measures, own, axis=-1)
        leads = leads.swapaxes(1, 2).reshape(len(leads), -1)
        found = rates(selection(leads, plan.alpha), pool.blocks, plan.sizes, 1, plan.rng)
        right = Rates._make(each[..., 0] for each in found)
        for k, (rival, trials) in enumerate(itertools.product(rivals, plan.trials)):
            names = {"generator": label, "rival": rival, "trials": trials}
            curves.append(_curve(names, right, k, misled=found.estimate[:, k, 1]))
        notes += _failures(pool)
        failures += len(pool.failures)
    people = pd.concat({k: p.table() for k, p in populations.items()}, names=["model", None])
    people = people.reset_index("model").reset_index(drop=True)
    simulated = plan.simulated._replace(failures=failures)
    return Power(
        "models", people, plan.alpha, plan.sizes, plan.subjects, curves, [], notes, simulated
    )


def _curve(labels: dict[str, Any], found: Rates, k: int, **more: Floats) -> Curve:
    columns = {"power": found.estimate[:, k], "se": found.se[:, k]}
    return Curve(labels, columns | more, found.bootstraps[..., k])


def _failures(pool: Pool) -> list[str]:
    count = len(pool.failures)
    return [
        f"{count} of the simulated people failed, and are left out. The first: {why}"
        for why in pool.failures[:1]
    ]
