"""Figures of what `ns.record` returns."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..arrays import Floats
from ..errors import DataError, unknown
from ..results.checks import checked_count
from .boxes import shortened
from .key import condition_colours, legend
from .style import DASHES, activation_scale, axes, level_name, literal

_LABELS = ["condition", "trial", "time"]
_MOST_LINES, _MOST_SHOWN_WHOLE, _USUAL_PICK = 42, 12, 7
_MOST_ROWS, _ROW_HEIGHT, _MARGINS = 60, 0.135, 1.2  # Inches
_NAMED_SHARE = 0.6  # Of a crowded heat map's height, what its most active rows take
_LONGEST_NAME = 40


def time_courses(
    recording: pd.DataFrame,
    *,
    by: str | Sequence[str] = "condition",
    most: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A line for each recorded thing and condition, averaged over trials.

    With several of both, a colour is a thing and a line style is a condition. Of more than 12
    things, only the 7 most active are named, taken from each module in turn. In one condition the
    rest are grey, and in several they are left out.

    Args:
        recording: What `ns.record` returns. If it is locked to the response, a line covers the
            times that at least half of its trials reach.
        by: Other columns to split lines by, such as "correct" in a recording with `locked_to`.
        most: How many things to name.
        ax: The axes to draw on. By default, new ones.
    """
    means = _means(recording, [by] if isinstance(by, str) else list(by))
    everything, room = next(iter(means.values())).columns, max(_MOST_LINES // len(means), 1)
    if most is None:
        most = min(len(everything) if len(everything) <= _MOST_SHOWN_WHOLE else _USUAL_PICK, room)
    recorded = everything[_leaders(pd.concat(means.values()), checked_count("most", most))]
    if (lines := len(means) * len(recorded)) > _MOST_LINES:
        raise DataError(f"{lines} lines are too many to read. Record fewer, or use heat_map.")
    ax = axes(ax, (5.5 if len(recorded) <= 5 else 7, 3.8))
    if len(recorded) < len(everything):
        ax.set_title(f"The {len(recorded)} most active of {len(everything):,}", loc="left", size=9)
        if len(means) == 1:
            _draw_faintly(ax, next(iter(means.values())).drop(columns=recorded))
        means = {name: table[recorded] for name, table in means.items()}
    if len(recorded) > 1 and 1 < len(means) <= len(DASHES):
        _style_by_condition(ax, means, list(recorded))
    else:
        _colour_each_line(ax, means, list(recorded))
    ylabel = literal(recorded[0]) if len(recorded) == 1 else "Activation"
    ax.set(xlabel=_time_label(recording), ylabel=ylabel)
    if _is_response_locked(recording):
        ax.axvline(0, color="0.7", linewidth=0.6, zorder=0)
    return ax


def heat_map(recording: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """A row for each element of one condition's recording, averaged over trials.

    If there is no room to name them all, the most active of each module are named and drawn at
    full height, and the rest are squeezed between them.
    """
    means = _means(recording, ["condition"])
    if len(means) > 1:
        raise DataError(f"A heat map shows one condition. Record one of: {', '.join(means)}.")
    (table,) = means.values()
    names, values = [str(name) for name in table], table.to_numpy().T
    room = _MOST_ROWS if ax is None else int(ax.bbox.height / ax.figure.dpi / _ROW_HEIGHT)
    ax = axes(ax, (7, _MARGINS + _ROW_HEIGHT * np.clip(len(names), 10, _MOST_ROWS)))
    named, heights = list(range(len(names))), np.ones(len(names))
    if len(names) > max(room, 2):
        named = _leaders(table, max(round(_NAMED_SHARE * room), 1))
        heights[:] = (room - len(named)) / (len(names) - len(named))
        heights[named] = 1
    edges, times = np.append(0, heights.cumsum()) - 0.5, table.index.to_numpy()
    half = np.diff(times).min(initial=np.ptp(times) or 1) / 2
    colours = activation_scale(np.abs(values).max() or 1, values.min() < 0)
    moments = np.append(times - half, times[-1] + half)
    mesh = ax.pcolormesh(moments, edges, values, rasterized=True, **colours)
    modules = [name.partition(":")[0] for name in names]
    for k in (k for k in range(1, len(names)) if modules[k] != modules[k - 1]):
        ax.axhline(edges[k], color="0.4", linewidth=0.5)
    labels = [literal(shortened(names[k], _LONGEST_NAME)) for k in named]
    ax.set_yticks(edges[named] + 0.5, labels, fontsize=7.5)
    ax.set(xlabel=_time_label(recording), ylim=(edges[-1], edges[0]))
    ax.figure.colorbar(mesh, ax=ax, label="Activation", aspect=35)
    return ax


def most_active(values: Floats, count: int) -> list[int]:
    """The columns of [time, unit] that peak highest, and among equals are highest on average."""
    values = np.nan_to_num(values)
    return [int(k) for k in np.lexsort((-values.mean(axis=0), -values.max(axis=0)))[:count]]


def _leaders(table: pd.DataFrame, count: int) -> list[int]:
    """The most active columns, from each module in turn, or inputs would take every place."""
    turns, taken, stirs = {}, Counter[str](), table.to_numpy().any(axis=0)
    for k in most_active(table.to_numpy(), table.shape[1]):
        module = str(table.columns[k]).partition(":")[0]
        turns[k] = taken[module] if stirs[k] else np.inf
        taken[module] += 1
    return sorted(sorted(turns, key=turns.__getitem__)[:count])


def _draw_faintly(ax: Axes, table: pd.DataFrame) -> None:
    courses = [np.column_stack([table.index, course]) for course in table.to_numpy().T]
    ax.add_collection(
        LineCollection(courses, color="0.85", linewidth=0.5, rasterized=True, zorder=1)
    )


def _style_by_condition(ax: Axes, means: dict[str, pd.DataFrame], recorded: list[str]) -> None:
    hues, dashes = condition_colours(recorded), dict(zip(means, DASHES, strict=False))
    for condition, table in means.items():
        for place, name in enumerate(recorded):
            # A line that another will cover is wider, which lets the tie show.
            covered = any(table[name].equals(table[later]) for later in recorded[place + 1 :])
            width = 3 if covered else 1.5
            ax.plot(table[name], color=hues[name], linestyle=dashes[condition], linewidth=width)
    legend(ax, hues, [(condition, {"linestyle": each}) for condition, each in dashes.items()])


def _colour_each_line(ax: Axes, means: dict[str, pd.DataFrame], recorded: list[str]) -> None:
    label = "{0}" if len(means) == 1 else "{1}" if len(recorded) == 1 else "{0}, {1}"
    lines = {
        label.format(name, condition): course
        for condition, table in means.items()
        for name, course in table.items()
    }
    hues = condition_colours(list(lines))
    drawn: list[pd.Series] = []
    for name, course in lines.items():
        twins = sum(course.equals(other) for other in drawn)  # Dashes let a tie show.
        ax.plot(course, color=hues[name], linestyle=DASHES[twins % len(DASHES)])
        drawn.append(course)
    legend(ax, hues)


def _means(recording: pd.DataFrame, by: list[str]) -> dict[str, pd.DataFrame]:
    if not set(_LABELS) < set(getattr(recording, "columns", ())) or recording.empty:
        raise DataError("Expected the time courses that ns.record(model) returns.")
    for name in (name for name in by if name not in recording):
        raise unknown("column", name, recording.columns)
    labels = [
        *_LABELS[:2],
        *by,
        *(x for k in ("labels", "outcomes") for x in recording.attrs.get(k, ())),
    ]
    means = {}
    for levels, part in recording.dropna(subset="time").groupby(by, sort=False, observed=True):
        moments = part.drop(columns=labels, errors="ignore").groupby("time")
        is_usual = moments.size() >= moments.size().max() / 2 * _is_response_locked(recording)
        means[", ".join(map(level_name, by, levels))] = moments.mean()[is_usual]
    if not means:
        raise DataError("No recorded trial has a response.")
    return means


def _is_response_locked(recording: pd.DataFrame) -> bool:
    return bool(recording.attrs.get("locked_to") == "response")


def _time_label(recording: pd.DataFrame) -> str:
    time = "Time from the response" if _is_response_locked(recording) else "Time"
    return literal(f"{time} ({recording.attrs.get('unit', 's')})")
