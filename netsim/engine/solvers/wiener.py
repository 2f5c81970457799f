"""The solver for an accumulator whose drift, bounds and noise are constant within a trial."""

import math
from typing import Self

import numpy as np

from ...arrays import Floats, Integers
from ...model import DRAW, Condition, Structure, as_expr, find, is_affine, sqrt
from ..distributions.tabulation import Samples, end_early
from ..simd.compiling import helper, kernel
from ..simd.lanes import LANES, copies, load, store
from ..stepping.clock import affine_parts, is_draw
from ..tape.formulas import Formulas
from .faults import CLOSED, NOT_FINITE, OUT_OF_KNOTS
from .passage import Batch, PassageSolver, Process, sample_with_room
from .quadrature import Members, Quadrature
from .wiener_series import log_passage

# Where the knots go, with the separation and the noise at 1.
_FIRST_KNOT_SDS = 9.0  # The first is when the nearer bound is this many SDs away,
_FIRST_KNOT_TRAVEL = 0.25  # or the drift has covered this share of the way to it.
_LAST_KNOT = 6.0  # By then less than 1e-12 of the mass is left.
_KNOT_GROWTH = 0.22  # From one knot to the next, as a share of the time. It gives about 1e-7.
_PEAK_SPACING = 2.5  # A fast drift makes a narrow peak. There, knots are this many SDs apart,
_PEAK_END = 10.0  # until the mean has passed the far bound by this many.
_LEAST_GROWTH = 1e-3
_SHRINKAGE_PER_LEVEL = 1.35  # A quintic then errs a sixth as much.


class WienerSolver(PassageSolver):
    """Evaluates the density's series at knots. A normal draw in the drift has a closed form."""

    method, is_closed_form = "Wiener series", True
    tolerance = 1e-6
    first_level = 1  # A level below 0 would seldom be within so small a tolerance.

    def __init__(self, structure: Structure, process: Process) -> None:
        drift, separation, noise, start = process
        eta, draws, elsewhere = as_expr(0), find("draw", drift), set(find("draw", *process[1:]))
        if is_affine(drift, is_draw) and all(
            d.data == "normal" and d not in elsewhere for d in draws
        ):
            drift, spreads = affine_parts(drift, draws)
            eta = as_expr(sqrt(sum(spread * spread for spread in spreads)))
        self.quadrature = Quadrature(structure.inputs, drift, separation, noise, start)
        constants = [drift, separation, noise, eta]
        self._constants = Formulas(structure.inputs, constants, self.quadrature.outer)

    @classmethod
    def _plan_process(
        cls, structure: Structure, condition: Condition, process: Process
    ) -> Self | None:
        return None if any(part.depends & ~DRAW for part in process) else cls(structure, process)

    def _sample(
        self, batch: Batch, levels: tuple[float, ...], members: Members
    ) -> tuple[Samples, Integers]:
        def sample(some: Members, out: Samples, faults: Integers) -> None:
            _sample_series(self._constants(some.inputs), some, out, faults)

        return sample_with_room(sample, members)


@kernel
def _sample_series(constants: Floats, members: Members, out: Samples, faults: Integers) -> None:
    count, nodes = members.starts.shape
    starts, weights = np.empty((nodes, LANES)), np.empty((nodes, LANES))
    for row in range(count):
        separation, variance, nearest = constants[row, 1], constants[row, 2] ** 2, 1.0
        unit, per_drift = separation**2 / variance, separation / variance
        drift, eta = constants[row, 0] * per_drift, constants[row, 3] * per_drift
        for node in range(nodes):
            nearest = min(nearest, members.starts[row, node], 1 - members.starts[row, node])
            store(starts, node * LANES, members.starts[row, node])
            store(weights, node * LANES, members.start_weights[row, node])
        out.counts[row], out.totals[row], speed = 0, 1.0, abs(drift) + 2 * eta
        if not (separation > 0 and 0 < unit < math.inf):
            faults[row] = CLOSED
        elif not math.isfinite(speed + members.starts[row, 0]):
            faults[row] = NOT_FINITE
        else:
            out.counts[row] = _place_knots(out.times[row], nearest, speed, members.levels[row])
            faults[row] = 0 if out.counts[row] else OUT_OF_KNOTS
        for at in range(0, out.counts[row], LANES):
            time = load(out.times[row], at)
            for side in range(2):
                value = log_passage(time, copies(drift), eta, starts, weights, side == 0)
                store(out.logs[row, side], at, value - math.log(unit))
            store(out.times[row], at, time * unit)
            store(out.origins[row], at, 0.0)
        if faults[row]:
            out.errors[row] = 1.0
            end_early(out, row)


@helper
def _place_knots(times: Floats, nearest: float, speed: float, level: float) -> int:
    """Return how many knots were placed, a multiple of LANES, or 0 if they do not fit."""
    time = min((nearest / _FIRST_KNOT_SDS) ** 2, _FIRST_KNOT_TRAVEL * nearest / speed)
    count, scale = 0, _SHRINKAGE_PER_LEVEL**-level
    while time < _LAST_KNOT or count % LANES:
        if count == len(times):
            return 0
        times[count], growth, sd = time, _KNOT_GROWTH, math.sqrt(time)
        if speed * time < 1 + _PEAK_END * sd:
            growth = max(min(growth, _PEAK_SPACING / (speed * sd)), _LEAST_GROWTH)
        time, count = time * (1 + scale * growth), count + 1
    return count
