"""HDDM's tables: `subj_idx`, `rt` in seconds, and `response`, which is 1 at the upper bound.

The lower bound's RTs may be negative (`hddm.utils.flip_errors`), which `times.py` undoes. An RT of
999 or -999 is no response (`hddm.likelihoods`). Whether the upper bound is the correct response or
one of two keys is not saved, so the user says `upper=1`.
"""

import numpy as np

from ....errors import DataError
from ...column_names import roles_among, suggests
from ...options import LEAST_MS, Options, option
from ...spelling import number, recode
from ..roles import Conventions
from ..table import Table
from .program import Program, has_all

_NO_RESPONSE = 999


class Hddm(Program):
    name = "HDDM"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return has_all(columns, "subj_idx", "rt", "response")

    def conventions(self, table: Table, options: Options) -> Conventions:
        given = (options.upper, options.correct, options.error, options.answer)
        scored = roles_among(table.columns) & {"correct", "error"}
        if not (
            scored
            or any(suggests(name, "answer") for name in table.columns)
            or any(each is not None for each in given)
        ):
            raise DataError(
                f"{table.name} is coded by bound, as for HDDM, and has no accuracy. To count the "
                f"upper bound as correct, give {option('upper', 1)}. If a column holds the right "
                f"response, give it as {option('answer')}."
            )
        times = abs(recode(table[table.find("rt")], number, float))
        in_seconds = not np.any((times >= LEAST_MS) & (times < _NO_RESPONSE))
        return Conventions(no_rt=(_NO_RESPONSE,) if in_seconds else (), unit="s")
