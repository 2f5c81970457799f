"""Laying out an experiment: blocks of trials, with the conditions in set proportions."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..arrays import Integers
from ..errors import ModelError
from ..limits import TRIALS, check_limit
from .checks import checked_count, checked_seed

Mix: TypeAlias = Sequence[str] | Mapping[str, float]
"""Conditions that are equally frequent, or each condition's share."""


def sequence(
    conditions: Mix | Sequence[Mix],
    trials: int = 100,
    *,
    blocks: int | None = None,
    subjects: int | None = None,
    seed: int | None = None,
) -> pd.DataFrame:
    """Lay out trials in blocks, each in a random order, for `ns.simulate(model, sequence=...)`.

    Args:
        conditions: Names that are equally frequent, or a mapping from names to their shares.
            A list of those gives each block its own, in turn.
        trials: How many in each block. Each condition has its share, as nearly as whole trials
            allow.
        blocks: How many. By default one, or one for each entry of a list of mixes.
        subjects: Give this many subjects an order each. Otherwise there is one order.
        seed: The same seed gives the same orders.

    Returns:
        A row for each trial, with any `subject`, then `block`, `trial` and `condition`. Trials are
        numbered from 1 through all the blocks.
    """
    is_listed = isinstance(conditions, list | tuple) and not any(
        isinstance(each, str) for each in conditions
    )
    given: Any = conditions if is_listed and conditions else [conditions]
    mixes, trials = [_shares(each) for each in given], checked_count("trials", trials)
    blocks = len(mixes) if blocks is None else checked_count("blocks", blocks)
    people = 1 if subjects is None else checked_count("subjects", subjects)
    if blocks < len(mixes):
        raise ModelError(f"There are {len(mixes)} mixes of conditions, but only {blocks} blocks.")
    check_limit("trials", trials * blocks * people, TRIALS)
    names = list(dict.fromkeys(name for mix in mixes for name in mix))
    each_mix = np.array([_block(mix, names, trials) for mix in mixes])
    codes = np.tile(each_mix[np.arange(blocks) % len(mixes)], (people, 1))
    codes = np.random.default_rng(checked_seed(seed)).permuted(codes, axis=1)
    columns = {
        "block": np.tile(np.arange(1, blocks + 1).repeat(trials), people),
        "trial": np.tile(np.arange(1, blocks * trials + 1), people),
        "condition": pd.Categorical.from_codes(codes.ravel(), pd.Index(names)),
    }
    labels = {} if subjects is None else {"subject": numbered(people, blocks * trials)}
    return pd.DataFrame(labels | columns)


def numbered(subjects: int, trials: int) -> pd.Categorical:
    """A column of subjects from "1" up, as text, which is how `ns.read_trials` gives them."""
    names = pd.Index([str(k + 1) for k in range(subjects)])
    return pd.Categorical.from_codes(np.arange(subjects).repeat(trials), names)


def _shares(mix: Any) -> dict[str, float]:
    if isinstance(mix, str):
        mix = [mix]
    if not isinstance(mix, Mapping | list | tuple) or not all(isinstance(n, str) for n in mix):
        raise ModelError(f"Expected names of conditions, or a share for each, not {mix!r}.")
    shares = dict(mix) if isinstance(mix, Mapping) else {name: mix.count(name) for name in mix}
    is_sound = all(
        isinstance(share, Real) and 0 <= float(share) < np.inf for share in shares.values()
    )
    if not (is_sound and sum(shares.values()) > 0):
        raise ModelError(f"A block needs conditions with shares of 0 or more, not {mix!r}.")
    return {name: share / sum(shares.values()) for name, share in shares.items()}


def _block(shares: dict[str, float], names: list[str], trials: int) -> Integers:
    """The conditions' numbers, apportioned by the method of largest remainders."""
    quotas = np.array([shares.get(name, 0.0) for name in names]) * trials
    counts = np.floor(quotas).astype(int)
    counts[np.argsort(counts - quotas, kind="stable")[: trials - counts.sum()]] += 1
    for name in (
        name for name, quota, n in zip(names, quotas, counts, strict=True) if quota > n == 0
    ):
        raise ModelError(f"A block of {trials} trials is too short to hold one of {name!r}.")
    return np.arange(len(names)).repeat(counts)
