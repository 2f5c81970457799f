"""What each trial of a conflict task showed, and whether its response followed the distractor."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..errors import DataError
from .account import listing
from .column_names import words
from .spelling import MISSING, distinct, key, text

NONE = -1

# The names of the two columns, as `words` spells them without spaces. The first pair found is used.
_PAIRS = (
    ("target", "distractor"),
    ("target", "flanker flankers"),
    ("ink inkcolour inkcolor fontcolour fontcolor colour color target", "word"),
    ("location position", "word"),
)


class Stimuli(NamedTuple):
    """Each trial's target, distractor and response, as a place among the `choices`, or NONE."""

    choices: list[str]
    targets: Integers
    distractors: Integers  # NONE if it is neutral, and so calls for none of the choices.
    responses: Integers

    @property
    def is_conflict(self) -> np.ndarray:
        return np.asarray((self.distractors != NONE) & (self.distractors != self.targets))


def stimulus_columns(trials: pd.DataFrame) -> tuple[str, str] | None:
    """The columns of the target and the distractor, if the trials have those and `response`."""
    named = {words(str(name)).replace(" ", ""): str(name) for name in trials}
    for pair in _PAIRS if "response" in trials else ():
        targets, distractors = ([named[n] for n in each.split() if n in named] for each in pair)
        if targets and distractors:
            return targets[0], distractors[0]
    return None


def stimuli_of(
    trials: pd.DataFrame, meaning: Mapping[str, str] | None = None, known: Collection[str] = ()
) -> Stimuli | None:
    """The trials' stimuli, or None if they have no columns for them. Case does not count.

    The choices are the targets, and any distractor that was given as a response.

    Args:
        trials: As `read_trials` gives them.
        meaning: Other names for some of the labels in the three columns.
        known: Further choices, whose spelling is preferred.
    """
    if (columns := stimulus_columns(trials)) is None:
        return None
    spelt = {key(name): name for name in known}
    meant = {key(label): name for label, name in (meaning or {}).items()}
    target, distractor, response = (_keys(trials[c], meant, spelt) for c in (*columns, "response"))
    response[trials["rt"].isna().to_numpy()] = ""
    is_right = trials["correct"].to_numpy() & (response != "")

    # In a condition whose right responses name the word, the task was to read it.
    conditions = distinct(trials["condition"])[0]
    votes = np.bincount(
        conditions, is_right * ((response == distractor) * 1 - (response == target))
    )
    is_read = votes[conditions] > 0
    target, distractor = (
        np.where(is_read, distractor, target),
        np.where(is_read, target, distractor),
    )
    if (target == "").any():
        raise DataError(f"The column {columns[0]!r} is blank in {(target == '').sum():,} trials.")
    if (response != target)[is_right].any():
        response = _keys_as_targets(trials, response, target, is_right, columns[0])

    choices = sorted({*target, *map(key, known), *(set(distractor) & set(response))} - {""})
    places = (pd.Index(choices).get_indexer(each) for each in (target, distractor, response))
    return Stimuli([spelt[each] for each in choices], *places)


def _keys(column: pd.Series, meant: Mapping[str, str], spelt: dict[str, str]) -> np.ndarray:
    """Each cell in a form to compare by. Its first spelling is added to `spelt`."""
    codes, cells = distinct(column)
    keys = []
    for cell in cells:
        name = meant.get(key(cell), key(cell) if isinstance(cell, float) else text(cell))
        keys.append("" if key(name) in MISSING else key(name))
        spelt.setdefault(keys[-1], name)
    return np.array(keys, object)[codes]


def _keys_as_targets(
    trials: pd.DataFrame, response: np.ndarray, target: np.ndarray, is_right: np.ndarray, name: str
) -> np.ndarray:
    """Responses such as "f" and "j" as the targets that they were right for, subject by subject."""
    people = distinct(trials["subject"])[0] if "subject" in trials else np.zeros(len(trials), int)
    table = pd.DataFrame({"person": people, "key": response, "target": target})
    pairs = table[is_right].drop_duplicates()
    for (_, pressed), own in pairs.groupby(["person", "key"])["target"]:
        if len(own) > 1:
            raise DataError(
                f"The response {pressed!r} is marked correct where {name!r} is "
                f"{listing(own.tolist())}, so it stands for no one of them. If the task or the "
                "keys changed between trials, recode `response` as the stimulus that it named."
            )
    meant = table[["person", "key"]].merge(pairs, how="left")["target"]
    # A key that one person never pressed rightly means what it does for all the others.
    common = pairs.drop_duplicates(["key", "target"]).drop_duplicates("key", keep=False)
    meant = meant.fillna(table["key"].map(common.set_index("key")["target"]))
    return np.asarray(meant.fillna("").to_numpy(object))
