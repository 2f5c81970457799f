"""E-Prime's export from E-DataAid, with a row for each trial of any procedure.

An object that takes input logs `<name>.RT` in ms, `.ACC`, `.RESP` and `.CRESP`, and these are NULL
in procedures without that object. On an omission the RT is 0 and the response is empty. It is
correct if the right answer is empty too. See "Verify the data logging" in E-Prime's user's guide.
"""

import re

from ...column_names import is_practice
from ...options import Options
from ...spelling import MISSING, among, is_missing, is_true
from ..roles import Conventions, Roles
from ..table import Table
from .program import Program

# An attribute that is logged at several levels has the level in brackets.
_RT = re.compile(r"(\w+)\.RT(\[\w+\])?")


class EPrime(Program):
    name = "E-Prime"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return any(map(_RT.fullmatch, columns))

    def conventions(self, table: Table, options: Options) -> Conventions:
        rts = [name for name in table.columns if _RT.fullmatch(name)]
        if options.rt is not None:
            rts = [name for name in rts if name == table.find(options.rt)]
        else:
            rts = [name for name in rts if _is_scored(table, name)] or rts
            rts = [name for name in rts if not is_practice(name)] or rts
        rt, correct, answer, response, duration = (
            table.called(rts[0].replace(".RT", part)) if len(rts) == 1 else None
            for part in (".RT", ".ACC", ".CRESP", ".RESP", ".Duration")
        )
        return Conventions(
            rt=rt,
            correct=correct,
            answer=answer,
            response=response,
            # By default the time limit is the duration. If it is longer, responses show that.
            deadline=duration,
            unit="ms",
            scores_withholds=True,
        )

    def leave_out_events(self, table: Table, roles: Roles) -> None:
        absent = is_missing(table[roles.rt]) & is_missing(table[roles.score])
        # Someone may have blanked the RTs of omissions, but then their accuracy is still there.
        table.leave_out(absent, f"of procedures with no {roles.rt!r}")


def _is_scored(table: Table, rt: str) -> bool:
    """Whether some response to the object was correct. Others only turn pages."""
    accuracy = table.called(rt.replace(".RT", ".ACC"))
    answered = ~among(table[rt], MISSING | {"0"})
    return accuracy is not None and bool((answered & is_true(table[accuracy])).any())
