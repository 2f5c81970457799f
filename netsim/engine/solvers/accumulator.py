"""The first-passage methods, as a solver."""

from typing import Self

from ...model import Condition, Structure
from ..stepping.montecarlo import response_of
from .passage import Passage, plan_passage
from .protocol import Decisions, Request, Solver


class FirstPassage(Solver):
    def __init__(self, passage: Passage) -> None:
        self._passage, self.method = passage, passage.method
        self.is_closed_form = passage.is_constant

    @classmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        name = response_of(structure).accumulator
        passage = plan_passage(structure, condition, name) if name else None
        return cls(passage) if passage else None

    def solve(self, request: Request) -> Decisions:
        curves, start_excess = self._passage.solve(request.rows)
        return Decisions(curves, start_excess=start_excess)
