"""Where an element comes to rest under a steady net input, and how that moves with the input.

A layered network is trained on these resting values, as by Cohen, Dunbar and McClelland (1990).
They are derived from each module's own rule, so the trained network settles on them when it runs.
"""

from typing import NamedTuple

from ...errors import ModelError
from ...model import COMPARISONS, Expr, Module, as_expr, find, substitute, walk, where
from ...model.expressions.nodes import build
from ...model.parts.rules import NET, STATE
from ..solvers.slopes import slopes_of

_NOT_A_NUMBER = Expr("number", data=float("nan"))


class Settled(NamedTuple):
    """Formulas of the net input. They are NaN where the element never comes to rest."""

    activation: Expr
    sent: Expr
    activation_slope: Expr
    sent_slope: Expr


def settled(module: Module) -> Settled:
    """The resting values of a module whose formulas read only its state and its net input."""
    activation = substitute(module.rule.activation, {STATE: _resting_state(module)})
    sent = substitute(module.sends, {STATE: activation})
    return Settled(activation, sent, *_slopes([activation, sent], NET))


def _resting_state(module: Module) -> Expr:
    """The fixed point of `gain * state + push`, which may be held between limits."""
    update, limits = module.rule.update, []
    while update.op in ("minimum", "maximum") and sum(map(_reads_state, update.args)) == 1:
        limit, inner = sorted(update.args, key=_reads_state)
        limits.append((update.op, limit))
        update = inner
    (gain,), push = _slopes([update], STATE), substitute(update, {STATE: 0})
    jumps = [node for node in walk([update]) if node.op in (*COMPARISONS, "floor")]
    if any(map(_reads_state, [gain, *jumps])) or as_expr(abs(gain) >= 1).is_number(1):
        raise ModelError(
            f"Training needs to know where {module.name} comes to rest, which cannot be told from "
            f"its {module.given_rule.describe()}. The next state must be a share of the state, "
            "less than all of it, plus any function of the net input."
        )
    stays = where((gain == 1) & (push == 0), module.start, _NOT_A_NUMBER)
    state = as_expr(where(abs(gain) < 1, push / (1 - gain), stays))
    for op, limit in reversed(limits):
        state = as_expr(where(state == state, build(op, state, limit), _NOT_A_NUMBER))
    return state


def _reads_state(formula: Expr) -> bool:
    return bool(find("state", formula))


def _slopes(formulas: list[Expr], leaf: Expr) -> list[Expr]:
    """Derivatives by one leaf. A step has none, and at a bend one side's is taken."""
    flat = {node: as_expr(0) for node in walk(formulas) if node.op in (*COMPARISONS, "floor")}
    return slopes_of(formulas, {**flat, leaf: as_expr(1)})
