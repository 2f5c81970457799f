"""Running the chains until they have converged."""

import math
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from ...studies import Study
from .accuracy import refine
from .diagnostics import MOST_RHAT, Sample, has_converged, sample_of
from .guide import Guide
from .population import Draws
from .runner import Runner, in_turn
from .setup import Setup
from .warm_up import WarmUp

_USUAL_NEED = 600  # R-hat is seldom within 1.01 for every figure with fewer effective draws.
_LEAST_RUN = 1.25  # Times `ess`. Where draws come so cheaply, more of them steady the intervals.
_LONGEST_FIRST_RUN = 1.5  # Times the warm-up and `ess`, in case its pace was misjudged.
_GROWTH = 1.15, 1.6  # The least and the most that the chains grow between two checks.
_KEPT_PER_EFFECTIVE = 3  # A chain keeps at most this many draws for each effective one asked for.
_FEWEST_DRAWS = 8
# A chain has strayed where an emulator is wrong if effective draws come at under this share of the
# warm-up's pace, and so many of someone's walks were refused in a row.
_TRAPPED, _STUCK = 0.25, 40
_FRESH_STARTS = 3  # The draws then become more warm-up, up to so many times.
_LESS_HOPE = 0.7  # Each time, this share of the pace is expected, in case it was only luck.
# The solver's accuracy is checked once more at the end. To be near the limit both times is no
# reason to start again.
_LAST_LENIENCY = 1.5


def sample(setup: Setup, ess: int, max_iterations: int, study: Study) -> Sample:
    """Run until every figure has converged with `ess` effective draws, or to the limit."""
    with closing(Runner(setup, study)) as runner:
        warm_up = WarmUp(setup, runner)
        pace, fresh_starts = warm_up.run(max_iterations // 2), 0
        while True:
            runner.bar.set_description("sampling", refresh=False)
            for found, count in _checks(setup, runner, warm_up.guides, pace, ess, max_iterations):
                has_room = fresh_starts < _FRESH_STARTS and 2 * runner.iterations < max_iterations
                is_slow = found.diagnostics[1].min() < _TRAPPED * pace * count
                is_stuck = max(state.most_refusals for state in runner.states) >= _STUCK
                if is_trapped := has_room and is_slow and is_stuck:
                    break
            if has_converged(found.diagnostics, ess):
                if not refine(setup, found.draws, _LAST_LENIENCY):
                    return found
            elif is_trapped:
                runner.bar.set_description("warming up again", refresh=False)
                warm_up.resume(found.draws)
                pace, fresh_starts = _LESS_HOPE * pace, fresh_starts + 1
            else:
                return found


def _checks(
    setup: Setup, runner: Runner, guides: list[Guide], pace: float, ess: int, max_iterations: int
) -> Iterator[tuple[Sample, int]]:
    """Ever more draws with the tuning held, and the iterations that gave them, until they do.

    `pace` is the effective draws that an iteration is expected to give.
    """
    longest = _LONGEST_FIRST_RUN * max(runner.iterations, ess)
    wanted = math.ceil(max(min(longest, ess / pace), _LEAST_RUN * ess))
    kept: list[Draws] = []
    count, thinning, room = 0, 1, max_iterations - runner.iterations
    while True:
        wanted = min(wanted, room)
        while wanted > thinning * _KEPT_PER_EFFECTIVE * max(ess, _USUAL_NEED):
            kept = [Draws(*(each[:, 1 - count % 2 :: 2] for each in own)) for own in kept]
            count, thinning = math.ceil(count / 2), 2 * thinning
        more = max(math.ceil(wanted / thinning) - count, _FEWEST_DRAWS)
        kept, count = (
            [in_turn([*kept, runner.advance(guides, more, thinning)])],
            count + more,
        )
        found = sample_of(setup, kept[0], runner.iterations)
        yield found, count * thinning
        if has_converged(found.diagnostics, ess) or runner.iterations >= max_iterations:
            return
        rhat, least = found.diagnostics[0].max(), found.diagnostics[1].min()
        runner.bar.set_postfix_str(f"R-hat {rhat:.3f}, {least:.0f} effective draws", refresh=False)
        # R-hat's excess over 1 falls as the chains' length rises, and by chance too.
        need = max(ess / least, (rhat - 1) / (MOST_RHAT - 1) / _GROWTH[0])
        wanted = math.ceil(count * thinning * np.clip(np.nan_to_num(need), *_GROWTH))
