"""Trials that netsim read and the user saved. Every row is a trial, and its score is final."""

from ...options import Options
from ..roles import Conventions
from ..table import Table
from .program import Program


class Netsim(Program):
    @staticmethod
    def saves(columns: list[str]) -> bool:
        # pandas may have written its index first.
        leading = [name for name in columns[:5] if name not in ("column 1", "subject")]
        return leading[:3] == ["condition", "correct", "rt"]

    def conventions(self, table: Table, options: Options) -> Conventions:
        # Other files have these columns too, but few spell accuracy as Python does.
        return Conventions(scores_withholds=table.holds("correct") <= {"true", "false"})
