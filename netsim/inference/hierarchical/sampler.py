"""Running chains in rounds until they have converged.

Each chain's round is one task of a `Study`, and all that follows from a round depends only on its
draws. So the same seed gives the same draws on any workers, and saved rounds resume.
"""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeVar

import numpy as np
from joblib import cpu_count

from ...studies import Failure, Study
from .chain import advance
from .diagnostics import CHAINS, MOST_RHAT, Sample, has_converged, sample_of
from .emulation import Form, blank, emulate, joined, quadratic_terms
from .guide import guide_of
from .people import refine
from .population import Draws
from .setup import Setup
from .start import find_modes, first_state

T = TypeVar("T")

# Iterations of a chain in each round of warm-up. After each, the emulators are fitted anew.
_WARM_UP = (30, 80, 160, 320, 480)
_WARM = 50  # The warm-up ends early when a round gives this many effective draws of everything.
_POINTS_PER_ITERATION, _MOST_POINTS = 6, 1200  # For the emulators.
_JITTER = 0.35  # They are draws moved by this many SDs, so as to cover a little more than those.
_TUNING = 0.3  # Steps are then adapted to the last emulators, for this share of the last round.
# R-hat is seldom within 1.01 for every figure before there are this many effective draws.
_USUAL_NEED = 700
_GROWTH = 1.2, 2.0  # The least and the most that the chains grow between two checks.
_LONGEST_ROUND = 400  # Iterations. No more are lost when a run is killed.
_KEPT_PER_EFFECTIVE = 4  # A chain is thinned if it keeps more draws than this many times `ess`.
_WORTH_WORKERS = 1.0  # Seconds. After a round so long, the many that follow pay for workers.


def sample(setup: Setup, ess: int, max_iterations: int, study: Study) -> Sample:
    """Run until every figure has converged with `ess` effective draws, or to the limit."""
    with closing(_Run(setup, study)) as run:
        rate = run.warm_up(max_iterations // 2)
        wanted = max(ess * _GROWTH[0], _USUAL_NEED) / rate
        while True:
            found = run.keep(
                math.ceil(min(wanted, 4 * run.iterations + 2 * ess)), ess, max_iterations
            )
            # The solver's accuracy is checked once more, where the posterior turned out to be.
            if run.iterations >= max_iterations or not refine(setup, found.draws):
                return found


class _Run:
    def __init__(self, setup: Setup, study: Study) -> None:
        self.setup, self.cohort, self.population = setup, setup.cohort, setup.population
        self.study, self.iterations = dataclasses.replace(study, progress=False), 0
        self.bar = study.bar("warming up", unit="iteration")
        self.rng, *others = np.random.default_rng(setup.request.options.seed).spawn(CHAINS + 1)
        modes = find_modes(setup, self.rng)
        emulator = blank(*modes.people.shape)._replace(
            slopes=modes.slopes, curvatures=modes.curvatures
        )
        self.guide = guide_of(
            self.population, emulator, [], modes.coefficients[0], modes.covariance
        )
        self.states = [first_state(setup, modes, rng) for rng in others]

    def close(self) -> None:
        self.bar.close()

    def warm_up(self, most: int) -> float:
        """Learn the emulators and the steps. Return the effective draws that an iteration gave."""
        self.bar.total = min(sum(_WARM_UP), most)
        for length in _WARM_UP:
            draws = self._advance(length, adapts=True)
            ess = sample_of(self.setup, draws, 0).diagnostics[1].min()
            refine(self.setup, draws)
            self._learn(draws, min(_POINTS_PER_ITERATION * length, _MOST_POINTS))
            if ess >= _WARM or self.iterations + 3 * length > most:
                break
        self._advance(math.ceil(_TUNING * length), adapts=True)
        return float(ess / length)

    def keep(self, wanted: int, ess: int, max_iterations: int) -> Sample:
        """Draws with the tuning held. The first check comes after `wanted` iterations."""
        self.bar.set_description("sampling", refresh=False)
        rounds: list[Draws] = []
        count, thinning = 0, 1
        while True:
            wanted = min(wanted, count * thinning + max_iterations - self.iterations)
            while wanted > thinning * _KEPT_PER_EFFECTIVE * max(ess, _USUAL_NEED // 2):
                rounds = (
                    [Draws(*(a[:, 1 - count % 2 :: 2] for a in _joined(rounds)))] if rounds else []
                )
                count, thinning = math.ceil(count / 2), 2 * thinning
            total = max(math.ceil(wanted / thinning), 8)
            self.bar.total = self.iterations + (total - count) * thinning
            while count < total:
                size = min(total - count, math.ceil(_LONGEST_ROUND / thinning))
                rounds.append(self._advance(size, thinning))
                count += size
            rounds = [_joined(rounds)]
            found = sample_of(self.setup, rounds[0], self.iterations)
            if has_converged(found.diagnostics, ess) or self.iterations >= max_iterations:
                return found
            rhat, least = found.diagnostics[0].max(), found.diagnostics[1].min()
            self.bar.set_postfix_str(
                f"R-hat {rhat:.3f}, {least:.0f} effective draws", refresh=False
            )
            need = np.nan_to_num(max(ess / least, (rhat - 1) / (MOST_RHAT - 1) / _GROWTH[0]))
            wanted = math.ceil(count * thinning * np.clip(need, *_GROWTH))

    def _learn(self, draws: Draws, count: int) -> None:
        """Fit emulators near these draws, and make a new guide."""
        cohort, people = self.cohort, draws.people.reshape(-1, *draws.people.shape[2:])
        columns = list({part.task: part.columns for part in cohort.parts}.values())
        count = max(count, 4 * max(quadratic_terms(own.stop - own.start) for own in columns))
        forms = [Form.for_points(own, count) for own in columns]
        covariance, mixture = (
            draws.covariance.mean((0, 1)),
            cohort.mixture(draws.shares.mean((0, 1), dtype=float)),
        )
        # Jitter follows each person's normal: a few draws would leave some directions unexplored.
        normals = self.rng.standard_normal((cohort.people, len(covariance), count))
        points = people[self.rng.integers(len(people), size=count)] + _JITTER * (
            self.guide.roots @ normals
        ).transpose(2, 0, 1)
        tasks = [
            (block, self.population.scales[own], points[:, block.people, own],
             (mixture[0][trials], mixture[1][trials]), forms[task])
            for block, task, own, trials in cohort.parts
        ]  # fmt: skip
        emulator = joined(cohort, forms, self._map(emulate, tasks))
        origin = draws.coefficients[:, :, 0].mean((0, 1))
        self.guide = guide_of(self.population, emulator, forms, origin, covariance)

    def _advance(self, draws: int, thinning: int = 1, adapts: bool = False) -> Draws:
        shared = self.cohort, self.population, self.guide
        tasks = [(*shared, state, draws, thinning, adapts) for state in self.states]
        self.states, each = map(list, zip(*self._map(advance, tasks), strict=True))
        self.iterations += draws * thinning
        self.bar.total = max(self.bar.total, self.iterations)
        self.bar.update(draws * thinning)
        return Draws(*map(np.array, zip(*each, strict=True)))

    def _map(self, function: Callable[..., T], tasks: Iterable[tuple[Any, ...]]) -> list[T]:
        study, tasks, started = self.study, list(tasks), time.perf_counter()
        if len(tasks) == 1 and study.scheduler is None:
            study = dataclasses.replace(study, jobs=1)
        values = []
        for outcome in study.map(function, tasks):
            if isinstance(outcome, Failure):
                raise outcome.error
            values.append(outcome)
        is_open = self.study.jobs is None and self.study.scheduler is None
        if is_open and self.iterations and time.perf_counter() - started > _WORTH_WORKERS:
            self.study = dataclasses.replace(self.study, jobs=cpu_count())
        return values


def _joined(rounds: list[Draws]) -> Draws:
    return Draws(*(np.concatenate(each, axis=1) for each in zip(*rounds, strict=True)))
