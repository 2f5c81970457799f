"""Responses that do not come from the model: fast guesses, lapses and recording faults."""

from dataclasses import dataclass

import numpy as np

from ..engine.compiling import kernel
from ..engine.tape import Floats

MOST_CONTAMINANTS = 0.5


@dataclass(frozen=True)
class Contaminants:
    """A `share` of trials, or None if it is to be estimated, that give any outcome alike.

    Their times are uniform over `span` if that is given. Otherwise their density is
    m / (m + t)², with m the `median` RT. That is nearly flat at first and has so long a tail
    that no RT is a surprise. Unlike a uniform over the data's range, one wild RT cannot move it.
    """

    share: float | None
    median: float
    span: tuple[float, float] | None = None

    def density(self, times: Floats) -> Floats:
        if self.span:
            low, high = self.span
            return ((times >= low) & (times <= high)) / (high - low)
        return self.median / (self.median + times) ** 2

    def survival(self, time: float) -> float:
        if self.span:
            return float(np.clip((self.span[1] - time) / (self.span[1] - self.span[0]), 0, 1))
        return self.median / (self.median + time)

    def mix(self, model: Floats, other: Floats) -> tuple[Floats, Floats]:
        """Each set's likelihood of every trial, and the share that was used or is best for it."""
        shares = (
            best_shares(model, other) if self.share is None else np.full(len(model), self.share)
        )
        return model + shares[:, None] * (other - model), shares


@kernel
def best_shares(model: Floats, other: Floats) -> Floats:
    """The log likelihood is concave in the share, so Newton's method within a bracket finds it."""
    shares, share = np.empty(len(model)), 0.01
    for s in range(len(model)):
        low, high, share = 0.0, MOST_CONTAMINANTS, max(share, 1e-13)
        for _ in range(60):
            slope = curvature = 0.0
            for k in range(len(other)):
                gap = other[k] - model[s, k]
                term = gap / (model[s, k] + share * gap + 1e-100)
                slope, curvature = slope + term, curvature + term * term
            low, high = (share, high) if slope > 0 else (low, share)
            if high < 1e-12 or low == MOST_CONTAMINANTS or slope * slope <= 1e-12 * curvature:
                break
            share += slope / curvature
            if slope > 0 and low < 1e-5:  # From next to 0, Newton's steps would only double it.
                share = max(share, min(1e-4, (low * high) ** 0.5))
            if share <= low:
                share = (low + high) / 2 if low else 1e-13
            elif share >= high:
                share = (low + high) / 2 if high < MOST_CONTAMINANTS else high
        shares[s] = share if share >= 1e-12 else 0.0
    return shares
