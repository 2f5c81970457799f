"""Drawing many studies from a pool of fitted people, and testing each as its author would.

A study is a column of counts of the pool's members, so thousands are tested side by side.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy

from ...arrays import Floats, Integers
from ..selection import biases, protected
from .pool import BLOCKS

STUDIES = 5000  # Their own error is at most 0.007.
_BOOTSTRAPS, _BOOTSTRAP_STUDIES = 40, 200  # They give an error to about a tenth of itself.
_NODES = 24  # In each half of 0 to 1. They are exact up to 47 people, and within 1e-6 at 1,000.

Test: TypeAlias = Callable[[Floats, int], np.ndarray]
"""From counts as [group, member, study] and a group's size, to verdicts as [study, ...]."""


class Rates(NamedTuple):
    """How often a test gives each verdict, as [size, ...]."""

    estimate: Floats
    se: Floats
    bootstraps: Floats  # The same from other pools that might have been simulated, on a first axis.


def rank_sum(estimates: Floats, alpha: float) -> Test:
    """The Mann-Whitney test, for estimates as [member, group, quantity].

    Estimates on a ridge have wild outliers, which would take most of a t test's power.
    """
    quantities = estimates.transpose(2, 1, 0)
    # Estimates at a bound are tied, which lowers the variance of the ranks.
    untied = [1 - ((np.unique(q, return_counts=True)[1] / q.size) ** 3).sum() for q in quantities]

    def test(counts: Floats, size: int) -> np.ndarray:
        sums = np.column_stack([_sum_of_signs(*own, *counts) for own in quantities])
        return _is_significant(sums, size**2 * (2 * size + 1) / 3 * np.array(untied), alpha)

    return test


def signed_rank(changes: Floats, alpha: float) -> Test:
    """Wilcoxon's test, for changes within people as [member, quantity]."""
    untied = 1 - (changes == 0).mean(axis=0) ** 3

    def test(counts: Floats, size: int) -> np.ndarray:
        # The signed ranks add up to the signs of the sums of all pairs (Tukey, 1949).
        pairs = [_sum_of_signs(-own, own, counts[0], counts[0]) for own in changes.T]
        sums = (np.column_stack(pairs) + counts[0].T @ np.sign(changes)) / 2
        return _is_significant(sums, size * (size + 1) * (2 * size + 1) / 6 * untied, alpha)

    return test


def _sum_of_signs(first: Floats, second: Floats, of_first: Floats, of_second: Floats) -> Floats:
    """For each study, the sum of sign(second - first) over all its pairs of people."""
    order = np.argsort(first)
    below = np.zeros((len(first) + 1, of_first.shape[1]), of_first.dtype)
    for rank, member in enumerate(order):  # Faster than cumsum down the rows.
        np.add(below[rank], of_first[member], out=below[rank + 1])
    lower, not_higher = (np.searchsorted(first[order], second, side) for side in ("left", "right"))
    return np.asarray(
        np.einsum("ms,ms->s", of_second, below[lower] + below[not_higher] - below[-1])
    )


def _is_significant(sums: Floats, variance: Floats, alpha: float) -> np.ndarray:
    """By the normal approximation with a continuity correction. The sums go in steps of 2."""
    return np.asarray(np.abs(sums) - 1 > -scipy.special.ndtri(alpha / 2) * np.sqrt(variance))


def protected_exceedance(leads: Floats, counts: Floats) -> Floats:
    """Random-effects selection between two models, by quadrature over the first one's frequency.

    Args:
        leads: The first model's lead in log evidence, for each member of the pool.
        counts: As [member, study].
    """
    each = np.array([_exceedance_and_risk(leads + bias, counts) for bias in biases(2) @ [1, -1]])
    return protected(each[:, 0].mean(axis=0), each[:, 1].max(axis=0), 2)


def _exceedance_and_risk(leads: Floats, counts: Floats) -> tuple[Floats, Floats]:
    nodes, widths = scipy.special.roots_sh_legendre(_NODES)
    frequency, share = np.concatenate([nodes, 1 + nodes]) / 2, scipy.special.expit(leads)[:, None]
    logs = counts.T @ np.log(2 * (share * frequency + (1 - share) * (1 - frequency)))
    peak = logs.max(axis=1)
    below, above = (np.exp(logs - peak[:, None]).reshape(-1, 2, _NODES) @ widths / 2).T
    return above / (below + above), scipy.special.expit(-peak - np.log(below + above))


def selection(leads: Floats, alpha: float) -> Test:
    """For leads as [member, pair]. The verdicts, as [study, pair, 2], are for and against."""

    def test(counts: Floats, size: int) -> np.ndarray:
        chances = np.column_stack([protected_exceedance(own, counts[0]) for own in leads.T])
        return np.stack([chances > 1 - alpha, chances < alpha], axis=-1)

    return test


def rates(
    test: Test, blocks: Integers, sizes: list[int], groups: int, rng: np.random.Generator
) -> Rates:
    """The test's rates in studies of rising `sizes`, with errors from a bootstrap of the blocks."""

    def in_studies(pools: list[Integers], studies: int) -> Floats:
        found = []
        for counts, size in _studies(pools, len(blocks), sizes, (groups, studies), rng):
            verdicts = test(counts, size)
            found.append(verdicts.reshape(len(pools), studies, *verdicts.shape[1:]).mean(axis=1))
        return np.stack(found, axis=1)

    estimate = in_studies([np.arange(len(blocks))], STUDIES)[0]
    members = [np.flatnonzero(blocks == block) for block in np.unique(blocks)]
    # Drawing one block too few undoes the bootstrap's bias in a small sample (Rao & Wu, 1988).
    chosen = rng.integers(len(members), size=(_BOOTSTRAPS, BLOCKS - 1))
    pools = [np.concatenate([members[k] for k in own]) for own in chosen]
    bootstraps = in_studies(pools, _BOOTSTRAP_STUDIES)
    of_studies = (bootstraps * (1 - bootstraps)).mean(axis=0) / (_BOOTSTRAP_STUDIES - 1)
    of_pool = np.maximum(bootstraps.var(axis=0, ddof=1) - of_studies, 0)
    return Rates(estimate, np.sqrt(of_pool + estimate * (1 - estimate) / STUDIES), bootstraps)


def _studies(
    pools: list[Integers],
    members: int,
    sizes: list[int],
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> Iterator[tuple[np.ndarray, int]]:
    """Each size adds people to the studies of the size before, so that the curves are smooth."""
    counts = np.zeros((shape[0], members, shape[1] * len(pools)), np.float32)
    groups, studies = np.indices(counts.shape[::2])
    for size, more in zip(sizes, np.diff(sizes, prepend=0), strict=True):
        for _ in range(more):
            counts[groups, np.hstack([rng.choice(pool, shape) for pool in pools]), studies] += 1
        yield counts, size
