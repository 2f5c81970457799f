"""Distributions whose mass lies at evenly spaced times."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Integers
from ..simd.lanes import LANES

_SLACK = 1e-7  # In steps. A time on the lattice counts as reached despite rounding.


class Lattice(NamedTuple):
    masses: Floats  # [curve, step]
    origins: Floats
    spacings: Floats

    @classmethod
    def of_rows(cls, masses: Floats, origins: Floats, spacings: Floats) -> Lattice:
        """From masses as [row, channel, step], with an origin and a spacing for each row."""
        rows, channels, _ = masses.shape
        steps = 1 + np.flatnonzero(masses.any(axis=(0, 1))).max(initial=0)
        flat = masses[..., :steps].reshape(rows * channels, steps)
        return cls(flat, origins.repeat(channels), spacings.repeat(channels))

    def times(self, curve: int) -> Floats:
        return np.asarray(
            self.origins[curve] + self.spacings[curve] * np.arange(self.masses.shape[1])
        )

    def as_points(self, curve: int) -> tuple[Floats, Floats, Floats]:
        """The masses in the form that smoothing takes, timed from the origin."""
        masses = np.zeros(-(-self.masses.shape[1] // LANES) * LANES)
        masses[: self.masses.shape[1]] = self.masses[curve]
        return self.spacings[curve] * np.arange(len(masses)), masses, np.zeros(2)

    def evaluate(
        self, ids: Integers, timing: Floats, starts: Integers, times: Floats, cumulative: bool
    ) -> Floats:
        """As `curves.evaluate`. A density needs a width."""
        values = np.zeros((len(ids), len(times)))
        for (s, g), curve in np.ndenumerate(ids):
            if curve < 0:
                continue
            part, (delay, width, _) = slice(starts[g], starts[g + 1]), timing[s, g]
            points, masses = self.times(int(curve)) + delay, self.masses[curve]
            now = np.minimum(times[part], points[-1] + width + 1) + _SLACK * self.spacings[curve]
            below = np.concatenate([[0], masses.cumsum()])
            begun, ended = (np.searchsorted(points + side * width / 2, now) for side in (-1, 1))
            within = below[begun] - below[ended]
            if not cumulative:
                values[s, part] = within / width
            elif width:
                moments = np.concatenate([[0], (masses * points).cumsum()])
                ramp = within * (now + width / 2) - (moments[begun] - moments[ended])
                values[s, part] = below[ended] + ramp / width
            else:
                values[s, part] = below[ended]
        return values
