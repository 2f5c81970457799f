"""The joint likelihood of all the responses to each item."""

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...engine import normal_rule
from ...inference.problem import Problem
from ...likelihood.objective import Scores
from ...likelihood.trialwise import Densities
from ...model import Network, Param, sqrt
from .curves import LARGEST_ETA
from .items import ITEM, with_added_drift
from .pairs import item_numbers

# A likelihood has a slope at a variance of 0, but none at an SD of 0.
VARIANCES = EXTERNAL, INTERNAL = "external_variance", "internal_variance"


def _with_variances(model: Network) -> Network:
    largest = (LARGEST_ETA * model.params["s"]) ** 2
    external, internal = (Param(name, 0, (0, largest)) for name in VARIANCES)
    return with_added_drift(model.set(eta=sqrt(internal)), ITEM * sqrt(external))


class PairLikelihood:
    """An objective whose terms are items, each integrated over the drift that its trials share.

    Args:
        single: The problem of fitting the same trials as if they were independent.
        trials: Those trials.
        nodes: The number of quadrature nodes.
    """

    def __init__(self, single: Problem, trials: pd.DataFrame, nodes: int) -> None:
        deviates, self._node_weights = normal_rule(nodes)
        self._contaminants, options = single.contaminants, single.options
        ranges = {s.param: (s.low, s.high) for s in single.design.slots.slots if s.param != "eta"}
        options = options.replace(free=[], bounds=ranges)
        trials = trials[single.kept]
        items = item_numbers(trials)
        by_item = np.argsort(items, kind="stable")
        # The trials once for each node, in the order of their items.
        copies = trials.iloc[np.tile(by_item, nodes)]
        copies = copies.assign(**{ITEM.name: deviates.repeat(len(trials))})
        given = Problem(_with_variances(single.design.model), copies, options, in_cells=True)
        given = given.cut(single.truncation())
        self.design = given.design.changed(resolution=single.design.resolution)
        self._given_item, self.fastest = (
            Densities(self.design, given.trials),
            given.objective().fastest,
        )
        self._firsts = np.flatnonzero(np.diff(items[by_item], prepend=-1))
        ordered = Densities(single.design, single.trials.take(by_item))
        self._other, self.weights = (
            ordered.of_contaminants(self._contaminants),
            np.ones(len(self._firsts)),
        )

    def __call__(self, values: Floats) -> Scores:
        densities, kept, penalty = self._given_item.of_model(values)
        shape = len(values), len(self._node_weights), -1  # [set, node, trial]
        densities, weights = densities.reshape(shape), self._node_weights[:, None]
        if kept is not None:  # An item whose trials all survived trimming is likelier to be easy.
            weights = weights * np.multiply.reduceat(kept.reshape(shape), self._firsts, axis=2)
            weights /= weights.sum(axis=1, keepdims=True)
        # Each presentation is a contaminant or not on its own, so single trials give the share.
        marginal = self._node_weights @ densities
        mixed, shares = self._contaminants.mix(marginal, self._other, np.ones(marginal.shape[1]))
        mixed += 1e-300
        # As ratios to the marginal, the product over many presentations cannot underflow.
        from_model = (1 - shares.sum(axis=1, keepdims=True)) / mixed
        ratios = 1 + (densities - marginal[:, None]) * from_model[:, None]
        dependence = (weights * np.multiply.reduceat(ratios, self._firsts, axis=2)).sum(axis=1)
        terms = np.add.reduceat(np.log(mixed), self._firsts, axis=1)
        terms += np.log(np.maximum(dependence, 1e-300))
        return Scores(penalty - terms.sum(axis=1), terms, shares)
