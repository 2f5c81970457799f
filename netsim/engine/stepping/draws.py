"""Values for a model's once-a-trial draws, at random."""

import math

import numpy as np

from ...arrays import Floats
from ...errors import ModelError


def beta_shape(sd: float) -> float:
    if not 0 <= sd < 0.5:
        raise ModelError(f"The sd of ns.beta must be from 0 to below 0.5, not {sd:g}.")
    return (1 / (4 * sd * sd) - 1) / 2


def sample(
    kind: str, spread: float, shared: float, shape: float, count: int, passes: int,
    rng: np.random.Generator,
) -> Floats:  # fmt: skip
    """Values for `count` trials, of which each run of `passes` shows one item."""
    if not 0 <= shared <= 1:
        raise ModelError(f"The shared part of a variance must be from 0 to 1, not {shared:g}.")
    if kind == "gamma" and not shape > 0:
        raise ModelError(f"The shape of ns.gamma must be above 0, not {shape:g}.")
    if passes == 1 or shared == 0:
        if kind == "beta":
            return rng.beta(shape := beta_shape(spread), shape, count) - 0.5
        if kind == "gamma":
            return spread * (rng.standard_gamma(shape, count) - shape) / math.sqrt(shape)
        if kind == "truncated_normal":
            return _truncated(rng.standard_normal(count), abs(spread), shape)
        return spread * (
            rng.standard_normal(count) if kind == "normal" else rng.random(count) - 0.5
        )

    from scipy import special

    # A Gaussian copula leaves each trial's own distribution as it was. For uniforms, this
    # correlation between the normals gives the share exactly; for the others, nearly.
    correlation = min(1, 2 * math.sin(math.pi * shared / 6)) if kind == "uniform" else shared
    normals = rng.standard_normal((count // passes, 1 + passes))
    mixed = (correlation**0.5 * normals[:, :1] + (1 - correlation) ** 0.5 * normals[:, 1:]).ravel()
    if kind == "beta":
        shape = beta_shape(spread)
        return np.asarray(special.betaincinv(shape, shape, special.ndtr(mixed)) - 0.5)
    if kind == "gamma":
        gammas = special.gammainccinv(shape, special.ndtr(-mixed))
        return np.asarray(spread * (gammas - shape) / math.sqrt(shape))
    if kind == "truncated_normal":
        return _truncated(mixed, abs(spread), shape)
    return np.asarray(spread * (mixed if kind == "normal" else special.ndtr(mixed) - 0.5))


def _truncated(normals: Floats, sd: float, limit: float) -> Floats:
    """The same quantiles of a normal cut at `limit`. Logs keep them right far out in its tail."""
    from scipy import special

    beyond = special.log_ndtr(-normals) + special.log_ndtr(-limit / sd)
    return np.asarray(-sd * special.ndtri_exp(beyond))
