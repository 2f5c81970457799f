"""Judging where the RTs end: whether trials were removed beforehand, or a deadline fell."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import scipy

from ..arrays import Floats
from ..likelihood.limits import HIGH, LOW
from ..likelihood.queries import evaluated
from ..likelihood.slots import Range
from ..likelihood.windows import Windows
from .optimise.descent import ROUGH, Optimum, descend
from .options import Options
from .problem import Problem

# A false alarm costs little, and a missed cut biases the fit. At these levels, a cut that takes 10
# of 200 trials is found 9 times in 10.
_FALSE_ALARMS, _WORTH_A_REFIT = 0.005, 0.02

# The slowest fifth of some RTs is taken as their tail, up to this many. More would only show that
# a tail is not quite exponential.
_TAIL_SHARE, _LONGEST_TAIL, _SHORTEST_TAIL = 0.2, 150, 10
_PLAINLY_CUT = 12.0  # None of 4,000 exponential tails gained 9. 1 in 500 normal ones gains this.

# The fastest RTs end more abruptly than an exponential tail does, so fewer of them are used. Of a
# whole study's, the fastest 0.5% gain `_PLAINLY_CUT` about once in 100 times if none was removed.
_LONGEST_EDGE, _STUDY_EDGE_SHARE = 60, 0.005
# In seconds. People cut at a multiple of the first, and the fastest RT then lies within the second.
_ROUND_LIMIT, _JUST_ABOVE = 0.05, 0.005
_OUT_OF_THE_WAY = 3  # Times the slowest response.
_MOST_OWED = 0.2  # About the share of the trials with no response that may be due to a deadline.
_MOST_CUT = 0.2  # Of the trials. A model that expects more below the fastest is simply too fast.
_LOWEST_CUT = 0.1  # In seconds. Any faster responses are guesses, which begin abruptly at 0.


def common_cut(table: pd.DataFrame, options: Options) -> dict[str, Range]:
    """The limits of each condition, if the RTs of a whole study end abruptly. This needs no model.

    It finds a cut that took too few of any one person's trials for that person's fit to tell.
    """
    if "subject" not in table or table["subject"].nunique() == 1:
        return {}
    rts, (low, high) = table["rt"].dropna().to_numpy(), (0.0, np.inf)
    is_declared = options.max_rt is not None or options.deadline is not None or HIGH in table
    if not is_declared and len(rts) == len(table) and _abruptness(rts) > _PLAINLY_CUT:
        high = float(rts.max())
    if _abruptness(-rts, min(int(_STUDY_EDGE_SHARE * len(rts)), _LONGEST_EDGE)) > _PLAINLY_CUT:
        low = _low_limit(rts, options, table[LOW].max() if LOW in table else 0)[0]
    names = map(str, table["condition"].unique())
    return dict.fromkeys(names, (low, high)) if low or high < np.inf else {}


def with_cuts(problem: Problem, best: Optimum) -> tuple[Problem, Optimum] | None:
    """The problem as truncated, if the fit expects many trials beyond the slowest.

    With nothing cut, the count that a true model expects beyond the slowest of some trials is
    exponential with mean 1. So over k such ends it has a gamma distribution, and so, nearly, has
    the gain in log likelihood from truncating there.
    """
    revised, to_values = _with_fast_cut(problem, best), problem.design.slots.to_values
    problem, best = revised or (problem, best)
    for limits in _possible_cuts(problem):
        cut, ends = problem.cut(limits), len(set(limits.values()))
        least, enough = _least(ends), _least(ends, _FALSE_ALARMS)
        if (absent := _expected_absent(problem, cut, to_values(best.unit))) > least:
            refitted = descend(cut.objective(), best.unit, ROUGH)
            # A gain may also come from the contaminants' shape, which is no sign of a cut.
            later = _expected_absent(problem, cut, to_values(refitted.unit))
            if absent > enough or min(best.loss - refitted.loss, later) > enough:
                revised = problem, best = cut, refitted
    return revised


def without_idle_deadlines(problem: Problem, best: Optimum) -> tuple[Problem, Optimum] | None:
    """The problem with guessed deadlines put out of the way, if the model needs none.

    Where a model often never responds, the slowest response is no sign of a deadline. Taken for
    one, it lets the tail beyond it pass for silence, which put the attentional blink's `sd_t` half
    a standard error too high. With no deadline, that gains about 1 in log likelihood at each end.
    """
    trials = problem.trials
    is_guessed = np.isin(trials.deadlines, trials.rts[trials.answered]) & (trials.withheld < 0)
    if not is_guessed.any() or problem.options.deadline or problem.contaminants.omissions:
        return None
    late = np.where(
        is_guessed, _OUT_OF_THE_WAY * trials.rts[trials.answered].max(), trials.deadlines
    )
    relaxed = problem.changed(trials=trials._replace(deadlines=late))
    values = problem.design.slots.to_values(best.unit)[None]
    cost = relaxed.objective()(values).loss[0] - problem.objective()(values).loss[0]
    most = min(
        _least(len(np.unique(trials.deadlines[is_guessed])), _FALSE_ALARMS),
        _MOST_OWED * (~trials.answered).sum(),
    )
    return (relaxed, best) if cost < most else None


def _with_fast_cut(problem: Problem, best: Optimum) -> tuple[Problem, Optimum] | None:
    """A fit bends its non-decision time to meet a cut of fast trials, so only a refit shows one."""
    rts = problem.trials.rts[problem.trials.answered]
    low, is_round = _low_limit(rts, problem.options, problem.trials.low.max())
    least = _least(1) if is_round else _PLAINLY_CUT
    if not low or _abruptness(-rts, _LONGEST_EDGE) < least:
        return None
    cut = problem.cut(dict.fromkeys(np.unique(problem.labels).tolist(), (low, np.inf)))
    refitted = descend(cut.objective(), best.unit, ROUGH)
    absent = _expected_absent(problem, cut, problem.design.slots.to_values(refitted.unit))
    is_cut = min(best.loss - refitted.loss, absent) > _least(1, _FALSE_ALARMS)
    return (cut, refitted) if is_cut and absent < _MOST_CUT * len(rts) else None


def _low_limit(rts: Floats, options: Options, known: float) -> tuple[float, bool]:
    """Where a cut beyond the `known` one would lie, or else 0, and whether that is a round time."""
    fastest = float(rts.min())
    if options.min_rt == 0 or fastest < _LOWEST_CUT or fastest < known + _JUST_ABOVE:
        return 0.0, False
    # A cut lies before the peak. RTs that are densest at once come from a process with no build-up.
    tenth, two_fifths = np.quantile(rts, [0.1, 0.4])
    if tenth - fastest < (two_fifths - tenth) / 3:
        return 0.0, False
    below = round(np.floor(round(fastest / _ROUND_LIMIT, 9)) * _ROUND_LIMIT, 9)
    return (min(float(below), fastest), True) if fastest - below < _JUST_ABOVE else (fastest, False)


def _possible_cuts(problem: Problem) -> Iterator[dict[str, Range]]:
    """One limit for all, then one for each condition, as a rule such as mean + 3 SD gives.

    A wrong model may expect a longer tail than people have, so the RTs must end abruptly too.
    """
    trials = problem.trials
    is_trimmed = np.isfinite(trials.high).any() and "above" not in problem.found_cuts
    if problem.options.max_rt is not None or is_trimmed or np.isfinite(trials.deadlines).any():
        return
    rts = {name: trials.rts[problem.labels == name] for name in np.unique(problem.labels).tolist()}
    if _abruptness(trials.rts) > _least(1):
        yield dict.fromkeys(rts, (0.0, float(trials.rts.max())))
    if len(rts) > 1 and sum(map(_abruptness, rts.values())) > _least(len(rts)):
        yield {name: (0.0, float(own.max())) for name, own in rts.items()}


def _least(ends: int, chance: float = _WORTH_A_REFIT) -> float:
    """What the sum of this many standard exponentials passes only by that chance."""
    return float(scipy.special.gammainccinv(ends, chance))


def _abruptness(rts: Floats, longest: int = _LONGEST_TAIL) -> float:
    """The gain in log likelihood from taking an exponential tail to be cut at the slowest RT."""
    count = min(int(_TAIL_SHARE * len(rts)), longest)
    tail = np.sort(rts)[-count - 1 :]
    if count < _SHORTEST_TAIL or tail[-1] == tail[0]:
        return 0.0
    mean = np.mean(tail[1:] - tail[0]) / (tail[-1] - tail[0])  # In a tail of length 1.
    rates = np.geomspace(1e-3, 1 / mean, 200)
    cut = np.log(rates / -np.expm1(-rates)) - rates * mean
    return float(count * (cut.max() + np.log(mean) + 1))


def _expected_absent(problem: Problem, cut: Problem, values: Floats) -> float:
    """How many trials the model expects between the limits of `cut` and those of `problem`."""
    solutions, logs = problem.design.solve(values[None])[0], []
    cdf = partial(evaluated, solutions=solutions, sets=1, cumulative=True)
    for each in (problem, cut):
        windows = Windows(problem.design, each.trials)
        logs.append(windows.sizes @ np.log(windows.masses(cdf).kept[0]))
    return float(logs[0] - logs[1])
