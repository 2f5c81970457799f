"""The outflow at a bound, where it is too small to be told from the Galerkin method's error.

That is mostly the distribution's leading edge. It holds almost no mass, but a likelihood needs its
logarithm, for the fastest trials.
"""

import math

from ...simd.compiling import helper
from ...simd.lanemath import log, maximum, minimum
from ...simd.lanes import LANES, Lanes, copies, load, where
from ..wiener_series import log_passage
from .drive import BOUND_SPEED, NOISE_SD, SEPARATION, Drive, Workspace, read
from .free_path import FreePath
from .galerkin import END

CLEAR = 2.0  # An outflow of this many times its error is used as it is.

_LEAST_FACTOR = 0.1  # Durbin's factor turns negative where the drift has turned away sharply.
# The log outflow is held this far above and below its error's log. The lower limit applies once
# it has been clear, for then the approximation no longer holds and would leave a cliff.
_ABOVE_ERROR, _BELOW_ERROR = 1.0, 5.0


@helper
def approximate(drive: Drive, work: Workspace, path: FreePath, first: Lanes, side: int) -> Lanes:
    """The log outflow by Durbin's (1985) tangent approximation. Side 0 is the upper bound.

    It is the Wiener density under the constant drift that would have come as near to the bound,
    corrected for the speed of approach now. Time is counted in variance, which allows for a
    changing noise. `first` is the separation at time 0.
    """
    sign, centre = 1 - 2 * side, copies(0.0)
    for at in range(0, work.starts.size, LANES):
        centre += load(work.starts, at) * load(work.weights, at)
    distance = (centre if side else 1 - centre) * first
    gained = sign * path.moved - (read(drive, work, SEPARATION, END) - first) / 2
    approach = sign * path.drift - read(drive, work, BOUND_SPEED, END)
    noise = read(drive, work, NOISE_SD, END)
    factor = 1 + (approach * path.variance / (noise * noise) - gained) / distance

    elapsed, drift = path.variance / (first * first), sign * gained * first / path.variance
    steady = log_passage(elapsed, drift, 0.0, work.starts, work.weights, side == 0)
    return steady + log(maximum(factor, _LEAST_FACTOR) * noise * noise / (first * first))


@helper
def blended(outflow: Lanes, error: Lanes, approximation: Lanes, was_clear: Lanes) -> Lanes:
    """The log outflow, passing smoothly to the approximation as it sinks into its error."""
    lowest = where(was_clear, log(error) - _BELOW_ERROR, -math.inf)
    approximation = minimum(maximum(approximation, lowest), log(error) + _ABOVE_ERROR)
    trust = minimum(maximum((outflow / error - 1) / (CLEAR - 1), 0.0), 1.0)
    smoothstep = trust * trust * (3 - 2 * trust)
    return approximation + smoothstep * (log(maximum(outflow, error)) - approximation)
