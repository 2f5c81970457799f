"""Nodes that gather evidence: an accumulator between two bounds, and a runner below one."""

from dataclasses import dataclass

from ..expressions.functions import where
from ..expressions.nodes import ACCUMULATOR, Expr, Value
from .part import Part


def evidence_of(name: str) -> Expr:
    return Expr("evidence", data=name, depends=ACCUMULATOR)


def outcome_of(name: str) -> Expr:
    return Expr("outcome", data=name, depends=ACCUMULATOR)


@dataclass(frozen=True, eq=False)
class _Gatherer(Part):
    name: str
    drift: Expr

    @property
    def evidence(self) -> Expr:
        """The evidence so far. An accumulator's is measured from midway between its bounds."""
        return evidence_of(self.name)

    @property
    def outcome(self) -> Expr:
        """0 while undecided, then 1 for the upper bound or a threshold, and -1 for the lower."""
        return outcome_of(self.name)


@dataclass(frozen=True, eq=False)
class Accumulator(_Gatherer):
    """Evidence that drifts and diffuses until it reaches a bound, where it stays."""

    separation: Expr
    start: Expr
    noise: Expr

    def switch(self, undecided: Value, upper: Value, lower: Value) -> Expr:
        """A value that changes when this accumulator reaches a bound."""
        outcome = self.outcome
        return where(outcome, where(outcome > 0, upper, lower), undecided)

    def describe(self) -> str:
        bounds = f"separation {self.separation}; start {self.start}"
        return f"{self.name}: drift {self.drift}; {bounds}; noise {self.noise}"


@dataclass(frozen=True, eq=False)
class Runner(_Gatherer):
    """Evidence that rises to one threshold, where it stays. It may fall without limit."""

    threshold: Expr
    start: Expr
    noise: Expr

    def describe(self) -> str:
        bounds = f"threshold {self.threshold}; start {self.start}"
        return f"{self.name}: drift {self.drift}; {bounds}; noise {self.noise}"


EvidenceNode = Accumulator | Runner
