"""The scales on which people's parameters are taken to be normal."""

import math
from typing import Literal, NamedTuple, Self, TypeAlias

import numpy as np
import scipy

from ...arrays import Floats
from ...errors import ModelError
from ...likelihood.slots import Slot

ScaleName: TypeAlias = Literal["linear", "log", "probit"]

_LONGEST_SECONDS = 9.99  # The ceiling of every time, which only guards against milliseconds.
_LOG_RATIO = 10.0  # As in a search, a positive range that spans this factor goes through its log.
_SPAN_FROM_ZERO = 30.0  # On a log scale, a range that starts at 0 is taken to span this factor.
_LARGEST_EXPONENT = 50.0  # Keeps a wild proposal finite.


class Scale(NamedTuple):
    """An increasing map from the whole line to the values between `floor` and `ceiling`."""

    name: ScaleName
    floor: float
    ceiling: float

    @classmethod
    def of(cls, slot: Slot, name: ScaleName | None = None) -> Self:
        """Linear if a fit could go any distance either way, log if one way, and probit if neither.

        A range on one side of 0 keeps to that side, as it does in a fit.
        """
        floor = max(slot.floor, 0.0) if slot.low >= 0 else slot.floor
        ceiling = min(slot.ceiling, 0.0) if slot.high <= 0 else slot.ceiling
        floor = -math.inf if floor == -_LONGEST_SECONDS else floor
        ceiling = math.inf if ceiling == _LONGEST_SECONDS else ceiling
        ends = math.isfinite(floor) + math.isfinite(ceiling)
        names: list[ScaleName] = ["linear", "log", "probit"]
        name = name or names[ends]
        if names.index(name) > ends:
            needs = "a limit on one side" if name == "log" else "limits on both sides"
            raise ModelError(
                f"A {name} scale needs {needs}, which {slot.param} lacks. Give it bounds=."
            )
        if name == "linear":
            return cls(name, -math.inf, math.inf)
        return cls(name, floor, math.inf if name == "log" and ends == 2 else ceiling)

    @property
    def _is_wide(self) -> bool:
        return self.floor > 0 and self.ceiling >= _LOG_RATIO * self.floor

    def to_values(self, latent: Floats) -> Floats:
        if self.name == "linear":
            return latent
        if self.name == "probit":
            share = scipy.special.ndtr(latent)
            if self._is_wide:
                return np.asarray(self.floor * (self.ceiling / self.floor) ** share)
            return np.asarray(self.floor + (self.ceiling - self.floor) * share)
        if math.isfinite(self.floor):
            return self.floor + np.exp(np.minimum(latent, _LARGEST_EXPONENT))
        return self.ceiling - np.exp(np.minimum(-latent, _LARGEST_EXPONENT))

    def to_latent(self, value: float) -> float:
        """For a value strictly between the ends."""
        if self.name == "linear":
            return value
        if self.name == "probit":
            if self._is_wide:
                share = math.log(value / self.floor) / math.log(self.ceiling / self.floor)
            else:
                share = (value - self.floor) / (self.ceiling - self.floor)
            return float(scipy.special.ndtri(share))
        if math.isfinite(self.floor):
            return math.log(value - self.floor)
        return -math.log(self.ceiling - value)

    def covering(self, low: float, high: float) -> tuple[float, float]:
        """The mean and SD of a normal that has 95% of its mass in this range.

        On a probit scale it is the normal that covers the scale's own range evenly.
        """
        if self.name == "probit":
            return 0.0, 1.0
        if low <= self.floor:
            low = self.floor + (high - self.floor) / _SPAN_FROM_ZERO
        if high >= self.ceiling:
            high = self.ceiling - (self.ceiling - low) / _SPAN_FROM_ZERO
        first, last = self.to_latent(low), self.to_latent(high)
        return (first + last) / 2, (last - first) / 4


def to_values(scales: list[Scale], latent: Floats) -> Floats:
    """Each parameter in its own units. The last axis runs over `scales`."""
    values = np.empty(latent.shape)
    for k, scale in enumerate(scales):
        values[..., k] = scale.to_values(latent[..., k])
    return values
