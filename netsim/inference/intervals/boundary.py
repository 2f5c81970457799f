"""Lower limits for a spread, such as `eta` or `s_t`, that may be near 0.

A variance cannot err below 0, so near there Wilks's region holds it 97.5% of the time. Feldman &
Cousins (1998) give the limit that holds it 95% of the time, for a normal estimate of something that
cannot be negative. A spread's slot is its variance near 0, so that applies in the unit cube.
"""

import numpy as np
import scipy

from ...arrays import Floats
from ..optimise.descent import ROUGH, descend
from .profile import Z95, Region

_ONE_SIDED = 1.644854  # An estimate within this many standard errors of 0 has 0 in its interval.


def raise_from_zero(region: Region, lows: Floats) -> None:
    """Correct the `lows` of the region's spreads in place."""
    slots = region.objective.design.slots
    for k, slot in enumerate(slots.slots):
        if not slot.is_spread or slot.low or not region.best[k]:
            continue
        if low := slots.to_unit(lows[: len(slots)])[k]:
            errors = Z95 * region.best[k] / max(region.best[k] - low, 1e-12)
        else:
            errors = Z95 * np.sqrt(_rise_at_zero(region, k) / region.rise)
        if _ONE_SIDED < errors < 2 * Z95:
            lows[k] = slots.to_values(region.best * lower_limit(errors) / errors)[k]


def lower_limit(estimate: float) -> float:
    """The least true value that accepts this estimate. Both are in standard errors from 0."""

    def excess_chance(true: float) -> float:
        # The lower estimate with the same likelihood ratio. Below 0, the best value is 0.
        reach = estimate - true
        other = true - reach if reach <= true else (true**2 - reach**2) / (2 * true)
        return float(scipy.special.ndtr(reach) - scipy.special.ndtr(other - true) - 0.95)

    return float(scipy.optimize.brentq(excess_chance, 1e-12, estimate))


def _rise_at_zero(region: Region, k: int) -> float:
    """Of the profile. Where the known points leave it in doubt, the rest is fitted there."""
    nearest = np.lexsort((region.rises, region.units[:, k] > 0))[0]
    if region.units[nearest, k] > 0:
        return region.rise
    rise = region.rises[nearest]
    if rise > region.rise * (_ONE_SIDED / Z95) ** 2:
        held = np.eye(len(region.best))[[k]]
        rise = descend(region.objective, region.units[nearest], ROUGH, held).loss
        rise -= region.centre.loss[0]
    return max(float(rise), 0.0)
