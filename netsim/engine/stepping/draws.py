"""Values for a model's once-a-trial draws: at random, or as quadrature nodes."""

import functools
import math

import numpy as np

from ...arrays import Floats
from ...errors import ModelError

_WIDEST_NORMAL_NODE = 4.8


def _beta_shape(sd: float) -> float:
    if not 0 <= sd < 0.5:
        raise ModelError(f"The sd of ns.beta must be from 0 to below 0.5, not {sd:g}.")
    return (1 / (4 * sd * sd) - 1) / 2


def sample(
    kind: str, spread: float, shared: float, count: int, passes: int,
    rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """Values for `count` trials, of which each run of `passes` shows one item."""
    if not 0 <= shared <= 1:
        raise ModelError(f"The shared part of a variance must be from 0 to 1, not {shared:g}.")
    if passes == 1 or shared == 0:
        if kind == "beta":
            return rng.beta(shape := _beta_shape(spread), shape, count) - 0.5
        return spread * (
            rng.standard_normal(count) if kind == "normal" else rng.random(count) - 0.5
        )

    from scipy import special

    # A Gaussian copula leaves each trial's own distribution as it was. For uniforms, this
    # correlation between the normals gives the share exactly; for betas, very nearly.
    correlation = min(1, 2 * math.sin(math.pi * shared / 6)) if kind == "uniform" else shared
    normals = rng.standard_normal((count // passes, 1 + passes))
    mixed = (correlation**0.5 * normals[:, :1] + (1 - correlation) ** 0.5 * normals[:, 1:]).ravel()
    if kind == "beta":
        shape = _beta_shape(spread)
        return np.asarray(special.betaincinv(shape, shape, special.ndtr(mixed)) - 0.5)
    return np.asarray(spread * (mixed if kind == "normal" else special.ndtr(mixed) - 0.5))


def nodes(kind: str, spreads: Floats, count: int) -> tuple[Floats, Floats]:
    """Quadrature values and weights, each with a row for each spread."""
    if kind == "beta":
        rules = np.array([_beta_rule(sd, count) for sd in spreads.tolist()])
        return rules[:, 0], rules[:, 1]
    values, weights = normal_rule(count) if kind == "normal" else _beta_rule(12**-0.5, count)
    return spreads[:, None] * values, np.broadcast_to(weights, (len(spreads), count))


@functools.cache
def normal_rule(count: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite for few nodes. Past that, even spacing copes better with a steep logistic."""
    if count <= 8:
        values, weights = np.polynomial.hermite_e.hermegauss(count)
    else:
        values = np.linspace(-_WIDEST_NORMAL_NODE, _WIDEST_NORMAL_NODE, count)
        weights = np.exp(-(values**2) / 2)
    return values, weights / weights.sum()


@functools.lru_cache(maxsize=256)
def _beta_rule(sd: float, count: int) -> tuple[Floats, Floats]:
    """By Golub and Welsch's method, since scipy's Gauss-Jacobi rule overflows for a small sd."""
    if sd < 1e-9 or count == 1:
        return np.zeros(count), np.full(count, 1 / count)
    k, twice = np.arange(2, count), 2 * _beta_shape(sd)
    rest = np.sqrt(k * (k + twice - 2) / ((2 * k + twice - 1) * (2 * k + twice - 3))) / 2
    values, vectors = np.linalg.eigh(np.diag([sd, *rest], -1))
    return values, vectors[0] ** 2
