"""The outflow at a bound, where it is too small to be told from the Galerkin method's error.

That is mostly the distribution's leading edge. It holds almost no mass, but a likelihood needs its
logarithm, for the fastest trials.
"""

import math

from ...simd.compiling import helper, inlined
from ...simd.lanemath import log, maximum, minimum
from ...simd.lanes import LANES, Lanes, any_lane, load, store, where
from ..wiener_series import log_passage
from .drive import BOUND_SPEED, NOISE_SD, SEPARATION, Drive, Workspace, read
from .free_path import FreePath
from .galerkin import END

_CLEAR = 2.0  # An outflow of this many times its error is used as it is.

_LEAST_FACTOR = 0.1  # Durbin's factor turns negative where the drift has turned away sharply.
# The log outflow is held this far above and below its error's log. The lower limit applies once
# it has been clear, for then the approximation no longer holds and would leave a cliff.
_ABOVE_ERROR, _BELOW_ERROR = 1.0, 5.0


@inlined
def log_outflow(
    outflow: Lanes, error: Lanes, was_clear: Lanes, drive: Drive, work: Workspace, path: FreePath,
    first: Lanes, side: int,
) -> tuple[Lanes, Lanes]:  # fmt: skip
    """The log of the outflow at one bound, and whether it has yet stood clear of its error."""
    if not any_lane(outflow < _CLEAR * error):
        return log(outflow), outflow >= _CLEAR * error
    approximation = _approximate(drive, work, path, first, side)
    is_clear = outflow >= _CLEAR * error
    logged = where(is_clear, log(outflow), _blended(outflow, error, approximation, was_clear))
    return logged, was_clear | is_clear


@helper
def _approximate(drive: Drive, work: Workspace, path: FreePath, first: Lanes, side: int) -> Lanes:
    """The log outflow by Durbin's (1985) tangent approximation. Side 0 is the upper bound.

    It is the Wiener density under the constant drift that would have come as near to the bound,
    corrected for the speed of approach now. Time is counted in variance, which allows for a
    changing noise. `first` is the separation at time 0.
    """
    sign, noise = 1 - 2 * side, read(drive, work, NOISE_SD, END)
    gained = sign * path.moved - (read(drive, work, SEPARATION, END) - first) / 2
    approach = sign * path.drift - read(drive, work, BOUND_SPEED, END)
    excess = (approach * path.variance / (noise * noise) - gained) / first
    for at in range(0, work.starts.size, LANES):
        distance = load(work.starts, at) if side else 1 - load(work.starts, at)
        factor = maximum(1 + excess / distance, _LEAST_FACTOR)
        store(work.corrected_weights, at, factor * load(work.weights, at))

    elapsed, drift = path.variance / (first * first), sign * gained * first / path.variance
    density = log_passage(elapsed, drift, 0.0, work.starts, work.corrected_weights, side == 0)
    return density + 2 * log(noise / first)


@inlined
def _blended(outflow: Lanes, error: Lanes, approximation: Lanes, was_clear: Lanes) -> Lanes:
    """The log outflow, passing smoothly to the approximation as it sinks into its error."""
    lowest = where(was_clear, log(error) - _BELOW_ERROR, -math.inf)
    approximation = minimum(maximum(approximation, lowest), log(error) + _ABOVE_ERROR)
    trust = minimum(maximum((outflow / error - 1) / (_CLEAR - 1), 0.0), 1.0)
    smoothstep = trust * trust * (3 - 2 * trust)
    return approximation + smoothstep * (log(maximum(outflow, error)) - approximation)
