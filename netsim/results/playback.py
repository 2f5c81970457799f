"""One trial of a model as frames, to draw or to play."""

import math
from typing import NamedTuple

import numpy as np

from .. import engine
from ..arrays import Floats
from ..errors import ModelError
from ..limits import DRAWN_ELEMENTS, check_limit
from ..model import Condition, Expr, Network, Value, as_expr, definer
from .ranges import checked_row
from .recording import outcomes_of, record

PILOT_TRIALS = 24
_USUAL_SHARE, _MARGIN = 0.9, 1.2  # A playback goes a fifth past nine decisions in ten.
_STEPS_WITH_NO_END = 500  # Of a network that has no duration, and does not respond


class Outcome(NamedTuple):
    """What a trial did. With no response, `response` is None and the times are NaN."""

    response: str | None
    correct: bool
    decision_time: float
    rt: float


class Playback(NamedTuple):
    """By part, its activations or its evidence as [frame, unit]."""

    times: Floats
    parts: dict[str, Floats]
    reach: float
    """The largest size of any activation."""


def one_condition(model: Network, name: str | None) -> Condition:
    first, *others = model.select(name)
    if others:
        names = ", ".join(each.name for each in (first, *others))
        raise ModelError(f"Say which condition: {names}.")
    return first


def number_of(model: Network, formula: Value, condition: Condition | None = None) -> float:
    """A formula of parameters at their present values, or NaN if it reads anything else."""
    own = condition.values if condition else {}
    value: Expr = definer({**model.values, **own, **model.definitions})(as_expr(formula))
    return float(value.data) if value.op == "number" else math.nan


def pilot(model: Network, condition: Condition, seed: int) -> list[Outcome]:
    """What the first few trials of a seed do. A playback is of the first."""
    if model.response is None:
        return []
    done = outcomes_of(model, condition, checked_row(model, condition), seed, PILOT_TRIALS)
    columns = (done[name].tolist() for name in ("response", "correct", engine.MOMENT, "rt"))
    return [
        Outcome(response if isinstance(response, str) else None, *rest)
        for response, *rest in zip(*columns, strict=True)
    ]


def duration_of(model: Network, condition: Condition) -> float:
    duration = math.nan if model.duration is None else number_of(model, model.duration, condition)
    return math.inf if math.isnan(duration) else duration


def usual_end(model: Network, condition: Condition, outcomes: list[Outcome]) -> float | None:
    """A time by which the first of these trials and most others are over. None is the very end."""
    decisions = [each.decision_time for each in outcomes if each.decision_time > 0]
    duration = duration_of(model, condition)
    if decisions and not model.further:
        latest = max(decisions[0], float(np.quantile(decisions, _USUAL_SHARE)))
        return min(_MARGIN * latest, duration)
    if model.duration is None and model.modules:
        return _STEPS_WITH_NO_END * number_of(model, model.step, condition)
    return None if math.isinf(duration) else duration


def playback(
    model: Network, condition: Condition, seed: int, until: float | None, most_frames: int
) -> Playback:
    """The first trial of a seed, at evenly spaced steps that include the first and the last."""
    check_limit("elements to draw", model.structure.size, DRAWN_ELEMENTS)
    table = record(model, None, condition.name, until=until, seed=seed)
    table = table.iloc[frames_among(len(table), most_frames), 2:]
    sizes = [*map(len, model.modules.values()), *[1] * len(model.accumulators)]
    times, *values, _ = np.split(table.to_numpy(), np.cumsum([1, *sizes]), axis=1)
    parts = dict(zip([*model.modules, *model.accumulators], values, strict=True))
    peaks = [np.abs(parts[name]).max() for name in model.modules]
    return Playback(times[:, 0], parts, float(max(peaks, default=0)) or 1.0)


def frames_among(steps: int, most: int) -> list[int]:
    return [*range(0, steps - 1, math.ceil(steps / (most - 1))), steps - 1]
