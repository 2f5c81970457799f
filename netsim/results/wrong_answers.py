"""Saying so when a network mostly gives a wrong answer, as one near a tipping point can."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ..model import Condition, Network
from ..notes import note

if TYPE_CHECKING:
    from .prediction import Prediction

_MOST_NAMED = 3
_ROUNDING = 1e-6  # An exact tie between two responses is no wrong answer.
_STANDARD_ERRORS = 3  # By which a majority of simulated trials must pass a half


def note_predicted(prediction: "Prediction", trials: int) -> None:
    """`trials` is how many a condition were stepped, if any were."""
    found: list[str] = []
    for condition in _scored(prediction.model, [each for each, *_ in prediction.solved.values()]):
        name = condition.name
        right = prediction.probability(name, correct=True)
        if right < 0.5 and prediction.probability(name, correct=False) > right:
            chances = [prediction.probability(name, response=r) for r in prediction.responses]
            count = trials * sum(chances) if prediction.is_simulated else np.inf
            found += _majority(condition, prediction.responses, np.array(chances), count)
    _say(prediction.model, found)


def note_simulated(
    model: Network, conditions: Sequence[Condition], names: Sequence[str], responses: np.ndarray
) -> None:
    """`responses` are numbered, or -1 for none, with equally many for each condition in turn."""
    found: list[str] = []
    each = dict(zip(conditions, responses.reshape(len(conditions), -1), strict=True))
    for condition in _scored(model, conditions):
        counts = np.bincount(each[condition] + 1, minlength=len(names) + 1)[1:]
        found += _majority(condition, names, counts, counts.sum())
    _say(model, found)


def _scored(model: Network, conditions: Sequence[Condition]) -> list[Condition]:
    """A diffusion that drifts the wrong way was asked to. A network's answer can be a surprise."""
    return [c for c in conditions if model.modules and c.correct is not None and not c.starts]


def _majority(
    condition: Condition, names: Sequence[str], given: np.ndarray, trials: float
) -> Iterator[str]:
    commonest = names[int(given.argmax())]
    if not trials or commonest == condition.correct:
        return
    if (share := given.max() / given.sum()) > 0.5 + _ROUNDING + _STANDARD_ERRORS / 2 / trials**0.5:
        yield (
            f"in {condition.name!r}, {share:.0%} of its responses are {commonest!r} "
            f"and not {condition.correct!r}"
        )


def _say(model: Network, found: list[str]) -> None:
    if found:
        more = f"; and so in {len(found) - _MOST_NAMED} more" * (len(found) > _MOST_NAMED)
        note(f"{model.name} mostly gives a wrong answer: {'; '.join(found[:_MOST_NAMED])}{more}.")
