"""What PsychoPy saves besides trials: practice loops, and runs that ended before the task."""

import re

import numpy as np
import pandas as pd

from .cells import MISSING, Mask, among
from .names import MEASURES, roles_among, words

_COUNTER = re.compile(r"(.+)\.this(?:N|TrialN|RepN|Index)")
# Not "training", which is the task itself in a study of learning.
_PRACTICE = re.compile(r"\b(practi[cs]e|prac(t|trials?|loop|block)?\d*\b|warm ?up)")
_NOT_PRACTICE = re.compile(r"\b(no|non|not|post|after)\b")
_INSTRUCTION = re.compile(r"\b(instr|intro|welcome|consent)")


def loops(frame: pd.DataFrame) -> dict[str, Mask]:
    """The rows of each loop, which are those that its counters number."""
    rows: dict[str, Mask] = {}
    for name in frame.columns:
        if counter := _COUNTER.fullmatch(name):
            rows[counter[1]] = ~among(frame[name], MISSING) | rows.get(counter[1], False)
    return rows


def practice_loops(frame: pd.DataFrame) -> dict[str, Mask]:
    """The rows of each loop that is plainly named practice."""
    return {
        name: rows
        for name, rows in loops(frame).items()
        if _PRACTICE.search(words(name)) and not _NOT_PRACTICE.search(words(name))
    }


def ended_before_trials(frame: pd.DataFrame, keep_practice: bool) -> bool:
    """Whether a run holds only practice, instructions and the row on which it was stopped."""
    keyboards = [name for name in frame.columns if name.endswith(".rt")]
    if not keyboards and not loops(frame):
        return False
    if not keep_practice:
        practice = [np.zeros(len(frame), bool), *practice_loops(frame).values()]
        frame = frame[~np.any(practice, axis=0)]
    explained = np.zeros(len(frame), bool)
    for name in frame.columns:
        if roles_among([name]) & MEASURES:
            filled = ~among(frame[name], MISSING)
            turns_pages = filled.sum() == 1 or _INSTRUCTION.search(words(name))
            if filled.any() and not (name in keyboards and turns_pages):
                return False
            explained |= filled
    return bool((~explained).sum() <= 1)
