"""What happens within one trial: the network, the time courses and the evidence."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..model import Condition, EvidenceNode, Network, Runner, Value
from ..plots.activations import most_active
from ..plots.style import PALETTE
from ..results.playback import (
    Outcome,
    Playback,
    duration_of,
    frames_among,
    pilot,
    playback,
    usual_end,
)
from ..results.recording import record
from . import network
from .charts import INK, Axis, Chart, Look, Scales, Series, axis, rounded, series
from .state import State

_MOST_FRAMES, _FEWEST_FRAMES, _MOST_VALUES = 240, 30, 60_000  # A large network gets fewer frames.
_MOST_LINES, _MOST_CHARTS = 7, 24
_PATHS, _POINTS_ON_A_PATH = 12, 400


def trial_view(state: State, model: Network, scales: Scales) -> dict[str, Any]:
    """`model` is the state's, with any memory held."""
    (condition,) = model.select(state.condition)
    outcomes = pilot(model, condition, state.seed)
    if (until := usual_end(model, condition, outcomes)) is not None:
        until = min(scales.steady("trial", 0, until)[1], duration_of(model, condition))
    count = np.clip(_MOST_VALUES // (model.structure.size + 1), _FEWEST_FRAMES, _MOST_FRAMES)
    frames = playback(model, condition, state.seed, until, int(count))
    start, end = frames.times[[0, -1]]
    time = axis((start, end if end > start else start + 1), f"Time ({state.clock})", ticks=4)
    charts = [
        *_evidence(model, condition, state.seed, time, scales),
        *_signals(model, condition, state.seed, time, scales),
    ]
    view: dict[str, Any] = {
        "times": rounded(frames.times),
        "clock": state.clock,
        "decision": outcomes[0].decision_time if outcomes else None,
        "outcome": _told(outcomes[0], model, condition) if outcomes else "",
        "memory": ", ".join(f"{name} {model.values[name]:.3g}" for name in state.base.memories),
    }
    if model.modules:
        view["drawing"] = drawing = network.drawing(model)
        captioned = [box["name"] for box in drawing["boxes"] if box["caption"] is not None]
        view["activity"] = network.activity(model, frames, frames.reach, captioned)
        for box in sorted(drawing["boxes"], key=lambda box: (-box["y"], box["x"])):
            charts += _courses(model, box["name"], frames, state.followed, time, scales)
        view["followed"] = state.followed
        view["links"] = state.followed and network.links_into(model, condition, *state.followed)
    return view | {"charts": charts[:_MOST_CHARTS]}


def _told(outcome: Outcome, model: Network, condition: Condition) -> str:
    if outcome.response is None:
        return "No response"
    is_scored = condition.correct is not None or condition.starts is not None
    score = f" ({'correct' if outcome.correct else 'an error'})" * is_scored
    return f"Responds “{outcome.response}”{score}, with an RT of {outcome.rt:.3g} {model.unit}"


def _chart(title: str, lines: list[Series], time: Axis, scales: Scales) -> Chart:
    ends = scales.around(("course", title), [0, *(line.y for line in lines)])
    key = [(line.name, line.colour, line.look) for line in lines if line.name]
    return Chart(title, time, axis(ends, ticks=4), lines, key)


def _courses(
    model: Network, part: str, frames: Playback, followed: tuple[str, int] | None, time: Axis,
    scales: Scales,
) -> Iterator[Chart]:  # fmt: skip
    """A module's most active units, and any that is followed. Those that stay at 0 are left out."""
    values, own = frames.parts[part], [followed[1]] if followed and followed[0] == part else []
    active = [k for k in most_active(values, _MOST_LINES) if values[:, k].any()]
    units = sorted(list(dict.fromkeys(own + active))[:_MOST_LINES])
    if part not in model.modules or not units:
        return
    names, lines = model.modules[part].elements, []
    is_whole = len(names) <= _MOST_LINES  # Each unit can then keep its colour.
    for place, k in enumerate(units):
        hue = PALETTE[k if is_whole else place]
        look: Look = "bold" if k in own else "line"
        lines.append(series(frames.times, values[:, k], hue, look, names[k]))
    yield _chart(
        part if is_whole else f"{part} · {len(units)} of {len(names):,}", lines, time, scales
    )


def _signals(
    model: Network, condition: Condition, seed: int, time: Axis, scales: Scales
) -> Iterator[Chart]:
    if model.signals:
        table = record(model, list(model.signals), condition.name, until=time.high, seed=seed)
        table = table.iloc[frames_among(len(table), _MOST_FRAMES)]
        for name in model.signals:
            yield _chart(name, [series(table["time"], table[name], INK)], time, scales)


def _evidence(
    model: Network, condition: Condition, seed: int, time: Axis, scales: Scales
) -> Iterator[Chart]:
    """Runners share a chart. The trial on show is bold, and the next few are faint."""
    nodes = list(model.accumulators.values())
    groups: dict[str, list[EvidenceNode]]
    groups = {f"Evidence of {n.name}": [n] for n in nodes if not isinstance(n, Runner)}
    groups["Evidence of each runner"] = [node for node in nodes if isinstance(node, Runner)]
    for title, members in ((title, members) for title, members in groups.items() if members):
        watched = {f"{k} {j}": x for k, n in enumerate(members) for j, x in enumerate(_parts(n))}
        table = record(model, watched, condition.name, trials=_PATHS, until=time.high, seed=seed)
        times = table["time"].to_numpy()[: len(table) // _PATHS]
        values = table[list(watched)].to_numpy().reshape(_PATHS, len(times), len(members), -1)
        evidence, outcome, bound, drift = values.transpose(3, 0, 2, 1)  # [trial, node, time]
        evidence = np.where(outcome != 0, outcome * bound, evidence)
        is_over = outcome.any(axis=1)
        steps = np.where(is_over.any(axis=1), is_over.argmax(axis=1) + 1, len(times))
        paths, drifts, all_ = [], [], frames_among(len(times), _POINTS_ON_A_PATH)
        for k, node in enumerate(members):
            hue, name = PALETTE[k % len(PALETTE)], node.name * (len(members) > 1)
            for side in (1,) if isinstance(node, Runner) else (1, -1):
                paths.append(series(times[all_], side * bound[0, k, all_], INK, "thin"))
            for trial in reversed(range(_PATHS)):
                kept = frames_among(steps[trial], _POINTS_ON_A_PATH)
                look: Any = ("faint", "") if trial else ("bold", name)
                paths.append(series(times[kept], evidence[trial, k, kept], hue, *look))
            drifts.append(series(times[all_], drift[0, k, all_], hue, "line", name))
        yield _chart(title, paths, time, scales)
        if not model.modules or not all(math.isclose(min(line.y), max(line.y)) for line in drifts):
            yield _chart(title.replace("Evidence", "Drift", 1), drifts, time, scales)


def _parts(node: EvidenceNode) -> tuple[Value, ...]:
    bound = node.threshold if isinstance(node, Runner) else node.separation / 2
    return node.evidence, node.outcome, bound, node.drift
