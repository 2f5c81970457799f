"""PsychoPy, which saves a row for each pass of any loop, and a column for each component.

A keyboard saves `<name>.keys`, `<name>.rt` in seconds and, if it is scored, `<name>.corr` on every
trial. With no response its keys are None and its RT is blank, and it is correct if the right answer
is None. Newer versions repeat the columns under each loop's name, as `trials.<name>.rt`. A loop
numbers its rows in `<loop>.thisN` and the like. A file is one run.
"""

import re

import numpy as np
import pandas as pd

from ...column_names import MEASURES, is_practice, roles_among, words
from ...options import Options, option
from ...spelling import Mask, among, is_missing, is_true
from ..roles import Conventions, Roles
from ..table import Table
from .program import Program

_COUNTER = re.compile(r"(.+)\.this(?:N|TrialN|RepN|Index)")
_IN_LOOP = re.compile(r"(\w+)\.(\w+\.(?:keys|corr|rt))")
_INSTRUCTION = re.compile(r"\b(instr|intro|welcome|consent)")


class PsychoPy(Program):
    name = "PsychoPy"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        # Inquisit's scripts often save a `values.rt`.
        own = [name for name in columns if not name.lower().startswith("values.")]
        return any(name.endswith((".rt", ".corr")) or _COUNTER.fullmatch(name) for name in own)

    def saved_no_trials(self, frame: pd.DataFrame, options: Options) -> bool:
        """Whether a run holds only practice, instructions and the row on which it was stopped."""
        if not options.keep_practice:
            practice = [rows for name, rows in _loops(frame).items() if is_practice(name)]
            frame = frame[~np.any([np.zeros(len(frame), bool), *practice], axis=0)]
        explained = np.zeros(len(frame), bool)
        for name in frame.columns:
            if roles_among([name]) & MEASURES:
                filled = ~is_missing(frame[name])
                turns_pages = filled.sum() == 1 or _INSTRUCTION.search(words(name))
                if filled.any() and not (name.endswith(".rt") and turns_pages):
                    return False
                explained |= filled
        return bool((~explained).sum() <= 1)

    def prepare(self, table: Table, options: Options) -> None:
        """Leave out practice loops, and join the columns that one keyboard has under each loop."""
        kept = ~table.nowhere()
        for loop, rows in _loops(table.frame).items():
            if is_practice(loop) and not options.keep_practice:
                table.leave_out(
                    rows[kept],
                    f"of the practice loop {loop!r}; {option('keep_practice')} keeps them",
                )
                kept &= ~rows
            elif rows.any() and re.search("prac|train|warm", loop.lower()):
                table.account.say(f"Kept the trials of the loop {loop!r}, which may be practice.")
        for name in table.columns:
            if in_loop := _IN_LOOP.fullmatch(name):
                own, joined = table[name].astype(object), in_loop[2]
                if joined in table.frame:
                    own = table[joined].astype(object).mask(among(table[joined], [""]), own)
                table.put(joined, own)

    def conventions(self, table: Table, options: Options) -> Conventions:
        copies = [name for name in table.columns if _IN_LOOP.fullmatch(name)]
        if options.rt is not None:
            keyboards = [table.find(options.rt).removesuffix(".rt")]
        else:
            keyboards = [
                n.removesuffix(".rt")
                for n in table.columns
                if n.endswith(".rt") and n not in copies
            ]
            # A keyboard that is never right only turns pages, or was used only in practice.
            keyboards = [
                n
                for n in keyboards
                if f"{n}.corr" in table.frame and is_true(table[f"{n}.corr"]).any()
            ]
        rt, correct, keys = (
            table.called(f"{keyboards[0]}.{part}") if len(keyboards) == 1 else None
            for part in ("rt", "corr", "keys")
        )
        return Conventions(
            rt=rt,
            correct=correct,
            response=keys,
            ignored=tuple(copies),
            unit="s",
            scores_withholds=correct is not None,
            one_person_a_file=True,
        )

    def leave_out_events(self, table: Table, roles: Roles) -> None:
        """Rows of other routines. A keyboard writes its score or its keys on every trial."""
        if roles.score.endswith((".corr", ".keys")):
            blank = among(
                table[roles.score], ["", "na", "nan"] if roles.score.endswith(".corr") else [""]
            )
            table.leave_out(blank & ~blank.all(), f"with nothing in {roles.score!r}")


def _loops(frame: pd.DataFrame) -> dict[str, Mask]:
    """The rows of each loop, which are those with a value in any of its columns."""
    rows: dict[str, Mask] = {}
    for name in frame.columns:
        if loop := _COUNTER.fullmatch(name) or _IN_LOOP.fullmatch(name):
            rows[loop[1]] = ~is_missing(frame[name]) | rows.get(loop[1], False)
    return rows
