"""Rounds in which the emulators are fitted and the steps tuned. Their draws are thrown away."""

import math
from collections.abc import Iterator

import numpy as np

from ...arrays import Floats
from .accuracy import refine
from .diagnostics import CHAINS, sample_of
from .emulation import Form, blank, emulate, joined, quadratic_terms
from .guide import Guide, guide_of
from .population import Draws
from .runner import Runner
from .setup import Setup
from .start import Modes, find_modes, first_state

_FIRST_ROUNDS, _GROWTH = (30, 60, 100), 1.5  # In iterations of a chain.
_WARM = 40  # It ends when a round gives this many effective draws of everything.
_TUNING = 0.3  # Steps are then tuned to the last emulators, for this share of the last round.

_POINTS_PER_ITERATION, _MOST_POINTS = 8, 1600  # At which the emulators are fitted.
# The points are draws, moved at random by this many of a person's SDs. Those that move further show
# what lies beyond the chains: an emulator that knows of one peak only would keep them on it.
_JITTERS = 0.3, 0.3, 0.3, 0.9
_FROM_EARLIER = 0.2  # This share of the points are those of the round before, for the same reason.


def warm_up(setup: Setup, runner: Runner, most: int) -> tuple[Guide, float]:
    """The guide, and the effective draws that an iteration gave. `most` limits the iterations."""
    rng, *others = np.random.default_rng(setup.request.options.seed).spawn(CHAINS + 1)
    starts = find_modes(setup, rng)
    starts *= CHAINS // len(starts)
    guides = [_first_guide(setup, modes) for modes in starts]
    runner.states = [first_state(setup, *pair) for pair in zip(starts, others, strict=True)]
    points = None
    for length in _lengths():
        draws = _adapt(runner, guides, length)
        ess = sample_of(setup, draws, 0).diagnostics[1].min()
        refine(setup, draws)
        points = _points(setup, draws, guides[0], points, rng)
        guides = [_learnt(setup, runner, draws, points)] * CHAINS
        if ess >= _WARM or runner.iterations + 2 * _GROWTH * length > most:
            break
    _adapt(runner, guides, math.ceil(_TUNING * length))
    return guides[0], float(ess / length)


def _lengths() -> Iterator[int]:
    yield from _FIRST_ROUNDS
    length = _FIRST_ROUNDS[-1]
    while True:
        yield (length := round(length * _GROWTH))


def _adapt(runner: Runner, guides: list[Guide], length: int) -> Draws:
    for state, guide in zip(runner.states, guides, strict=True):
        state.group_steps, state.adapted = guide.steps, 0
    draws = runner.advance(guides, length, adapts=True)
    # One chain's tuning of its walks' lengths is noisy, and the slowest would hold up the rest.
    usual = np.median([state.lengths for state in runner.states], axis=0)
    for state in runner.states:
        state.lengths = usual.copy()
    return draws


def _first_guide(setup: Setup, modes: Modes) -> Guide:
    emulator = blank(*modes.people.shape)._replace(slopes=modes.slopes, curvatures=modes.curvatures)
    return guide_of(setup.population, emulator, [], modes.coefficients[:1], modes.covariance)


def _points(
    setup: Setup, draws: Draws, guide: Guide, earlier: Floats | None, rng: np.random.Generator
) -> Floats:
    """Where to fit the emulators, as [point, person, slot]."""
    _, length, people, size = draws.people.shape
    fewest = 4 * max(quadratic_terms(len(task.slots)) for task in setup.tasks)
    count = max(min(_POINTS_PER_ITERATION * length, _MOST_POINTS), fewest)
    moves = guide.roots @ rng.standard_normal((people, size, count)) * rng.choice(_JITTERS, count)
    points = rng.choice(draws.people.reshape(-1, people, size), count) + moves.transpose(2, 0, 1)
    if earlier is not None:
        old = min(round(_FROM_EARLIER * count), len(earlier))
        points[:old] = rng.choice(earlier, old, replace=False)
    return np.asarray(points)


def _learnt(setup: Setup, runner: Runner, draws: Draws, points: Floats) -> Guide:
    cohort, population = setup.cohort, setup.population
    columns = {part.task: part.columns for part in cohort.parts}.values()
    forms = [Form.for_points(own, len(points)) for own in columns]
    model_shares, others = cohort.mixture(draws.shares.mean(axis=(0, 1), dtype=float))
    tasks = [
        (block, population.scales[own], points[:, block.people, own],
         (model_shares[trials], others[trials]), forms[task])
        for block, task, own, trials in cohort.parts
    ]  # fmt: skip
    emulator = joined(cohort, forms, runner.map(emulate, tasks))
    centres = np.vstack(list(draws.coefficients[:, :, 0]))
    return guide_of(population, emulator, forms, centres, draws.covariance.mean(axis=(0, 1)))
