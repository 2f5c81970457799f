"""The accumulator node: noisy evidence between two bounds."""

from dataclasses import dataclass

from ..expressions.functions import where
from ..expressions.nodes import ACCUMULATOR, Expr, Value
from .part import Part


def evidence_of(name: str) -> Expr:
    return Expr("evidence", data=name, depends=ACCUMULATOR)


def outcome_of(name: str) -> Expr:
    return Expr("outcome", data=name, depends=ACCUMULATOR)


@dataclass(frozen=True, eq=False)
class Accumulator(Part):
    """Evidence that drifts and diffuses until it reaches a bound, where it stays."""

    name: str
    drift: Expr
    separation: Expr
    start: Expr
    noise: Expr

    @property
    def evidence(self) -> Expr:
        """The evidence so far, measured from midway between the bounds."""
        return evidence_of(self.name)

    @property
    def outcome(self) -> Expr:
        """0 while undecided, then 1 for the upper bound or -1 for the lower."""
        return outcome_of(self.name)

    def switch(self, undecided: Value, upper: Value, lower: Value) -> Expr:
        """A value that changes when this accumulator reaches a bound."""
        outcome = self.outcome
        return where(outcome, where(outcome > 0, upper, lower), undecided)
