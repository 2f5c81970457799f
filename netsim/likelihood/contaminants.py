"""Responses that do not come from the model: fast guesses, lapses and recording faults."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..engine import helper, kernel

MOST_CONTAMINANTS = 0.5

_GUESSES_FADE, _LAPSES_END_WITHIN = (0.3, 0.9), (4, 20)  # In median RTs.
_SLOWEST = 0.995  # A quantile, since the slowest RT of all may be a wild one.
_LATE_LAPSES = 0.06
_USUAL_PARTS = np.array([0.2, 0.8])


@dataclass(frozen=True)
class Contaminants:
    """Trials that give any outcome alike. They are of two kinds, guesses and lapses.

    Guesses are evenly spread at first and fade out before the `median` RT. Lapses are evenly
    spread up to about the `slowest` RTs, and then have so long a tail that no RT is a surprise.
    With one shape for both, lapses would pass for drift variability, or guesses pull down `ter`.

    Attributes:
        share: Of all trials, or of each kind, or None to estimate that of each kind.
        median: The median RT.
        slowest: Where lapses begin to fade.
        span: If given, there is only one kind, which is uniform over these times.
    """

    share: float | Floats | None
    median: float
    slowest: float
    span: tuple[float, float] | None

    @classmethod
    def among(cls, rts: Floats, share: float | None, span: tuple[float, float] | None) -> Self:
        """With their shapes scaled to these RTs."""
        median, slowest = np.quantile(rts, [0.5, _SLOWEST]).tolist()
        least, most = (median * times for times in _LAPSES_END_WITHIN)
        return cls(share, median, min(max(1.1 * slowest, least), most), span)

    def density(self, times: Floats) -> Floats:
        """As [kind, time]."""
        if self.span:
            low, high = self.span
            return np.where((times >= low) & (times <= high), 1 / (high - low), 0)[None]
        scaled, (early, late) = times / self.median, _GUESSES_FADE
        guesses = np.interp(scaled, _GUESSES_FADE, (2 / (early + late), 0))
        fading = np.maximum(times / self.slowest, 1) ** (-1 / _LATE_LAPSES)
        lapses = np.maximum(
            fading * (1 - _LATE_LAPSES) / self.slowest,
            1e-3 / (self.median + times) ** 2 * self.median,
        )
        return np.stack([guesses / self.median, lapses])

    def survival(self, time: float) -> Floats:
        """Each kind's chance of coming after a time, as [kind, 1]."""
        if self.span:
            return np.array([[np.interp(time, self.span, (1, 0))]])
        grid = min(time, 1e6) * np.linspace(0, 1, 2001) ** 2
        return np.maximum(1 - np.trapezoid(self.density(grid), grid), 1e-9)[:, None]

    def mix(self, model: Floats, other: Floats) -> tuple[Floats, Floats]:
        """Each set's likelihood of every trial, and the shares that it used, as [set, kind]."""
        if self.share is None:
            _find_shares(model, other, shares := np.empty((len(model), len(other))))
        else:
            parts = 1 if self.span or np.ndim(self.share) else _USUAL_PARTS
            shares = np.full((len(model), len(other)), self.share * parts)
        return model * (1 - shares.sum(axis=1, keepdims=True)) + shares @ other, shares


@kernel
def _find_shares(model: Floats, other: Floats, shares: Floats) -> None:
    """The log likelihood is concave in the shares, so improving each in turn finds its peak."""
    kinds, trials = other.shape
    rest, own = np.empty(trials), np.full(kinds, 0.005)
    for s in range(len(model)):
        for sweep in range(100):
            moved = 0.0
            for kind in range(kinds):
                room = MOST_CONTAMINANTS
                for k in range(trials):
                    rest[k] = model[s, k]
                for held in range(kinds):
                    if held != kind and own[held]:
                        room -= own[held]
                        for k in range(trials):
                            rest[k] += own[held] * (other[held, k] - model[s, k])
                before = own[kind]
                own[kind] = _best_share(rest, model[s], other[kind], before, room)
                moved += abs(own[kind] - before) * (kind or not sweep)
            if moved < 1e-6:
                break
        for kind in range(kinds):
            shares[s, kind] = own[kind]


@helper
def _best_share(rest: Floats, model: Floats, other: Floats, share: float, most: float) -> float:
    """By Newton's method within a bracket."""
    low, high, share = 0.0, most, max(min(share, most), 1e-13)
    for _ in range(60):
        slope = curvature = 0.0
        for k in range(len(other)):
            gap = other[k] - model[k]
            term = gap / (rest[k] + share * gap + 1e-100)
            slope, curvature = slope + term, curvature + term * term
        low, high = (share, high) if slope > 0 else (low, share)
        if high < 1e-12 or low >= most or slope * slope <= 1e-10 * curvature:
            break
        share += slope / curvature
        if slope > 0 and low < 1e-5:  # From next to 0, Newton's steps would only double it.
            share = max(share, min(1e-4, (low * high) ** 0.5))
        if share <= low:
            share = (low + high) / 2 if low else 1e-13
        elif share >= high:
            share = (low + high) / 2 if high < most else high
    return share if share >= 1e-12 else 0.0
