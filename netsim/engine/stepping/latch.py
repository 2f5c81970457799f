"""A response rule's answer, and a latch that keeps it.

The stepper drops a trial when its rule first answers. To go on, that answer is latched in
registers, and the trial ends later. The latch also gives `ns.decision_time` to the network.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ...model import Expr, Value, as_expr, where
from ..tape.assembler import OWN_STATE, Assembler, register
from ..tape.machine import TICK
from .clock import NEVER

_NOT_A_NUMBER = Expr("number", data=float("nan"))


class Answer(NamedTuple):
    """Formulas for a response rule at the end of a move."""

    done: Expr  # Whether it answers now, if it has not before.
    time: Expr
    choice: Expr  # A uniform value, which picks among the weights.
    weights: Sequence[Expr]

    @property
    def outputs(self) -> list[Expr]:
        """As the stepper reads them."""
        return [self.time, self.choice, *self.weights]

    @property
    def response(self) -> Expr:
        """The response's number, as the stepper picks it, or -1 if no weight is above 0."""
        *sums, total = accumulate(self.weights)
        return as_expr(where(total > 0, sum(each <= self.choice * total for each in sums), -1))


class Latch:
    """Holds a rule's first answer, and its `moment`, which is NEVER until then."""

    def __init__(self, own: Assembler) -> None:
        self._own, self.moment = own, own.variable(NEVER, OWN_STATE)

    def hold(self, answer: Answer, now: Expr, is_in_time: Expr) -> Answer:
        """Emit the latch. The answer that it returns stays `done`, and has no time before that."""
        own, is_given = self._own, self.moment < NEVER
        (is_new,) = own.hold(TICK, [answer.done * is_in_time * (self.moment >= NEVER)])

        def held(formula: Value, variable: Expr) -> Expr:
            own.assign(TICK, variable, where(register(is_new, OWN_STATE), formula, variable))
            return variable

        time, *weights = (
            held(f, own.variable(0, OWN_STATE)) for f in (answer.time, *answer.weights)
        )
        held(now, self.moment)
        return Answer(
            is_given, as_expr(where(is_given, time, _NOT_A_NUMBER)), answer.choice, weights
        )
