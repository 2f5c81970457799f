"""Finding each person's posterior mode under a given normal. All climb at once, as one batch."""

import numpy as np

from ...arrays import Floats
from ...model import Race
from .cohort import log_densities
from .setup import Setup
from .shares import likely_shares, usual_shares

_NUDGE = 1e-4  # For differences, as a share of the prior's SD.
_LONGEST_STEP = 1.5  # In SDs of the prior, over all slots.
_STEP_SHARES = np.array([4, 1, 0.25])
_SMALL_GAIN = 0.15  # In log density. A start needs to be in the bulk, not at the peak.
_MOST_STEPS = 40
_STRAGGLERS = 0.04  # The rest do not wait for so few, who climb again in the next round of EM.


class Climber:
    """Scoring with the outer product of the trials' scores (Berndt, Hall, Hall & Hausman, 1974)."""

    def __init__(self, setup: Setup) -> None:
        self.cohort, self.population = setup.cohort, setup.population
        self._estimates_shares = setup.request.options.contaminants is None
        self._sds = np.sqrt(np.diag(self.population.covariance[0]))
        # A constant diffusion has one peak of its own. But with contaminants, any model may have
        # one at which the fastest responses are guesses, and one at which they are not.
        self.has_guesses = bool(usual_shares(self.cohort).any())
        self.has_peaks = any(
            isinstance(task.model.structure.response, Race)
            or not task.problem.design.is_closed_form
            for task in setup.tasks
        )

    def _logs(self, people: Floats) -> Floats:
        densities = self.cohort.densities(self.population.to_values(people))
        mixtures = (self.cohort.mixture(self._shares(each)) for each in densities)
        return np.array(list(map(log_densities, densities, mixtures)))

    def _shares(self, densities: Floats) -> Floats:
        cohort = self.cohort
        return likely_shares(cohort, densities) if self._estimates_shares else usual_shares(cohort)

    def shares(self, people: Floats) -> Floats:
        """Of contaminants, for one set of people."""
        return self._shares(self.cohort.densities(self.population.to_values(people[None]))[0])

    def density(self, people: Floats, means: Floats, precision: Floats) -> Floats:
        gaps = people - means
        return np.asarray(
            self.cohort.by_person(self._logs(people)) - (gaps @ precision * gaps).sum(axis=-1) / 2
        )

    def quadratics(self, people: Floats) -> tuple[Floats, Floats]:
        """Each person's gradient and information."""
        nudges = _NUDGE * self._sds
        logs = self._logs(people + np.vstack([0 * nudges, np.diag(nudges)])[:, None])
        with np.errstate(invalid="ignore"):
            scores = np.nan_to_num(logs[1:] - logs[0], posinf=0, neginf=0) / nudges[:, None]
        information = np.zeros((*people.shape, len(nudges)))
        parts = np.split(scores, self.cohort.starts[1:], axis=1)
        for person, own in zip(self.cohort.person_of, parts, strict=True):
            centred = own - own.mean(axis=1, keepdims=True)  # Else a steep slope passes for a peak.
            information[person] += centred @ centred.T
        return self.cohort.by_person(scores).T, information

    def best(self, starts: list[Floats], means: Floats, precision: Floats) -> Floats:
        peaks = [self._climb(start, means, precision) for start in starts]
        best = np.argmax([density for _, density in peaks], axis=0)
        return np.array([peaks[k][0][person] for person, k in enumerate(best)])

    def _climb(self, people: Floats, means: Floats, precision: Floats) -> tuple[Floats, Floats]:
        density, each = self.density(people[None], means, precision)[0], np.arange(len(people))
        trust = np.full(len(people), _LONGEST_STEP)
        for _ in range(_MOST_STEPS):
            gradient, information = self.quadratics(people)
            gradient -= (people - means) @ precision
            step = np.linalg.solve(information + precision, gradient[..., None])[..., 0]
            length = np.linalg.norm(step / self._sds, axis=1) + 1e-12
            step *= np.minimum(trust / length, 1)[:, None]
            tried = np.concatenate([people[None], people + _STEP_SHARES[:, None, None] * step])
            densities = np.vstack([density, self.density(tried[1:], means, precision)])
            best = densities.argmax(axis=0)
            trust = np.where(best, _LONGEST_STEP, np.minimum(trust, length) * _STEP_SHARES[-1] / 2)
            before, people, density = density, tried[best, each], densities[best, each]
            is_promising = (best == 0) & ((gradient * step).sum(axis=1) > 10 * _SMALL_GAIN)
            if (is_promising | (density > before + _SMALL_GAIN)).mean() < _STRAGGLERS:
                break
        return people, density
