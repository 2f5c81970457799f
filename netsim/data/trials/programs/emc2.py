"""EMC2's tables: `subjects`, the stimulus `S`, the response `R`, and `rt` in seconds.

A response is correct where `R` is `S`. With no response `R` is NA or `nogo`, and `rt` is NA or Inf.
`UC` is the deadline, and `LT` and `UT` are the limits beyond which trials were removed. See
`make_missing` in EMC2's reference manual.
"""

import math

from ...options import Options
from ..roles import Conventions
from ..table import Table
from .program import Program


class Emc2(Program):
    name = "EMC2"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return {"subjects", "R", "rt"} <= set(columns)

    def conventions(self, table: Table, options: Options) -> Conventions:
        return Conventions(
            response="R",
            answer="S" if "S" in table.frame else None,
            deadline=table.called("UC"),
            trimmed_below=table.called("LT"),
            trimmed_above=table.called("UT"),
            unit="s",
            no_rt=(math.inf,),
        )
