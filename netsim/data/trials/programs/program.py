"""What the reader asks about the program that saved a table."""

import pandas as pd

from ...column_names import words
from ...options import Options
from ..roles import Conventions, Roles
from ..table import Table


class Program:
    """A plain table, of which nothing is known. The reader calls the methods in this order."""

    name = ""

    @staticmethod
    def saves(columns: list[str]) -> bool:
        """Whether these are the program's columns."""
        return False

    def saved_no_trials(self, frame: pd.DataFrame, options: Options) -> bool:
        """Whether a file is a questionnaire or the like, which can be skipped among others."""
        return False

    def prepare(self, table: Table, options: Options) -> None:
        """Drop rows and join columns as the program's structure alone requires."""

    def conventions(self, table: Table, options: Options) -> Conventions:
        """The program's columns for each role, and its codes."""
        return Conventions()

    def leave_out_events(self, table: Table, roles: Roles) -> None:
        """Drop the rows that can be told from trials only once the roles are known."""


def has_all(columns: list[str], *names: str) -> bool:
    """Whether there are columns of all these names, whatever their case and punctuation."""
    return set(map(words, names)) <= set(map(words, columns))
