"""How much larger than Wilks's a 95% region must be, as a fit to few trials shrinks a spread.

`python -m benchmarks coverage` measures the result. The allowance vanishes with many trials.
"""

import math
from functools import partial

import numpy as np

from ...arrays import Floats
from ...likelihood.continuous import spreads_of
from ...likelihood.objective import Objective, Scores
from ...likelihood.sparsity import CellScores, Packing, Sparsity, sparsity_of

# In seconds. A non-decision time with a smaller SD than this is hard to tell from a constant one.
_LEAST_SD = 0.01


class RoomForSpread:
    """A loss that is lowered where the spread of non-decision time is larger than estimated.

    That spread shows only in the few fastest trials, and the other parameters fit some of it away,
    so its estimate runs low, as that of a variance does. Adding its log to the log likelihood makes
    up for that (Chung, Rabe-Hesketh, Dorie, Gelman & Liu, 2013). Without this, DMC's intervals for
    `sd_t` held the truth about 85% of the time at 200 trials, and every miss was too low.
    """

    def __init__(self, objective: Objective, estimates: Floats) -> None:
        self._objective, self.design = objective, objective.design
        self.weights, self.fastest = np.append(objective.weights, 2.0), objective.fastest
        least = {
            draw.args[0].data: _LEAST_SD * (math.sqrt(12) if draw.data == "uniform" else 1)
            for draw in spreads_of(self.design.model)
            if draw.args[0].op == "input"
        }
        slots = self.design.slots.slots
        self._spreads = [k for k, slot in enumerate(slots) if slot.param in least]
        self._least = np.array([least[slots[k].param] for k in self._spreads])
        self._estimated = np.hypot(estimates[self._spreads], self._least)
        self.sparsity = None
        if inner := sparsity_of(objective):  # The allowance is one term, whatever the spreads.
            packing, cells = Packing(self.design, self._spreads), np.append(inner.cells, 0)
            self.sparsity = Sparsity(packing, cells, partial(self._cell_scores, inner))

    def allowance(self, values: Floats) -> Floats:
        ratios = np.hypot(values[..., self._spreads], self._least) / self._estimated
        return np.asarray(np.log(np.maximum(ratios, 1)).sum(axis=-1))

    def __call__(self, values: Floats) -> Scores:
        """The allowance is also a term of weight 2, which gives the `information` its curvature.

        Half the log of a variance bends by twice its squared slope. Climbers that took it for a
        line would leap far out of the region.
        """
        (loss, terms, shares), allowance = self._objective(values), self.allowance(values)
        return Scores(loss - allowance, np.column_stack([terms, allowance]), shares)

    def _cell_scores(self, inner: Sparsity, values: Floats) -> CellScores:
        (loss, terms, excess), allowance = inner.scores(values), self.allowance(values)
        return CellScores(loss - allowance, np.dstack([terms, allowance]), excess)
