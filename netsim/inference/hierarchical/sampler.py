"""Running the chains until they have converged."""

import math
from contextlib import closing

import numpy as np

from ...studies import Study
from .accuracy import refine
from .diagnostics import CHAINS, MOST_RHAT, Sample, has_converged, sample_of
from .guide import Guide
from .population import Draws
from .runner import Runner, in_turn
from .setup import Setup
from .warm_up import warm_up

_USUAL_NEED = 600  # R-hat is seldom within 1.01 for every figure with fewer effective draws.
_LEAST_RUN = 1.25  # Times `ess`. Where draws come so cheaply, more of them steady the intervals.
_LONGEST_FIRST_RUN = 3  # Times the warm-up and `ess`, in case its pace was misjudged.
_GROWTH = 1.15, 1.6  # The least and the most that the chains grow between two checks.
_KEPT_PER_EFFECTIVE = 3  # A chain keeps at most this many draws for each effective one asked for.
_FEWEST_DRAWS = 8
# The solver's accuracy is checked once more at the end. To be near the limit both times is no
# reason to start again.
_LAST_LENIENCY = 1.5


def sample(setup: Setup, ess: int, max_iterations: int, study: Study) -> Sample:
    """Run until every figure has converged with `ess` effective draws, or to the limit."""
    with closing(Runner(setup, study)) as runner:
        guide, pace = warm_up(setup, runner, max_iterations // 2)
        runner.bar.set_description("sampling", refresh=False)
        longest = _LONGEST_FIRST_RUN * max(runner.iterations, ess)
        wanted = math.ceil(min(longest, max(ess * _GROWTH[0], _USUAL_NEED) / pace))
        wanted = max(wanted, math.ceil(_LEAST_RUN * ess))
        while True:
            found = _keep(setup, runner, guide, wanted, ess, max_iterations)
            if not has_converged(found.diagnostics, ess):
                return found
            if not refine(setup, found.draws, _LAST_LENIENCY):
                return found


def _keep(
    setup: Setup, runner: Runner, guide: Guide, wanted: int, ess: int, max_iterations: int
) -> Sample:
    """Draws with the tuning held. The first check comes after `wanted` iterations."""
    kept: list[Draws] = []
    count, thinning, room = 0, 1, max_iterations - runner.iterations
    while True:
        wanted = min(wanted, room)
        while wanted > thinning * _KEPT_PER_EFFECTIVE * max(ess, _USUAL_NEED):
            kept = [Draws(*(each[:, 1 - count % 2 :: 2] for each in own)) for own in kept]
            count, thinning = math.ceil(count / 2), 2 * thinning
        more = max(math.ceil(wanted / thinning) - count, _FEWEST_DRAWS)
        kept, count = (
            [in_turn([*kept, runner.advance([guide] * CHAINS, more, thinning)])],
            count + more,
        )
        found = sample_of(setup, kept[0], runner.iterations)
        if has_converged(found.diagnostics, ess) or runner.iterations >= max_iterations:
            return found
        rhat, least = found.diagnostics[0].max(), found.diagnostics[1].min()
        runner.bar.set_postfix_str(f"R-hat {rhat:.3f}, {least:.0f} effective draws", refresh=False)
        # R-hat's excess over 1 falls as the chains' length rises, and by chance too.
        need = max(ess / least, (rhat - 1) / (MOST_RHAT - 1) / _GROWTH[0])
        wanted = math.ceil(count * thinning * np.clip(np.nan_to_num(need), *_GROWTH))
