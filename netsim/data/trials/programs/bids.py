"""A BIDS table of events. `files/bids.py` finds these, and joins in what other files say.

Each has `onset` and `duration`, unless it is a `_beh.tsv`. `response_time` is in seconds, and `n/a`
on a miss. `trial_type` holds the conditions, and any other kind of event too. A file is one run of
one task by one person. See "Events" in the BIDS specification.
"""

from ...options import Options
from ..roles import Conventions
from ..table import Table
from .program import Program


class Bids(Program):
    name = "BIDS"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return [name.lower() for name in columns[:2]] == ["onset", "duration"]

    def conventions(self, table: Table, options: Options) -> Conventions:
        return Conventions(rt=table.called("response_time"), unit="s", one_person_a_file=True)
