"""Responses that do not come from the model: fast guesses, lapses and recording faults."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..arrays import Floats
from ..engine import helper, kernel, summing

MOST_CONTAMINANTS = 0.5

# The shapes are our own. They are scaled by quantiles of the RTs, which one wild RT cannot move.
_GUESSES_FADE = 0.3, 0.9  # In median RTs. Later guesses could not be told from the model's trials.
_LAPSES_END_WITHIN = 4, 20  # In median RTs.
_SLOWEST = 0.995  # A quantile, since the slowest RT of all may be a wild one.
_LATE_LAPSES = 0.06  # The share of lapses that come after `slowest`, as a steep power law.
_FAR_LAPSES = 1e-3  # The share in a tail that falls as 1/t², so that no RT is a surprise.
_USUAL_PARTS = np.array([0.2, 0.8])  # How a given share is split into guesses and lapses.


@dataclass(frozen=True)
class Contaminants:
    """Trials that give any outcome alike. They are of two kinds, guesses and lapses.

    Guesses are evenly spread at first and fade out before the `median` RT. Lapses are evenly
    spread up to about the `slowest` RTs, and then have a long tail. With one shape for both,
    lapses would pass for drift variability, or guesses pull down `ter`.

    Attributes:
        share: Of all trials, or of each kind, or None to estimate that of each kind.
        median: The median RT.
        slowest: Where lapses begin to fade.
        span: If given, guesses and lapses are one kind, which is uniform over these times.
        omissions: Whether there is one more kind, which never responds.
    """

    share: float | Floats | None
    median: float
    slowest: float
    span: tuple[float, float] | None
    omissions: bool = False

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
            return self._kinds(np.where((times >= low) & (times <= high), 1 / (high - low), 0))
        guesses = np.interp(times / self.median, _GUESSES_FADE, (2 / sum(_GUESSES_FADE), 0))
        fading = np.maximum(times / self.slowest, 1) ** (-1 / _LATE_LAPSES)
        lapses = np.maximum(
            fading * (1 - _LATE_LAPSES) / self.slowest,
            _FAR_LAPSES * self.median / (self.median + times) ** 2,
        )
        return self._kinds(guesses / self.median, lapses)

    def cdf(self, times: Floats) -> Floats:
        """As [kind, time]."""
        if self.span:
            return self._kinds(np.interp(times, self.span, (0, 1)))
        (early, late), scaled, past = _GUESSES_FADE, times / self.median, times / self.slowest
        fade = np.clip(scaled, early, late) - early
        guesses = 2 * np.minimum(scaled, late) - fade**2 / (late - early)
        later = np.maximum(
            _LATE_LAPSES * np.maximum(past, 1) ** (1 - 1 / _LATE_LAPSES), _FAR_LAPSES / (1 + scaled)
        )
        lapses = np.where(past < 1, past * (1 - _LATE_LAPSES), 1 - later)
        return self._kinds(guesses / (early + late), lapses)

    def _kinds(self, *responding: Floats) -> Floats:
        return np.stack([*responding, *[np.zeros_like(responding[0])] * self.omissions])

    def given_shares(self) -> Floats:
        """Each kind's share, where they are not estimated."""
        share = np.asarray(self.share, float)
        return share if self.span or share.ndim else share * _USUAL_PARTS

    def mix(self, model: Floats, other: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Each set's likelihood of every term, and the shares that it used, as [set, kind].

        `weights` say how many trials each term stands for.
        """
        if self.share is None:
            _find_shares(model, other, weights, shares := np.empty((len(model), len(other))))
        else:
            shares = np.full((len(model), len(other)), self.given_shares())
        return model * (1 - shares.sum(axis=1, keepdims=True)) + shares @ other, shares


@kernel
def _find_shares(model: Floats, other: Floats, weights: Floats, shares: Floats) -> None:
    """Coordinate ascent. The log likelihood is concave in the shares, so it finds the peak.

    Each set starts from the shares of the one before, which in a batch is a near neighbour.
    """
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
                own[kind] = _best_share(rest, model[s], other[kind], weights, before, room)
                moved += abs(own[kind] - before) * (kind or not sweep)
            if moved < 1e-6:
                break
        for kind in range(kinds):
            shares[s, kind] = own[kind]


@helper
def _best_share(
    rest: Floats, model: Floats, other: Floats, weights: Floats, share: float, most: float
) -> float:
    """The share at which the slope is 0, by Newton's method with bisection as its safeguard.

    A share stays above 1e-13 while it is sought, as a trial that only this kind can explain has
    no likelihood at 0. The search ends when one more step would gain under 1e-10.
    """
    low, high, share = 0.0, most, max(min(share, most), 1e-13)
    for _ in range(60):
        slope, curvature = _derivatives(rest, model, other, weights, share)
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


@summing
def _derivatives(
    rest: Floats, model: Floats, other: Floats, weights: Floats, share: float
) -> tuple[float, float]:
    """The log likelihood's slope in the share, and its curvature, which is counted downwards."""
    slope = curvature = 0.0
    for k in range(len(other)):
        gap = other[k] - model[k]
        term = gap / (rest[k] + share * gap + 1e-100)
        slope, curvature = slope + weights[k] * term, curvature + weights[k] * term * term
    return slope, curvature
