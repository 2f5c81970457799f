"""Noticing that the slowest trials were removed from the data before they came to us."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import scipy

from ..arrays import Floats
from ..likelihood.limits import HIGH
from ..likelihood.queries import Queries
from ..likelihood.slots import Range
from ..likelihood.windows import Windows
from .optimise.descent import ROUGH, Optimum, descend
from .options import Options
from .problem import Problem

_FALSE_ALARMS, _WORTH_A_REFIT = 1e-3, 0.05

# A natural tail thins out: if it falls as an exponential or a normal does, the slowest few RTs
# spread about as far as the many before them. After a cut they spread a fifth as far, or less.
# Each entry is (few, few + many, the ratio below which the end counts as abrupt).
_PLAINLY = 10, 100, 0.25  # A natural tail passes this about once in 1,000.
_PERHAPS = 5, 30, 0.75  # And this about once in five. A cut that took 10 trials passes 9 in 10.


def common_cut(table: pd.DataFrame, options: Options) -> dict[str, Range]:
    """The limit of each condition, if the RTs of a whole study end abruptly. This needs no model.

    It finds a cut that took too few of any one person's trials for that person's fit to tell.
    """
    rts = table["rt"].to_numpy()
    is_declared = options.max_rt is not None or options.deadline is not None or HIGH in table
    is_enough = len(rts) >= 10 * _PLAINLY[1]  # The 100 slowest must all lie in the tail.
    if is_declared or np.isnan(rts).any() or not (is_enough and _ends_abruptly([rts], *_PLAINLY)):
        return {}
    return dict.fromkeys(map(str, table["condition"].unique()), (0.0, float(rts.max())))


def with_cuts(problem: Problem, best: Optimum) -> tuple[Problem, Optimum] | None:
    """The problem as truncated, if the fit expects many trials beyond the slowest.

    With nothing cut, the count that a true model expects beyond the slowest of some trials is
    exponential with mean 1. So over k such ends it has a gamma distribution, and so, nearly, has
    the gain in log likelihood from truncating there.
    """
    revised, to_values = None, problem.design.slots.to_values
    for limits in _possible_cuts(problem):
        cut, ends = problem.cut(limits), len(set(limits.values()))
        least, enough = scipy.special.gammainccinv(ends, [_WORTH_A_REFIT, _FALSE_ALARMS])
        if (absent := _expected_absent(problem, cut, to_values(best.unit))) > least:
            refitted = descend(cut.objective(), best.unit, ROUGH)
            # A gain may also come from the contaminants' shape, which is no sign of a cut.
            later = _expected_absent(problem, cut, to_values(refitted.unit))
            if absent > enough or min(best.loss - refitted.loss, later) > enough:
                revised = problem, best = cut, refitted
    return revised


def _possible_cuts(problem: Problem) -> Iterator[dict[str, Range]]:
    """One limit for all, then one for each condition, as a rule such as mean + 3 SD gives.

    A wrong model may expect a longer tail than people have, so the RTs must end abruptly too.
    """
    trials = problem.trials
    if problem.options.max_rt is not None or np.isfinite([trials.high, trials.deadlines]).any():
        return
    rts = {name: trials.rts[problem.labels == name] for name in np.unique(problem.labels).tolist()}
    if _ends_abruptly([trials.rts], *_PERHAPS):
        yield dict.fromkeys(rts, (0.0, float(trials.rts.max())))
    if len(rts) > 1 and _ends_abruptly(list(rts.values()), *_PERHAPS):
        yield {name: (0.0, float(own.max())) for name, own in rts.items()}


def _ends_abruptly(samples: list[Floats], few: int, many: int, ratio: float) -> bool:
    if min(map(len, samples)) <= many:
        return False
    last, near, far = np.sum([np.sort(rts)[[-1, -1 - few, -1 - many]] for rts in samples], axis=0)
    return bool(last - near < ratio * (near - far))


def _expected_absent(problem: Problem, cut: Problem, values: Floats) -> float:
    """How many trials the model expects between the limits of `cut` and those of `problem`."""
    solutions, logs = problem.design.solve(values[None])[0], []
    cdf = partial(Queries.evaluate, solutions=solutions, sets=1, cumulative=True)
    for each in (problem, cut):
        windows = Windows(problem.design, each.trials)
        logs.append(windows.sizes @ np.log(windows.masses(cdf).kept[0]))
    return float(logs[0] - logs[1])
