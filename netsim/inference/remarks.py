"""What a reader of a fit should know, in plain words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from ..arrays import Floats
from ..likelihood.design import Design
from ..likelihood.slots import Slot, Slots
from .intervals.estimates import Estimate, covariance_of
from .maximise import AT_A_BOUND
from .misfit import LEVEL, Misfit
from .problem import Problem

TRADE_OFF, OPEN_INTERVAL = "trade-off", "open interval"

_CLOSE_TIE = 0.95  # A correlation between estimates.
_CUTS = {"below": ("begin", "min_rt=0 (--min-rt 0)"), "above": ("end", "max_rt=inf (--max-rt inf)")}
_MANY_CONTAMINANTS = 0.1
_LARGE_ERROR = 2.0  # In log likelihood, where a comparison of models could turn on it.


class Remark(NamedTuple):
    """A note on a fit.

    Attributes:
        kind: What it is about, for code to tell notes apart by.
        text: What it says.
        summary: The same without one subject's own figures, to count subjects by.
    """

    kind: str
    text: str
    summary: str


def _remark(kind: str, text: str, figures: str = "") -> Remark:
    """The `figures` go in brackets, at the {} in the text."""
    before, _, after = text.rpartition("{}") if figures else (text, "", "")
    return Remark(kind, before + f" ({figures})" * bool(figures) + after, before + after)


def on_bounds(design: Design, unit: Floats, is_widened: bool = True) -> Iterator[Remark]:
    slots = design.slots
    for slot, place in zip(slots.slots, unit, strict=True):
        if not AT_A_BOUND < place < 1 - AT_A_BOUND:
            side, end, may_widen = (
                ("lower", slot.low, slot.floor < slot.low)
                if place < 0.5
                else ("upper", slot.high, slot.ceiling > slot.high)
            )
            advice = " A wider range fits little better."
            advice = advice if may_widen and is_widened else " Widen its bounds, or fix it."
            is_zero = _starts_at_zero(slot) if side == "lower" else not end
            if is_zero or end in design.model.declared[slot.param].valid:
                advice = ""  # Nothing of use lies beyond it.
            yield _remark("bound", f"{slot.name} is at its {side} bound, {end:g}.{advice}")


def on_intervals(slots: Slots, estimates: dict[str, Estimate]) -> Iterator[Remark]:
    """Intervals that end only because the range that was searched does."""
    ends = slots.to_unit(np.array([estimates[name][2:] for name in slots.names]).reshape(-1, 2).T)
    is_open = {
        "lower": (ends[0] < AT_A_BOUND) & ~np.array([*map(_starts_at_zero, slots.slots)], bool),
        "upper": ends[1] > 1 - AT_A_BOUND,
    }
    for side, which in is_open.items():
        if names := [name for name, is_so in zip(slots.names, which, strict=True) if is_so]:
            yield _remark(
                OPEN_INTERVAL,
                f"The data put no {side} limit on {_listed(names)} within the range searched.",
            )


def _starts_at_zero(slot: Slot) -> bool:
    """A network's spread of non-decision time starts at a few ms, which stand for none."""
    return not slot.low or (slot.is_spread and slot.low < 0.01 * slot.high)


def on_trade_offs(slots: Slots, information: Floats) -> Iterator[Remark]:
    covariance = covariance_of(information)
    errors = np.sqrt(np.abs(np.diag(covariance)))
    ties = np.triu(covariance / errors / errors[:, None], 1)
    if not (is_close := np.abs(ties) > _CLOSE_TIE).any():
        return
    count, group_of = scipy.sparse.csgraph.connected_components(is_close, directed=False)
    for members in (np.flatnonzero(group_of == group) for group in range(count)):
        if len(members) > 1:
            yield _remark(
                TRADE_OFF,
                f"{_listed([slots.names[k] for k in members])} trade off{{}}: the data pin down a "
                "combination better than any one.",
                f"r = {max(ties[np.ix_(members, members)].flat, key=abs):.2f}",
            )


def on_trials(problem: Problem) -> Iterator[Remark]:
    """How trimmed and unanswered trials were counted."""
    trials = problem.trials
    if missing := (~trials.answered).sum():
        at = _span(trials.deadlines[~trials.answered])
        yield _remark(
            "censored", "Trials with no response{} are censored.", f"{missing:,}, at {at}"
        )
    if dropped := (~problem.kept).sum():
        yield _remark("left out", "Trials beyond the limits on RT{} were left out.", f"{dropped:,}")
    yield from on_cuts(problem)


def on_cuts(problem: Problem) -> Iterator[Remark]:
    """On each limit that the fit found by itself, and on those that it was told of."""
    lows, highs = np.array(list(problem.truncation().values())).reshape(-1, 2).T
    sides = {"below": lows[lows > 0], "above": highs[np.isfinite(highs)]}
    ends = {side: f"{side} {_span(times)}" for side, times in sides.items() if len(times)}
    for side in problem.found_cuts:
        verb, option = _CUTS[side]
        yield _remark(
            "truncated",
            f"The RTs {verb} abruptly, as if they had been cut beforehand, so they are fitted as "
            f"truncated{{}}. If none was cut, give {option}.",
            ends.pop(side),
        )
    if told := ", ".join(ends.values()):
        yield _remark("truncated", "The trimmed RTs are fitted as truncated{}.", told)


def on_fit(problem: Problem, shares: Floats, error: float, misfit: Misfit) -> Iterator[Remark]:
    if misfit.p < LEVEL:
        yield _remark(
            "misfit", "The model does not fit: it misses the data by more than chance{}.",
            f"p = {misfit.p:.2g}",
        )  # fmt: skip
    if problem.contaminants.omissions:
        yield _remark(
            "omissions",
            "More trials lack a response than the model explains. The rest{} are contaminants.",
            f"{shares[-1]:.1%} of all trials",
        )
    if shares.sum() > _MANY_CONTAMINANTS and problem.contaminants.share is None:
        yield _remark(
            "contaminants", "Many trials{} are put down to contaminants: check the data and fit.",
            f"{shares.sum():.0%}",
        )  # fmt: skip
    if error > _LARGE_ERROR:
        yield _remark(
            "error", "The Monte Carlo error{} is large: use more simulations.", f"{error:.1f}"
        )


def _listed(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]


def _span(times: Floats) -> str:
    return " to ".join(dict.fromkeys(f"{time:.4g}" for time in (times.min(), times.max()))) + " s"
