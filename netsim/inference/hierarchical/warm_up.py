"""Rounds in which the emulators are fitted and the steps tuned. Their draws are thrown away."""

import itertools
import math

import numpy as np

from .accuracy import refine
from .diagnostics import CHAINS, Sample, sample_of
from .emulation import blank
from .guide import Guide, guide_of
from .population import Draws
from .priors import CONTAMINANTS
from .runner import Runner
from .setup import Setup
from .start import Modes, find_modes, first_state
from .strays import following, leaders
from .teaching import Teacher

_FIRST_ROUNDS, _GROWTH = (30, 60, 100), 1.5  # In iterations of a chain.
_WARM = 40  # It ends when a round gives this many effective draws of everything.
_TUNING = 0.3  # Steps are then tuned to the last emulators, for this share of the last round.
# Where guesses look like the model's own trials, shares and counts hold each other back. So if
# their effective draws are within this factor of the least, and as far below the usual, they are
# drawn so many times.
_NEARLY_SLOWEST, _SHARE_DRAWS = 2.0, 8


class WarmUp:
    """Starts the chains, and holds the `guides` that they run with, one for each."""

    def __init__(self, setup: Setup, runner: Runner) -> None:
        rng, *others = np.random.default_rng(setup.request.options.seed).spawn(CHAINS + 1)
        starts = find_modes(setup, rng)
        starts *= CHAINS // len(starts)
        runner.states = [first_state(setup, *pair) for pair in zip(starts, others, strict=True)]
        self.guides = [_first_guide(setup, modes) for modes in starts]
        self._setup, self._runner, self._teacher = setup, runner, Teacher(setup, runner, rng)

    def run(self, most: int) -> float:
        """Return the effective draws that an iteration gave. `most` limits the iterations."""
        later = (round(_FIRST_ROUNDS[-1] * _GROWTH**k) for k in itertools.count(1))
        for length in itertools.chain(_FIRST_ROUNDS, later):
            draws = self._adapt(length)
            found = sample_of(self._setup, draws, 0)
            ess = found.diagnostics[1].min()
            if _waits_for_shares(found):
                for state in self._runner.states:
                    state.share_draws = _SHARE_DRAWS
            self._learn(draws)
            if ess >= _WARM or self._runner.iterations + 2 * _GROWTH * length > most:
                break
        self._adapt(math.ceil(_TUNING * length))
        return float(ess / length)

    def resume(self, draws: Draws) -> None:
        """Learn from draws that were meant to be kept."""
        self._learn(draws)
        self._adapt(_FIRST_ROUNDS[1])

    def _learn(self, draws: Draws) -> None:
        leads = leaders(self._setup, draws)
        self._runner.states = following(self._runner.states, leads)
        draws = Draws(*(each[leads] for each in draws))
        refine(self._setup, draws)
        self.guides = [self._teacher.guide(draws, self.guides[0])] * CHAINS

    def _adapt(self, length: int) -> Draws:
        runner = self._runner
        for state, guide in zip(runner.states, self.guides, strict=True):
            state.group_steps, state.adapted = guide.steps, 0
        draws = runner.advance(self.guides, length, adapts=True)
        # One chain's tuning of its walks' lengths is noisy, and the slowest would hold up the rest.
        usual = np.median([state.lengths for state in runner.states], axis=0)
        for state in runner.states:
            state.lengths = usual.copy()
        return draws


def _waits_for_shares(found: Sample) -> bool:
    ess, names = found.diagnostics[1], [name for name, _ in found.figures]
    own = [ess[k] for k, name in enumerate(names) if name.endswith(CONTAMINANTS)]
    slow = min(_NEARLY_SLOWEST * ess.min(), np.median(ess) / _NEARLY_SLOWEST)
    return bool(min(own, default=np.inf) < slow)


def _first_guide(setup: Setup, modes: Modes) -> Guide:
    emulator = blank(*modes.people.shape)._replace(slopes=modes.slopes, curvatures=modes.curvatures)
    return guide_of(setup.population, emulator, [], modes.coefficients[:1], modes.covariance)
