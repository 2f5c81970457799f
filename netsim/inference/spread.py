"""Giving a model exactly one estimated spread of its non-decision time.

People's non-decision time varies. A model without that explains their fastest responses by
distorting its other parameters, and loses to any rival that has it.
"""

import math
from collections.abc import Iterable

from ..likelihood.continuous import (
    gamma_spread,
    is_in_use,
    normal_spread,
    spreads_of,
    uniform_spread,
)
from ..model import Expr, Network, find, normal, substitute, uniform
from .options import Options

UNIFORM, NORMAL, GAMMA = SPREADS = "s_t", "sd_t", "gamma_t"
GAMMA_SHAPE = "shape_t"
NAME_BY_KIND = {"uniform": UNIFORM, "normal": NORMAL, "gamma": GAMMA}
_SDS_IN_A_UNIFORM = math.sqrt(12)


def shapes_of(model: Network, estimated: Iterable[str] = ()) -> list[str]:
    """The kinds of draw by which the non-decision time varies, or may once it is fitted."""
    names = set(estimated)
    draws = [d for d in spreads_of(model) if _name(model, d) in names or is_in_use(model, d)]
    return sorted({draw.data for draw in draws})


def names_a_spread(model: Network, options: Options) -> bool:
    own = [_name(model, draw) for draw in spreads_of(model)]
    return any(name in (*SPREADS, GAMMA_SHAPE, *own) for name in options.named)


def with_one_spread(
    model: Network, options: Options, *, unasked: bool = True
) -> tuple[Network, Options]:
    """The model and options with one spread: the one that the options name, or else its own.

    A model with none gets `s_t`. Holding `s_t` at 0 leaves a model as it was declared.

    Args:
        model: In the form that `ns.continuous` gives.
        options: They may name `s_t`, `sd_t` or `gamma_t` though the model lacks it.
        unasked: Whether to estimate a spread if the options name none.
    """
    if GAMMA_SHAPE in options.named and {GAMMA, GAMMA_SHAPE}.isdisjoint(model.declared):
        options = options.replace(free=[*options.free, *[GAMMA] * (GAMMA not in options.named)])
    own = {name: draw for draw in spreads_of(model) if (name := _name(model, draw))}
    addable = [name for name in SPREADS if name not in model.declared]
    estimated = [name for name in options.freed if name in (*own, *addable)]
    held = [name for name in options.fix if name in (*own, *addable)]
    idle = [name for name in held if _is_held_at_zero(model, options, name)]
    options = options.only(n for n in options.named if n not in idle or n not in addable)
    chosen = estimated + [name for name in held if name not in idle]
    if not chosen:
        if held or not unasked:
            return model, options
        return _with_default(model, options, own)
    model = _with_only(model, chosen, own)
    others = [name for name in own if name not in chosen and name not in options.fix]
    return model, options.replace(fix=options.fix | dict.fromkeys(others, 0.0))


def _with_default(
    model: Network, options: Options, own: dict[str, Expr]
) -> tuple[Network, Options]:
    in_use = [draw for draw in spreads_of(model) if is_in_use(model, draw)]
    declared_free = [name for name in own if model.declared[name].free]
    named = [name for name in own if is_in_use(model, own[name])]
    if any(draw.args[0].op != "number" and not _name(model, draw) for draw in in_use):
        return model, options  # The user has written a formula for it.
    if model.nondecision.is_number(0):
        return model, options  # It has no non-decision time to spread.
    constant = [NAME_BY_KIND.get(draw.data, UNIFORM) for draw in in_use]
    preferred = [name for name in named if name in declared_free] + named + constant
    name = next(iter(preferred + declared_free + list(own)), UNIFORM)
    if name not in own and name in model.declared:
        return model, options  # The name means something else in this model.
    return with_one_spread(model, options.replace(free=[*options.free, name]))


def _with_only(model: Network, chosen: list[str], own: dict[str, Expr]) -> Network:
    """The model with a draw for each chosen name, which starts as wide as those it replaces."""
    spreads, sd = spreads_of(model), 0.0
    for draw in spreads:
        size = draw.args[0].data if draw.args[0].op == "number" else 0
        size = model.values.get(_name(model, draw) or "", size)
        sd = math.hypot(sd, size / _SDS_IN_A_UNIFORM if draw.data == "uniform" else size)
    unnamed = [draw for draw in spreads if not _name(model, draw)]
    delay = substitute(model.nondecision, dict.fromkeys(unnamed, 0.0))
    if UNIFORM in chosen and UNIFORM not in own:
        has_steps = len(spreads) < len(find("draw", model.nondecision))
        delay += uniform(uniform_spread(sd * _SDS_IN_A_UNIFORM, has_steps))
    if NORMAL in chosen and NORMAL not in own:
        delay += normal(normal_spread(sd) if sd else normal_spread())
    if GAMMA in chosen and GAMMA not in own:
        delay += gamma_spread(sd) if sd else gamma_spread()
    if delay is not model.nondecision:
        model = model.with_nondecision(delay)
    if UNIFORM in chosen and UNIFORM in own and sd and not is_in_use(model, own[UNIFORM]):
        model = model.set(s_t=sd * _SDS_IN_A_UNIFORM)
    return model


def _is_held_at_zero(model: Network, options: Options, name: str) -> bool:
    value = options.fix[name]
    if value is None:
        value = model.values.get(name, float(name in (NORMAL, GAMMA)))  # Those start above 0.
    return not isinstance(value, Expr) and value == 0


def _name(model: Network, draw: Expr) -> str | None:
    """The parameter that is a draw's size, if there is just such a one."""
    size = draw.args[0]
    return size.data if size.op == "input" and size.data in model.values else None
