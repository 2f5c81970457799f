"""Histogram bins for times that may come in steps: a network's lattice, or a screen's frames."""

from typing import Any

import numpy as np

_FINE_BINS = 4096
_PADDING = 32


def bin_edges(span: tuple[float, float], bins: int, times: Any) -> Any:
    """About `bins` bins over `span`, each a whole number of steps, lest they show a comb."""
    low, high = span
    width, times = (high - low) / bins, times[(times >= low) & (times <= high)]
    spacing, tooth = _exact_steps(times, width) or _jittered_steps(times, span) or (width, low)
    width, origin = spacing * max(round(width / spacing), 1), tooth - spacing / 2
    return origin + width * np.arange((low - origin) // width, (high - origin) // width + 2)


def _exact_steps(times: Any, width: float) -> tuple[float, float] | None:
    """The spacing and one of the times, if no two are much closer than a bin is wide."""
    distinct = np.unique(np.round(times, 9))
    gaps = np.diff(distinct)
    return (gaps.min(), distinct[0]) if len(gaps) and gaps.min() > width / 4 else None


def _jittered_steps(times: Any, span: tuple[float, float]) -> tuple[float, float] | None:
    """The longest period at which the times bunch, and where one bunch lies."""
    counts, edges = np.histogram(times, _FINE_BINS, span)
    spectrum = np.fft.rfft(counts, _FINE_BINS * _PADDING)
    strength = np.abs(spectrum)
    strength[: 15 * _PADDING] = 0  # Fewer cycles than these are the distribution's own shape.
    strong = np.flatnonzero(strength > max(0.5 * len(times), 4 * len(times) ** 0.5))
    if not len(strong):
        return None
    peak = strong[0] + strength[strong[0] :][: 4 * _PADDING].argmax()
    period = (span[1] - span[0]) * _PADDING / peak
    return period, edges[:2].mean() - period * np.angle(spectrum[peak]) / (2 * np.pi)
