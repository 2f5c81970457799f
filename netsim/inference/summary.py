"""From an optimum to the `Fit` that a user reads."""

import dataclasses

import numpy as np

from ..arrays import Floats
from ..likelihood.design import Design
from ..likelihood.observations import meaning_of
from . import remarks
from .intervals.allowances import RoomForSpread
from .intervals.boundary import raise_from_zero
from .intervals.emulation import MOST_EMULATED_SLOTS, emulated
from .intervals.estimates import curvature_limits, estimates_of, profile_region
from .intervals.quantities import Quantities
from .intervals.resampling import jackknife
from .maximise import WORTH_WIDENING, Maximum
from .misfit import Misfit, g_test, group_test, measures
from .optimise.descent import ROUGH
from .optimise.search import polished
from .problem import RESCORINGS, Problem
from .procedure import Procedure, procedure_of
from .result import Fit
from .spread import shapes_of

_MOST_RESTARTS = 3
# Of the width from the curvature. On people's flanker data, a sound profile has 0.75 or more.
_NARROW = 0.6
_MOST_KEPT = 100  # Points of the old region with which a restart begins.


def summarised(maximum: Maximum) -> tuple[Fit, Maximum]:
    """The fit. Seeking the intervals can turn up a better optimum, so that is returned too."""
    quantities = Quantities(maximum.problem.design)
    starts = len(maximum.others)
    maximum, lows, highs = _limits(maximum, quantities)
    problem, best, values = maximum.problem, maximum.best, maximum.values
    design, method, source = problem.design, problem.options.method, "the profile likelihood"
    scoring = problem.changed(design=problem.scoring_design())
    objective = scoring.objective()
    loss, terms, shares = (each[0] for each in objective(values[None]))
    rows, widest = measures(scoring, problem.trials, values, shares), design.slots.widened()
    if design.is_simulated:
        kind = "profile" if _is_emulated(design) else "curvature"
        source = f"the {kind} of the simulated likelihood"
    if problem.trials.people.any():
        people, source = jackknife(maximum, quantities), f"{source} and a jackknife over people"
        # On a ridge or at a bound the jackknife can be too narrow, and the profile cannot.
        lows, highs = np.fmin(lows, people.lows), np.fmax(highs, people.highs)
        lows[: len(values)] = np.maximum(lows[: len(values)], widest.low)
        highs[: len(values)] = np.minimum(highs[: len(values)], widest.high)
        misfit = Misfit(rows, *group_test(rows, people.residual_errors, people.df))
    else:
        misfit = Misfit(rows, *g_test(scoring, best.unit, shares, best.information))
    estimates = estimates_of(quantities.names, quantities(values[None])[0], lows, highs)

    model, error = design.model_at(values), _simulation_error(problem, values)
    estimated = {slot.param for slot in design.slots.slots}
    params = dict(zip(design.slots.names, values.tolist(), strict=True))
    params |= {k: v for k, v in model.params.items() if k.partition("[")[0] not in estimated}
    is_estimated = method == "ml" and problem.contaminants.share is None
    fit = Fit(
        model=model,
        params=params,
        estimates=estimates,
        loglik=float(terms @ objective.weights),
        loglik_se=error,
        statistic=None if method == "ml" else float(2 * loss),
        contaminants=float(shares.sum()),
        free=len(values) + is_estimated * len(shares),
        trials=len(problem.trials.rts),
        method=method,
        solver=design.method,
        intervals=source,
        converged=best.converged,
        remarks=[
            *remarks.on_bounds(design, best.unit),
            *remarks.on_intervals(widest, estimates),
            *remarks.on_trade_offs(design.slots, best.information),
            *remarks.on_trials(problem),
            *remarks.on_fit(problem, shares, error, misfit),
        ],
        columns=design.columns,
        responses=meaning_of(problem.options.by_response),
        misfit=misfit,
        truncation=problem.truncation(),
        spread=shapes_of(design.model, estimated),
        data_digest=problem.digest(),
        procedure=_procedure(problem, starts),
    )
    return fit, maximum


def _procedure(problem: Problem, starts: int) -> Procedure:
    procedure = dataclasses.replace(procedure_of(problem), starts=starts)
    if not problem.design.is_simulated:
        return procedure
    is_emulated = _is_emulated(problem.design)
    return dataclasses.replace(procedure, intervals="emulator" if is_emulated else "curvature")


def _is_emulated(design: Design) -> bool:
    """An emulator pools each condition's trials, which hides what a memory or a covariate does."""
    return len(design.slots) <= MOST_EMULATED_SLOTS and not design.is_trialwise


def _limits(maximum: Maximum, quantities: Quantities) -> tuple[Maximum, Floats, Floats]:
    """An interval may reach beyond a range that is only ours."""
    problem, slots = maximum.problem, maximum.problem.design.slots
    if not len(slots):
        values = quantities(np.empty((1, 0)))[0]
        return maximum, values, values
    if problem.design.is_simulated:
        return maximum, *_simulated_limits(maximum, quantities)
    for restart in range(_MOST_RESTARTS + 1):
        wider = slots.widened()
        design = problem.design.changed(slots=wider)
        objective = RoomForSpread(problem.objective(design=design), maximum.values)
        region = profile_region(
            objective, maximum.values, maximum.others, quantities, problem.options.seed
        )
        seen = wider.to_values(region.units)
        rises = region.rises + objective.allowance(seen)
        is_inside = np.asarray(((seen >= slots.low) & (seen <= slots.high)).all(axis=1))
        rises[~is_inside & (rises > -max(WORTH_WIDENING))] = 0
        if rises.min() > -2 * ROUGH or restart == _MOST_RESTARTS:
            break
        if not is_inside[rises.argmin()]:
            problem, slots = problem.changed(design=design), wider
        best = polished(problem.objective(), slots.to_unit(seen[rises.argmin()]))
        maximum = Maximum(problem, best, seen[:: len(seen) // _MOST_KEPT + 1])
    lows, highs = region.limits()
    raise_from_zero(region, lows)
    return maximum, *_past_a_spike(maximum, quantities, lows, highs)


def _past_a_spike(
    maximum: Maximum, quantities: Quantities, lows: Floats, highs: Floats
) -> tuple[Floats, Floats]:
    """Limits that reach at least as far as Wald's, where climbers could hardly leave the optimum.

    That happens when a sharp edge of the density lines up with RTs that are tied by screen frames.
    """
    problem, slots = maximum.problem, slice(len(maximum.values))
    below, above = curvature_limits(problem.objective(), maximum.best, quantities)
    is_narrow = highs - lows < _NARROW * (above - below)
    is_spike = is_narrow[slots].mean() >= 0.5 and not problem.design.follows_one_path
    is_stuck = is_spike | (highs <= lows)
    return (
        np.where(is_stuck, np.minimum(lows, below), lows),
        np.where(is_stuck, np.maximum(highs, above), highs),
    )


def _simulated_limits(maximum: Maximum, quantities: Quantities) -> tuple[Floats, Floats]:
    """An estimate that is not the emulator's own may lie beyond a limit, which then stretches."""
    problem, values = maximum.problem, maximum.values[None]
    if not _is_emulated(problem.design):
        return curvature_limits(problem.objective(), maximum.best, quantities)
    lows, highs = maximum.limits or emulated(problem, maximum.best).limits
    return np.minimum(lows, quantities(values)[0]), np.maximum(highs, quantities(values)[0])


def _simulation_error(problem: Problem, values: Floats) -> float:
    """The standard error of the log likelihood that `scoring_design` gives."""
    if not (design := problem.design.for_scoring()).is_simulated:
        return 0.0
    others = [design.reseeded(k + 1, design.simulations) for k in range(RESCORINGS)]
    repeats = [problem.objective(design=other) for other in others]
    logliks = [each(values[None]).terms[0] @ each.weights for each in repeats]
    return float(np.std(logliks, ddof=1) / RESCORINGS**0.5)
