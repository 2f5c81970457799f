"""A model with memory is shown within a simulated experiment, so that its memory is a usual one."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ..model import Network, Param
from ..results.sequences import sequence
from ..results.simulation import simulate
from .state import State

_SUBJECTS = 32  # They are stepped side by side.
_TRIALS_A_CONDITION, _MOST_TRIALS = 96, 320  # For each subject. The limit keeps a slider quick.
_MOST_MEMORY_VALUES = 5_000_000  # A weight that learns is a column of the experiment's table.


class Experiment(NamedTuple):
    """The trials that count, and the model with its memory as one of them began."""

    trials: pd.DataFrame
    held: Network


def experiment(state: State) -> Experiment:
    """All the conditions in a random order. With `state.before`, that precedes each trial."""
    model, memories = state.runnable, [each.name for each in state.base.structure.memories]
    names = state.conditions if state.before is None else state.neighbours
    most = min(_MOST_TRIALS, _MOST_MEMORY_VALUES // (_SUBJECTS * len(memories)))
    each = min(_TRIALS_A_CONDITION, most // len(names) // (1 if state.before is None else 2))
    order = sequence(names, max(each, 1) * len(names), subjects=_SUBJECTS, seed=0)
    order = order[["subject", "condition"]].astype({"condition": str})
    if state.before is not None:
        order = pd.concat([order.assign(condition=state.before), order]).sort_index(kind="stable")
    all_memory = len(memories) > len(model.memories)
    trials = simulate(model, sequence=order.reset_index(drop=True), seed=0, all_memory=all_memory)
    trials = trials if state.before is None else trials.iloc[1::2]
    own = trials[trials["condition"] == state.condition]
    shown = own.iloc[np.random.default_rng(state.seed).integers(len(own))]
    return Experiment(trials, held_at(model, {name: float(shown[name]) for name in memories}))


def held_at(model: Network, memory: dict[str, float]) -> Network:
    """A model of single trials, in which each memory is a parameter with the given value."""
    frozen, structure = model.freeze(), model.structure
    static = frozen.replace(
        modules={module.name: module for module in structure.modules},
        links=structure.links,
        memories={},
        carries={},
        declared={**frozen.declared, **{name: Param(name, 0.0) for name in memory}},
        values={**frozen.values, **memory},
    )
    return Network.from_frozen(static)
