"""The population that people are drawn from, and its prior.

Person i's parameters, on their scales, are normal with mean `predictors[i] @ coefficients` and
covariance Σ. The coefficients have a normal prior. Σ has that of Huang and Wand (2013): each SD is
half-t, and with 2 degrees of freedom each correlation is uniform.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from .between import Between
from .priors import SlotPrior
from .scales import to_values

# People's shares of contaminants are Dirichlet. This is the mean and SD of the log of its
# concentration. At 100 and a mean share of 1%, the shares' SD is 1% too.
LOG_CONCENTRATION = float(np.log(100)), 1.0


class Draws(NamedTuple):
    """Values of everything unknown. Each array starts with the same axes, such as [chain, draw].

    Attributes:
        coefficients: [term, slot], on the slots' scales, as are the next two.
        covariance: [slot, slot], between people.
        people: [person, slot].
        shares: [sitting, kind], of contaminants. A sitting is one person's trials in one task.
        contamination: [task, term * kind + 1]: the coefficients of the log odds of each kind's
            mean share against the model's, and last the log of the Dirichlet's concentration.
    """

    coefficients: Floats
    covariance: Floats
    people: Floats
    shares: Floats
    contamination: Floats


class Population:
    """The model of people, for the slots of all tasks.

    Attributes:
        mean: Of the coefficients' prior, as [term, slot].
        covariance: Of that prior, as [term, slot, slot]. The terms are independent.
        share_priors: For each task, the mean and SD of each kind's log odds, and an effect's SD.
    """

    def __init__(
        self, names: list[str], params: Sequence[str], priors: list[SlotPrior], between: Between,
        df: float, share_priors: Floats,
    ) -> None:  # fmt: skip
        self.names, self.priors, self.between, self.df = names, priors, between, df
        self.share_priors, self.predictors = share_priors, between.predictors
        self.scales = [prior.scale for prior in priors]
        self.spreads = np.array([prior.spread for prior in priors])
        self.mean = np.zeros((len(between.terms), len(names)))
        self.mean[0] = [prior.mean for prior in priors]
        sds = np.array([prior.sd for prior in priors])
        # Levels of one parameter share as much of their variance as leaves `contrast` between two.
        shared = np.sqrt([max(p.sd**2 - p.contrast**2 / 2, 0) if p.contrast else 0 for p in priors])
        centres = np.outer(shared, shared) * np.equal.outer(params, params)
        np.fill_diagonal(centres, sds**2)
        effects = np.diag([prior.effect**2 for prior in priors])
        self.covariance = np.array([centres, *[effects] * (len(between.terms) - 1)])
        self.precision = np.linalg.inv(self.covariance)

    def to_values(self, latent: Floats) -> Floats:
        return to_values(self.scales, latent)

    def contamination_prior(self, kinds: int) -> Floats:
        """The means and the SDs of `Draws.contamination`, which are independent normals."""
        effects = kinds * (len(self.between.terms) - 1)
        each = [
            [(mean, sd)] * kinds + [(0, effect)] * effects + [LOG_CONCENTRATION]
            for mean, sd, effect in self.share_priors
        ]
        return np.moveaxis(np.array(each), -1, 0).copy()

    def draw(self, count: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Coefficients, covariances and people from the prior."""
        size, roots = len(self.names), np.linalg.cholesky(self.covariance)
        normals = rng.standard_normal((count, *self.mean.shape))
        coefficients = self.mean + np.einsum("tjk,ntk->ntj", roots, normals)
        scales = 2 * self.df * rng.gamma(0.5, self.spreads**2, (count, size))
        factors = bartlett(self.df + size - 1, size, rng, count) / np.sqrt(scales)[:, :, None]
        roots = np.linalg.inv(factors)
        deviations = rng.standard_normal((count, len(self.predictors), size)) @ roots
        return coefficients, roots.mT @ roots, self.predictors @ coefficients + deviations


def bartlett(df: float, size: int, rng: np.random.Generator, count: int) -> Floats:
    """Lower triangles A for which A A' is Wishart with the identity as its scale."""
    factors, each = np.tril(rng.standard_normal((count, size, size)), -1), np.arange(size)
    factors[:, each, each] = np.sqrt(rng.chisquare(df - each, (count, size)))
    return factors


def concentrations(contamination: Floats, predictors: Floats) -> Floats:
    """The Dirichlet's parameters for people with these predictors, with the model's last."""
    coefficients = contamination[..., :-1].reshape(
        *contamination.shape[:-1], predictors.shape[-1], -1
    )
    total = np.exp(contamination[..., -1:])
    odds = np.exp(np.einsum("...t,...tk->...k", predictors, coefficients))
    odds = np.concatenate([odds, np.ones_like(total)], axis=-1)
    return np.asarray(total * odds / odds.sum(axis=-1, keepdims=True))


def draw_shares(parameters: Floats, rng: np.random.Generator) -> Floats:
    """The contaminants' shares, from a Dirichlet along the last axis."""
    gammas = rng.standard_gamma(parameters)
    return np.asarray(gammas[..., :-1] / gammas.sum(axis=-1, keepdims=True))
