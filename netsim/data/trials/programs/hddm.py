"""HDDM's tables: `subj_idx`, `rt` in seconds, and `response`, which is 1 at the upper bound.

The lower bound's RTs may be negative (`hddm.utils.flip_errors`), which `times.py` undoes. An RT of
999 or -999 is no response (`hddm.likelihoods`). Whether the upper bound is the correct response or
one of two keys is not saved, so the user says `upper=1`.
"""

import numpy as np

from ....arrays import Floats
from ....errors import DataError
from ...column_names import suggests
from ...options import LEAST_MS, Options, option
from ...spelling import number, plain_numbers, recode
from ..roles import Conventions
from ..table import Table
from .program import Program, has_all

_NO_RESPONSE = 999


class Hddm(Program):
    name = "HDDM"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return has_all(columns, "subj_idx", "rt")

    def prepare(self, table: Table, options: Options) -> None:
        """With no column of responses, the sign alone gives the bound."""
        if not table.called("response") and not _is_scored(table):
            times = _times(table)
            if (times < 0).any():
                table.put("response", (times > 0).astype(int))

    def conventions(self, table: Table, options: Options) -> Conventions:
        if table.called("response") and not (_is_scored(table) or options.say_how_to_score):
            raise DataError(
                f"{table.name} is coded by bound, as for HDDM, and has no accuracy. To count the "
                f"upper bound as correct, give {option('upper', 1)}. If a column holds the right "
                f"response, give it as {option('answer')}."
            )
        times = abs(_times(table))
        in_seconds = not np.any((times >= LEAST_MS) & (times < _NO_RESPONSE))
        return Conventions(no_rt=(_NO_RESPONSE,) if in_seconds else (), unit="s")


def _is_scored(table: Table) -> bool:
    return any(suggests(n, role) for n in table.columns for role in ("correct", "error", "answer"))


def _times(table: Table) -> Floats:
    column = table[table.find("rt")]
    plain = plain_numbers(column)
    return recode(column, number, float) if plain is None else plain
