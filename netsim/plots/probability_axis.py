"""An axis of response probability on which conditions near 0 and 1 can be told apart."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

from ..arrays import Floats

LABEL = "Response probability"
FLAWLESS = 0.999
"""No axis could part conditions that are all this accurate."""

_CROWDED = 0.15  # If the median point is this near to an end, a linear axis piles them up.
_SOFTENING = 0.005  # Added to both chances in the logit, so that 0 and 1 have a place.
_MARGIN, _NARROWEST_SIDE = 0.45, 1.6  # Logits
_BREAK = 0.3  # What an empty middle shrinks to, as a share of one side
_TICKS = 0.5, 0, 0.1, 0.01, 0.05, 0.02, 0.2, 0.3, 0.005  # With their complements, if there is room
_LEAST_TICK_GAP = 0.3  # Inches


def scale_probabilities(panels: Sequence[Axes]) -> None:
    """Give quantile probability plots one x axis, which suits the points that they hold.

    It is linear unless those crowd the ends. It is then in logits, and an empty middle is cut out.
    """
    points = [np.asarray(line.get_xdata(), float) for ax in panels for line in ax.lines]
    chances = np.unique(np.concatenate([[], *points]))
    for ax in panels:
        if not len(chances) or np.median(np.minimum(chances, 1 - chances)) >= _CROWDED:
            ax.set(xscale="linear", xlim=(-0.04, 1.04), xlabel=LABEL)
            _mark_break(ax, False)
        elif chances.min() >= FLAWLESS:
            ax.set(xscale="linear", xlim=(0.5, 1.5), xticks=[1], xlabel=LABEL)
        else:
            _stretch(ax, np.abs(_logit(chances)))


def _stretch(ax: Axes, logits: Floats) -> None:
    outer = logits.max() + _MARGIN
    inner = min(logits.min() - _MARGIN, outer - _NARROWEST_SIDE)
    squeezed = min(inner, _BREAK * (outer - inner) / 2)
    inner, squeezed = (inner, squeezed) if inner > max(squeezed, 0) else (0, 0)
    # Knots of a broken line, from logits to places on the axis. The last lie beyond any logit.
    knots, places = ([-x - 100, -x, x, x + 100] for x in (inner, squeezed))

    def forward(chances: Floats) -> Floats:
        return np.asarray(np.interp(_logit(chances), knots, places))

    ax.set_xscale("function", functions=(forward, lambda x: _chance(np.interp(x, places, knots))))
    ax.set(xlim=_chance(np.array([-outer, outer])), xlabel=f"{LABEL} (logit scale)")
    inches = ax.bbox.width / ax.figure.dpi / (2 * (outer - inner + squeezed))
    kept: list[float] = []
    for tick in _TICKS:
        spots = forward(np.unique([*kept, tick, 1 - tick])) * inches
        is_clear = (np.diff(spots) >= _LEAST_TICK_GAP).all()
        if is_clear and inner <= abs(_logit(np.array(tick))) <= outer:
            kept.append(tick)
    ticks = sorted({*kept, *(1 - tick for tick in kept)})
    ax.set_xticks(ticks, [f"{tick:g}".replace("0.", ".") for tick in ticks])
    ax.xaxis.set_minor_locator(NullLocator())
    _mark_break(ax, inner > 0)


def _mark_break(ax: Axes, is_broken: bool) -> None:
    for old in [text for text in ax.texts if text.get_gid() == "break"]:
        old.remove()
    if is_broken:
        paper = {"facecolor": ax.get_facecolor(), "edgecolor": "none", "pad": 0}
        ax.text(
            0.5, 0, "//", transform=ax.transAxes, ha="center", va="center", bbox=paper, gid="break"
        )


def _logit(chances: Floats) -> Floats:
    softened = np.clip((chances + _SOFTENING) / (1 + 2 * _SOFTENING), 1e-9, 1 - 1e-9)
    return np.asarray(np.log(softened / (1 - softened)))


def _chance(logits: Floats) -> Floats:
    return np.asarray((1 + 2 * _SOFTENING) / (1 + np.exp(-logits)) - _SOFTENING)
