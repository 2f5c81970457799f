"""The joint likelihood of all the responses to each item."""

import dataclasses

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...engine import normal_rule
from ...inference.problem import Problem
from ...likelihood.cells import NO_RESPONSE
from ...likelihood.objectives import Scores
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
        self._contaminants = single.contaminants
        freedom = single.settings.freedom
        freedom = dataclasses.replace(freedom, free=[n for n in freedom.free if n != "eta"])
        settings = dataclasses.replace(single.settings, freedom=freedom, contaminants=0)
        trials = trials[single.used]
        copies = trials.iloc[np.tile(np.arange(len(trials)), nodes)]
        copies = copies.assign(**{ITEM.name: deviates.repeat(len(trials))})
        self._given_item = Problem(
            _with_variances(single.design.model), copies, settings
        ).objective()
        self.design, self.fastest = self._given_item.design, self._given_item.fastest

        # A `Likelihood` has the terms of censored trials last.
        is_censored, items = single.trials.outcomes == NO_RESPONSE, item_numbers(trials)
        by_item = np.argsort(items, kind="stable")
        places = np.argsort(np.argsort(np.tile(is_censored, nodes), kind="stable"))
        self._places = places.reshape(nodes, -1)[:, by_item]
        self._firsts = np.flatnonzero(np.diff(items[by_item], prepend=-1))
        self._other = np.where(
            is_censored,
            self._contaminants.survival(self.design.model.deadline),
            self._contaminants.density(single.trials.rts) / 2,
        )[:, by_item].copy()
        self.weights = np.ones(len(self._firsts))

    def __call__(self, values: Floats) -> Scores:
        given = self._given_item(values)
        penalty = given.loss + given.terms.sum(axis=1)
        densities = np.exp(given.terms).take(self._places, axis=1)  # [set, node, trial]
        # Each presentation is a contaminant or not on its own, so single trials give the share.
        marginal = self._node_weights @ densities
        mixed, shares = self._contaminants.mix(marginal, self._other)
        mixed += 1e-300
        # As ratios to the marginal, the product over many presentations cannot underflow.
        ratios = (
            1
            + (densities - marginal[:, None])
            * ((1 - shares.sum(axis=1, keepdims=True)) / mixed)[:, None]
        )
        dependence = self._node_weights @ np.multiply.reduceat(ratios, self._firsts, axis=2)
        terms = np.add.reduceat(np.log(mixed), self._firsts, axis=1)
        terms += np.log(np.maximum(dependence, 1e-300))
        return Scores(penalty - terms.sum(axis=1), terms, shares)
