"""Telling from a runner's formulas how it can be solved, and which numbers that needs."""

from collections.abc import Sequence
from typing import NamedTuple

from ....model import (
    DRAW,
    NOISE,
    Condition,
    Expr,
    Runner,
    Structure,
    Value,
    as_expr,
    dt,
    find,
    formulas,
    is_affine,
    log,
    maximum,
    rewriter,
    rewritten,
    sqrt,
    substitute,
    t,
    where,
)
from ...stepping.clock import affine_parts, is_draw
from ..solvability import is_known_in_advance, moves_gradually

# The kinds. A steady runner is any but the last.
BALLISTIC, LOGNORMAL, DIFFUSING, DRIVEN = range(4)

# A runner's constants. MEAN and SD are those of a ballistic runner's drift, those of a lognormal
# runner's log time, and otherwise the drift and the noise. NEAR and FAR are the ends of
# its distance from the threshold. A ballistic runner's drift is above CUT.
MEAN, SD, NEAR, FAR, CUT = range(5)
CONSTANTS = 5

_FAINT = 1e-3  # A driven runner's noise at first only sets its first step, so it may be a guess.
_NO_CUT = -1e30  # Formulas hold only finite numbers.


class Form(NamedTuple):
    kind: int
    constants: Sequence[Value]
    runner: Runner  # With `dt` filled in.


def forms_of(structure: Structure, condition: Condition, names: Sequence[str]) -> list[Form] | None:
    """The named runners' forms, or None unless they are independent and each can be solved."""
    nodes = {node.name: node for node in structure.accumulators if isinstance(node, Runner)}
    runners = [
        rewritten(nodes[name], lambda formula: substitute(formula, {dt: structure.step}))
        for name in names
    ]
    draws = [draw for runner in runners for draw in find("draw", *formulas(runner))]
    if len(set(draws)) < len(draws):
        return None
    forms = [_form(structure, condition, runner) for runner in runners]
    return None if None in forms else [form for form in forms if form]


def _form(structure: Structure, condition: Condition, runner: Runner) -> Form | None:
    drift, noise = runner.drift, runner.noise
    distance = substitute(runner.threshold - runner.start, {t: 0})
    if distance.depends & ~DRAW or set(find("draw", drift)) & set(find("draw", distance)):
        return None
    is_steady = not (drift + runner.threshold + noise).depends & ~DRAW
    ends = _ends(distance)
    if noise.is_number(0):
        if is_steady and ends and (normal := _normal(drift)):
            return Form(BALLISTIC, [*normal[:2], *ends, normal[2]], runner)
        if is_steady and (constants := _lognormal(distance, drift)):
            return Form(LOGNORMAL, constants, runner)
        return None
    if not ends or (drift + noise).depends & (DRAW | NOISE):
        return None
    if is_steady:
        return Form(DIFFUSING, [drift, abs(noise), *ends, 0], runner)
    is_gradual = moves_gradually(runner.threshold) and not runner.threshold.depends & DRAW
    if not is_gradual or find("outcome", drift, noise):
        return None
    if is_known_in_advance(structure, condition, [drift, runner.threshold, noise]):
        at_first = rewriter(lambda node: {"t": 0, "activation": 1}.get(node.op))
        return Form(DRIVEN, [0, maximum(abs(at_first(noise)), _FAINT), *ends, 0], runner)
    return None


def _ends(distance: Expr) -> tuple[Expr, Expr] | None:
    """The least and the most, if the distance is fixed or uniform."""
    draws = find("draw", distance)
    if [draw.data for draw in draws] not in ([], ["uniform"]) or not is_affine(distance, is_draw):
        return None
    mean, widths = affine_parts(distance, draws)
    reach = abs(widths[0]) / 2 if widths else 0
    return mean - reach, mean + reach


def _normal(formula: Expr) -> tuple[Value, Value, Value] | None:
    """The mean, the SD and the cut, if it is a sum of normals or one truncated normal."""
    draws = find("draw", formula)
    if not draws or not is_affine(formula, is_draw):
        return None
    mean, spreads = affine_parts(formula, draws)
    if all(draw.data == "normal" for draw in draws):
        return mean, sqrt(sum(spread * spread for spread in spreads)), _NO_CUT
    if [draw.data for draw in draws] != ["truncated_normal"]:
        return None
    # A negative multiple of the draw is cut from above. The solver refuses such a cut, as too high.
    cut = substitute(formula, {draws[0]: draws[0].args[2]})
    return mean, abs(spreads[0]), where(spreads[0] * draws[0].args[0] < 0, -_NO_CUT, cut)


def _lognormal(distance: Expr, drift: Expr) -> list[Value] | None:
    log_time = _log(distance) - _log(drift)
    normal = _normal(log_time)
    if not normal or any(draw.data != "normal" for draw in find("draw", log_time)):
        return None
    return [*normal[:2], 1, 1, 0]


def _log(formula: Expr) -> Expr:
    """Its log, with products and exponentials taken apart wherever they hold a draw."""
    match formula.op if formula.depends else None:
        case "exp":
            return formula.args[0]
        case "multiply":
            return _log(formula.args[0]) + _log(formula.args[1])
        case "divide":
            return _log(formula.args[0]) - _log(formula.args[1])
    return as_expr(log(formula))
