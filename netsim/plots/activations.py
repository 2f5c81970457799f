"""Figures of what `ns.record` returns."""

import itertools
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..arrays import Floats
from ..errors import DataError, unknown
from .key import condition_colours, legend
from .style import DASHES, axes, level_name, literal

_LABELS = ["condition", "trial", "time"]
_MOST_LINES, _MOST_ROWS_NAMED = 42, 60


def time_courses(
    recording: pd.DataFrame, *, by: str | Sequence[str] = "condition", ax: Axes | None = None
) -> Axes:
    """A line for each recorded thing and condition, averaged over trials.

    With several of both, a colour is a thing and a line style is a condition. For a recording with
    `locked_to`, lines may be split `by` other columns, such as "correct". If it is locked to the
    response, a line covers the times that at least half of its trials reach.
    """
    means = _means(recording, [by] if isinstance(by, str) else list(by))
    recorded = next(iter(means.values())).columns
    if (lines := len(means) * len(recorded)) > _MOST_LINES:
        raise DataError(f"{lines} lines are too many to read. Record fewer, or use heat_map.")
    ax = axes(ax)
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
    """A row for each element of one condition's recording, averaged over trials."""
    means = _means(recording, ["condition"])
    if len(means) > 1:
        raise DataError(f"A heat map shows one condition. Record one of: {', '.join(means)}.")
    (table,) = means.values()
    names, values = [str(name) for name in table], table.to_numpy().T
    ax = axes(ax, (7, 1.2 + 0.135 * np.clip(len(names), 10, _MOST_ROWS_NAMED)))
    reach, is_signed = np.abs(values).max() or 1, values.min() < 0
    mesh = ax.pcolormesh(
        table.index,
        np.arange(len(names)),
        values,
        shading="nearest",
        cmap="RdBu_r" if is_signed else "Blues",
        vmin=-reach if is_signed else 0,
        vmax=reach,
        rasterized=True,
    )
    middles, first = {}, 0
    for module, members in itertools.groupby(name.partition(":")[0] for name in names):
        size = len(list(members))
        ax.axhline(first - 0.5, color="0.4", linewidth=0.5)
        middles[first + (size - 1) / 2], first = module, first + size
    ticks = dict(enumerate(names)) if len(names) <= _MOST_ROWS_NAMED else middles
    ax.set_yticks(list(ticks), [literal(name) for name in ticks.values()], fontsize=7.5)
    ax.set(xlabel=_time_label(recording), ylim=(len(names) - 0.5, -0.5))
    ax.figure.colorbar(mesh, ax=ax, label="Activation", aspect=35)
    return ax


def most_active(values: Floats, count: int) -> list[int]:
    """The columns of [time, unit] that peak highest, and among equals are highest on average."""
    values = np.nan_to_num(values)
    return np.lexsort((-values.mean(axis=0), -values.max(axis=0)))[:count].tolist()  # type: ignore[no-any-return]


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
    labels = [*_LABELS[:2], *by, *recording.attrs.get("outcomes", ())]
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
