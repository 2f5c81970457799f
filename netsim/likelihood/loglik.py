"""The likelihood for users."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..data import Source
from ..errors import LimitError, ModelError
from ..results.checks import ModelLike, checked_count, checked_seed, checked_sets
from .continuous import continuous
from .displays import for_stimuli
from .layout import SIMULATIONS, lay_out, trials_for
from .trialwise import Densities

_BATCH = 256  # Sets solved at once. More are no faster, and take more memory.
_TRIALWISE_BATCH = 16  # Each such set is solved at many nodes.
_LARGEST_PENALTY = 1.0  # A fit at the very edge of what is possible may pass it by this much.


def loglik(
    model: ModelLike,
    trials: Source,
    params: pd.DataFrame | Mapping[str, ArrayLike] | None = None,
    *,
    by_response: bool | Mapping[str, str] = False,
    simulations: int = SIMULATIONS,
    seed: int = 0,
) -> Floats:
    """Each trial's log density under a model, in the order of the rows, with no contaminants.

    Trimmed and unanswered trials count as they do in `ns.fit`. A trial that the model cannot give
    has -inf, and one beyond the limits that the data were trimmed to has NaN.

    Args:
        model: Any model. A network is scored in the form that `ns.continuous` gives it.
        trials: A table of trials, or anything that `ns.read_trials` reads.
        params: Many sets of parameters to score at once: a column of values for each parameter
            that differs between them.
        by_response: As in `ns.fit`.
        simulations: Trials a condition, if the model has no exact solution.
        seed: The seed for those trials.

    Returns:
        An array with a value for each trial. With `params`, it has such a row for each set.
    """
    (network,), trials = for_stimuli([model], trials, by_response)
    network = continuous(network)
    table, sets = trials_for([network], trials), checked_sets(network, params)
    network = network.with_own_values(*sets)
    design, observed, kept, _ = lay_out(
        network, table, {name: [] for name in sets}, {}, by_response,
        checked_count("simulations", simulations), checked_seed(seed),
    )  # fmt: skip
    values = np.array([sets[name] for name in design.slots.names]).T if sets else np.empty((1, 0))
    logs = np.full((len(values), len(table)), np.nan)
    checked, rough = (Densities(design.changed(resolution=level), observed) for level in (None, 0))
    size = 1 if design.is_filtered else _TRIALWISE_BATCH if design.is_trialwise else _BATCH
    for first in range(0, len(values), size):
        densities, is_possible = _densities(checked, rough, values[first : first + size])
        if params is None and not is_possible[0]:
            raise ModelError(
                f"In {network.name}, the range of starts passes a bound, or RTs could be negative."
            )
        with np.errstate(divide="ignore"):
            logs[first : first + size, kept] = np.log(densities * is_possible[:, None])
    return logs[0] if params is None else logs


def _densities(checked: Densities, rough: Densities, values: Floats) -> tuple[Floats, np.ndarray]:
    """With whether each set is possible. One that is not may defeat the solver's check."""
    try:
        densities, _, penalty = checked.of_model(values)
    except LimitError:
        if checked.design.is_filtered:  # It has no such check.
            raise
        densities, _, penalty = rough.of_model(values)
        if (is_possible := penalty <= _LARGEST_PENALTY).any():
            densities[is_possible] = checked.of_model(values[is_possible]).densities
    return densities, penalty <= _LARGEST_PENALTY
