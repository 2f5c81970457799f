"""A trial's timing: its steps, its length and its non-decision time."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ...limits import STEPS, check_limit
from ...model import (
    DRAW,
    Condition,
    Expr,
    Structure,
    as_expr,
    dt,
    find,
    floor,
    formulas,
    is_affine,
    maximum,
    minimum,
    sqrt,
    substitute,
)
from ..tape.formulas import Formulas

ROUNDING = 1e-6  # In ticks. Times that are closer than this count as the same.
NEVER = 1e30  # Formulas hold only finite numbers.

_LONGEST_TICK = 0.001  # In seconds. RTs are recorded no more finely. `splitting` goes shorter.
_DEFAULT_STEPS = 5000  # For a network with no duration.
_DEFAULT_SECONDS = 1000  # For stepping a bare accumulator with no duration. A solver has no end.
_MOST_DELAYS = {"uniform": 2, "normal": math.inf, "gamma": 1}  # The draws that solvers can add.


class Timing(NamedTuple):
    """The clock's values, as arrays over the rows of inputs or as one row's numbers."""

    step: Any
    lead: Any
    steps: Any  # In a whole trial.
    substeps: Any
    scale: Any  # RT per unit of decision time.
    delay: Any  # This and the next five are the non-decision time, if it is separable.
    wide: Any
    narrow: Any
    sd: Any
    gamma_sd: Any
    gamma_shape: Any
    limit: Any  # The decision time after which there is no response.
    least: Any  # Of the values that must be positive.
    least_delay: Any  # The shortest non-decision time, but for its normal.

    def of(self, rows: Any) -> "Timing":
        return Timing._make(column[rows] for column in self)


@dataclass(frozen=True, eq=False)
class Clock:
    """Modules update once a step. Accumulators update once a tick, `substeps` times a step.

    The trial starts `lead` seconds before time 0. If the non-decision time is `separable`, it is
    `delay` plus a `wide` and a `narrow` uniform, a normal of some `sd` and a gamma, whatever the
    decision.
    """

    step: Expr
    lead: Expr
    steps: Expr
    substeps: Expr
    separable: bool
    _timing: Formulas

    @property
    def tick(self) -> Expr:
        return self.step / self.substeps

    def timing(self, rows: Floats) -> Timing:
        timing = Timing._make((values := self._timing(rows)).T)
        if not (min(timing.least.tolist()) > 0 and math.isfinite(values.sum())):
            raise ModelError(
                "The step and the time scale must be positive, the duration at least a step, and "
                "the onsets and the non-decision time finite."
            )
        check_limit("steps in a trial", max(timing.steps.tolist()), STEPS)
        return timing


def clock_of(structure: Structure, condition: Condition) -> Clock:
    return structure.cached(("clock", condition.stimuli), lambda: _clock(structure, condition))


def _clock(structure: Structure, condition: Condition) -> Clock:
    step, duration = structure.step, structure.duration
    lead = reduce(maximum, [x for x in condition.leads if not x.depends], as_expr(0))
    substeps = -floor(ROUNDING - step / _LONGEST_TICK) if structure.accumulators else as_expr(1)
    if duration is not None:
        steps = floor(duration / step + ROUNDING)
    else:
        steps = (
            as_expr(_DEFAULT_STEPS)
            if structure.modules
            else minimum(floor(_DEFAULT_SECONDS / step), STEPS)
        )
    delay = _separate_delay(structure)
    timing = [
        step,
        lead,
        steps,
        substeps,
        *([structure.time_scale, *delay] if delay else map(as_expr, (1, 0, 0, 0, 0, 0, 1))),
    ]
    timing.append(
        as_expr(NEVER) if duration is None and not structure.modules else steps * step - lead
    )
    timing.append(minimum(minimum(step, steps), structure.time_scale))
    timing.append(_least_delay(*delay) if delay else as_expr(0))
    return Clock(
        step,
        substitute(lead, {dt: step}),
        substitute(steps, {dt: step}),
        substeps,
        separable=delay is not None,
        _timing=Formulas(structure.inputs, [substitute(each, {dt: step}) for each in timing]),
    )


def _least_delay(
    mean: Expr, wide: Expr, narrow: Expr, _: Expr, gamma_sd: Expr, shape: Expr
) -> Expr:
    return mean - (wide + narrow) / 2 - gamma_sd * sqrt(abs(shape))


def _separate_delay(structure: Structure) -> list[Expr] | None:
    """The non-decision time as `Timing` holds it, if it has that form."""
    delay = structure.nondecision
    draws = find("draw", delay)
    elsewhere = set(find("draw", *formulas(structure.without_nondecision())))
    kinds = [draw.data for draw in draws]
    if delay.depends & ~DRAW or elsewhere.intersection(draws):
        return None
    is_known = all(kinds.count(kind) <= _MOST_DELAYS.get(kind, 0) for kind in kinds)
    if not (is_known and is_affine(delay, is_draw)):
        return None
    mean, spreads = affine_parts(delay, draws)
    widths = [abs(s) for s, kind in zip(spreads, kinds, strict=True) if kind == "uniform"]
    one, other = [*widths, as_expr(0), as_expr(0)][:2]
    variance = sum((s * s for s, kind in zip(spreads, kinds, strict=True) if kind == "normal"), 0)
    gammas = [(s, d.args[2]) for s, d in zip(spreads, draws, strict=True) if d.data == "gamma"]
    gamma = gammas[0] if gammas else map(as_expr, (0, 1))
    return [mean, maximum(one, other), minimum(one, other), as_expr(sqrt(variance)), *gamma]


def is_draw(node: Expr) -> bool:
    return node.op == "draw"


def affine_parts(formula: Expr, draws: list[Expr]) -> tuple[Expr, list[Expr]]:
    """A formula with its draws at 0, and what each draw adds when it equals its own spread."""
    zeros: dict[Expr, Expr | float] = dict.fromkeys(draws, 0.0)
    mean = substitute(formula, zeros)
    return mean, [substitute(formula, zeros | {draw: draw.args[0]}) - mean for draw in draws]


def mean_delays(structure: Structure, rows: Floats) -> Floats:
    """Each row's mean non-decision time, or 0 if that cannot be told apart from the decision."""
    return np.asarray(clock_of(structure, structure.conditions[0]).timing(rows).delay)


def trial_ends(structure: Structure, condition: Condition, rows: Floats) -> Floats:
    """Each row's mean RT for a decision at the trial's last step, or infinity if it has no end."""
    timing = clock_of(structure, condition).timing(rows)
    return np.where(timing.limit < NEVER, timing.limit * timing.scale + timing.delay, np.inf)


def deciding_inputs(structure: Structure) -> Integers:
    """The inputs that matter before the non-decision time is added."""

    def find_them() -> Integers:
        if not clock_of(structure, structure.conditions[0]).separable:
            return np.arange(len(structure.inputs))
        deciding = set(structure.without_nondecision().inputs)
        return np.flatnonzero([name in deciding for name in structure.inputs])

    return structure.cached("deciding inputs", find_them)
