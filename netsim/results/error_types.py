"""Errors in a conflict task, split into those that follow the distractor and the rest."""

from typing import Any

import numpy as np
import pandas as pd

from ..data import NONE, as_trials, stimuli_of
from ..errors import DataError, ModelError
from . import ERROR_TYPES, SHARE
from .summaries import Behaviour, is_prediction

_RTS = ["distractor_error_rt", "other_error_rt"]
_COLUMNS = ["subject", "condition", *ERROR_TYPES, *_RTS]


def error_types(behaviour: Behaviour, *, by_subject: bool = False) -> pd.DataFrame:
    """Each incongruent `condition`'s errors, split by whether they name the distractor.

    `distractor_errors` and `other_errors` are shares of the responses, and `distractor_share` is
    the first's share of both. `distractor_error_rt` and `other_error_rt` are their mean times.
    Several subjects' shares are averaged, and their errors are pooled for the times.

    Args:
        behaviour: Trials with the columns `ink`, `word` and `response`, or `target`, `distractor`
            and `response`. Or the prediction of a model whose conditions have a distractor.
        by_subject: Whether each subject has rows of their own.
    """
    table = _predicted(behaviour) if is_prediction(behaviour) else _observed(as_trials(behaviour))
    return with_share(table if by_subject else averaged(table))


def averaged(table: pd.DataFrame) -> pd.DataFrame:
    """The rows of `error_types` for several subjects, as one for each condition."""
    pairs = list(zip(_RTS, ERROR_TYPES, strict=True))
    totals = table.assign(**{rt: (table[rt] * table[share]).fillna(0) for rt, share in pairs})
    means = (
        totals.groupby("condition", sort=False, observed=True)[_COLUMNS[2:]].mean().reset_index()
    )
    return means.assign(**{rt: means[rt] / means[share] for rt, share in pairs})


def with_share(table: pd.DataFrame) -> pd.DataFrame:
    """A table with any types of error last, and after them the first type's share."""
    if not set(ERROR_TYPES) <= set(table):
        return table
    followed, other = (table[name] for name in ERROR_TYPES)
    rest = [name for name in table if name not in (*ERROR_TYPES, SHARE)]
    return table[[*rest, *ERROR_TYPES]].assign(**{SHARE: followed / (followed + other)})


def has_error_types(behaviour: Behaviour) -> bool:
    """Whether there is a distractor to follow, and another way to be wrong."""
    if is_prediction(behaviour):
        return len(behaviour.responses) > 2 and bool(_conflicts(behaviour))
    try:
        stimuli = stimuli_of(as_trials(behaviour))
    except DataError:  # Columns of those names may hold something else.
        return False
    return stimuli is not None and len(stimuli.choices) > 2 and bool(stimuli.is_conflict.any())


def _observed(trials: pd.DataFrame) -> pd.DataFrame:
    if (stimuli := stimuli_of(trials)) is None:
        raise DataError(
            "Types of error need the columns ink, word and response, or target, distractor and "
            f"response. These trials have {', '.join(map(str, trials.columns))}."
        )
    followed = stimuli.responses == stimuli.distractors
    kinds = followed, ~followed & (stimuli.responses != stimuli.targets)
    columns = {
        "subject": trials.get("subject", ""),
        "condition": trials["condition"],
        **dict(zip(ERROR_TYPES, kinds, strict=True)),
        **{name: trials["rt"].where(kind) for name, kind in zip(_RTS, kinds, strict=True)},
    }
    table = pd.DataFrame(columns)[stimuli.is_conflict & (stimuli.responses != NONE)]
    return table.groupby(_COLUMNS[:2], observed=True).mean().reset_index()


def _conflicts(prediction: Any) -> list[Any]:
    conditions = [condition for condition, *_ in prediction.solved.values()]
    return [each for each in conditions if each.distractor not in (None, each.correct)]


def _predicted(prediction: Any) -> pd.DataFrame:
    rows = []
    for condition in _conflicts(prediction):
        name, answered = condition.name, prediction.probability(condition.name) or np.nan
        wrong = [each for each in prediction.responses if each != condition.correct]
        chances = np.array([prediction.probability(name, response=each) for each in wrong])
        totals = np.nan_to_num(
            chances * [prediction.mean_rt(name, response=each) for each in wrong]
        )
        followed = np.array(wrong) == condition.distractor
        shares, times = ([own[followed].sum(), own[~followed].sum()] for own in (chances, totals))
        rts = [time / (share or np.nan) for time, share in zip(times, shares, strict=True)]
        rows.append(("", name, *np.divide(shares, answered), *rts))
    if not rows:
        raise ModelError(
            f"No predicted condition of {prediction.model.name} has a distractor that conflicts "
            "with its correct response. Declare one with net.condition(..., distractor=)."
        )
    return pd.DataFrame(rows, columns=_COLUMNS)
