"""From what a condition's `starts` gives to the states that the engine sets.

Under a rule such as `ns.logistic` the state is not the activation, and `ns.record` gives
activations. Taking those for states would start every trial from the wrong place.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..arrays import Floats
from ..errors import ModelError
from .expressions.nodes import ELEMENT, OPERATIONS, Expr
from .expressions.traversal import walk
from .parts.modules import Module, finite_array
from .parts.rules import STATE
from .parts.starts import Starts
from .structure import Structure

# States at which an activation function is sampled, to find its range and to see that it only
# rises or falls. They are dense near 0 and reach ±1.6 million.
_TRIAL_STATES = np.sinh(np.linspace(-15, 15, 301))[:, None]
_HALVINGS = 75  # Bisection narrows that whole span to below 1e-16.
# An activation fixes its state if all the states that give it lie this close, relatively. For a
# logistic that holds until it is within about 1e-14 of 1.
_WIDEST_DOUBT = 1e-3


def starting_states(
    starts: Starts, structure: Structure, row: Sequence[float] | Floats, trials: int
) -> Floats:
    """The states as [trial, element], given the `row` of values of the structure's inputs."""
    if not isinstance(starts, Starts):
        raise ModelError(f"A starts function must return ns.Starts, not {type(starts).__name__}.")
    given: Any = starts.states
    holds = starts.holds
    if hasattr(given, "columns") and set(structure.element_names) <= set(given.columns):
        given, holds = given[structure.element_names], holds or "activations"
    states = finite_array(given, (trials, structure.size), "The starting states")
    two_faced = [module for module in structure.modules if module.rule.activation is not STATE]
    if holds == "states" or not two_faced:
        return states
    states, inputs = states.copy(), dict(zip(structure.inputs, np.ravel(row), strict=True))
    for module in two_faced:
        own = states[:, structure.offsets[module.name] :][:, : len(module)]
        activation = _activation_function(module, inputs)
        if holds == "activations":
            own[:] = _inverted(activation, own, module)
        elif _could_be_activations(activation, own):
            raise ModelError(
                f"The starting values of {module.name} could be states or activations, which "
                f"differ under its {module.rule.name} rule. Write ns.Starts(..., "
                "holds='activations') for values from ns.record, or holds='states'."
            )
    return states


def _activation_function(module: Module, inputs: dict[str, float]) -> Callable[[Floats], Floats]:
    formula = module.rule.activation
    nodes = list(walk([formula]))
    if formula.depends & ~ELEMENT or any(node.op == "dt" for node in nodes):
        raise ModelError(
            f"The activation of {module.name} depends on more than its state, so it can start "
            "only from states. Write ns.Starts(..., holds='states')."
        )

    def activation(states: Floats) -> Floats:
        known: dict[Expr, Any] = {STATE: states}
        with np.errstate(all="ignore"):
            for node in nodes:
                if node.args:
                    known[node] = OPERATIONS[node.op](*(known[arg] for arg in node.args)) * 1.0
                elif node is not STATE:
                    known[node] = inputs[node.data] if node.op == "input" else node.data
        return np.asarray(known[formula] + np.zeros((len(states), len(module))))

    return activation


def _could_be_activations(activation: Callable[[Floats], Floats], values: Floats) -> bool:
    """Not if any is out of range, if all are at its ends (as 0 is), or if it makes no odds."""
    sampled = activation(_TRIAL_STATES)
    low, high = np.nanmin(sampled, axis=0), np.nanmax(sampled, axis=0)
    is_in_range = ((low <= values) & (values <= high)).all()
    is_any_inside = ((low < values) & (values < high)).any()
    return bool(is_in_range and is_any_inside and (activation(values) != values).any())


def _inverted(activation: Callable[[Floats], Floats], wanted: Floats, module: Module) -> Floats:
    """The states that have these activations, by bisection for the first and the last such."""
    sampled = activation(_TRIAL_STATES)
    direction = np.where(sampled[-1] >= sampled[0], 1, -1)
    ends = []
    for is_before in (np.less, np.less_equal):
        low, high = (np.full(wanted.shape, state) for state in _TRIAL_STATES[[0, -1], 0])
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            before = is_before(direction * activation(middle), direction * wanted)
            low, high = np.where(before, middle, low), np.where(before, high, middle)
        ends.append(high)
    states: Floats = (ends[0] + ends[1]) / 2
    is_fixed = abs(ends[1] - ends[0]) <= _WIDEST_DOUBT * (1 + abs(states))
    is_fixed &= np.isclose(activation(states), wanted, rtol=1e-9, atol=1e-14)
    is_fixed &= (direction * sampled[1:] >= direction * sampled[:-1]).all(axis=0)
    for trial, element in np.argwhere(~is_fixed):
        raise ModelError(
            f"No single state of {module.name}:{module.elements[element]} has the activation "
            f"{wanted[trial, element]:g}. Give its states: ns.Starts(..., holds='states')."
        )
    return states
