"""`ns.train`, and what it returns."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...engine import Learner, Method
from ...errors import ModelError, unknown
from ...limits import STEPS, TRIALS, check_limit
from ...model import Elements, Network, Param
from ...model.graph import present_weight
from ...results.checks import ModelLike, checked_count, checked_group, checked_model, checked_seed
from .layers import Layers, Pairs
from .patterns import Pattern, checked_patterns, tabulated

_CHOICES = {
    "rule": ("backpropagation", "delta"),
    "error": ("squared", "cross-entropy"),
    "update": ("pattern", "epoch"),
}
# Patterns shown times weights, in one call of the kernel: under a second, so Ctrl-C is heard.
_WORK_IN_A_CALL = 10**8
_LEAST_WORK = 100  # What showing a pattern costs, however small the network


class Regimen(NamedTuple):
    """How a network was trained. See `train`."""

    untrained: Network
    patterns: int
    method: Method
    held: list[tuple[str, str]]  # Sources and targets, by name
    added: list[tuple[str, str]]
    biases: bool
    jitter: float
    tolerance: float | None
    seed: int


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """A trained network and how it got there. It unpacks as `model, curve`.

    Attributes:
        model: The trained copy.
        curve: A row for each `epoch`, from 0 (before training): the `trials` shown so far, the
            mean `error` of a pattern, and the `largest_miss` of any target.
        snapshots: The network after each of the chosen epochs, as an ordinary model.
        regimen: The options that it was trained with.
    """

    model: Network
    curve: pd.DataFrame
    snapshots: Mapping[int, Network]
    regimen: Regimen

    def weights(
        self, source: str | Elements, target: str | Elements, epoch: int | None = None
    ) -> pd.DataFrame:
        """The weights with a row for each source element: at the end, or in a snapshot."""
        if epoch is not None and epoch not in self.snapshots:
            raise unknown("snapshot at epoch", epoch, self.snapshots)
        model = self.model if epoch is None else self.snapshots[epoch]
        rows, columns = checked_group(model, source), checked_group(model, target)
        table = np.zeros((len(rows.module), len(columns.module)))
        for block in model.links:
            if (block.source, block.target) == (rows.module.name, columns.module.name):
                weights = block.scales * present_weight(model.freeze(), block.weight)
                np.add.at(table, (block.source_indices, block.target_indices), weights)
        return pd.DataFrame(table[np.ix_(rows.indices, columns.indices)], rows.names, columns.names)

    def __iter__(self) -> Iterator[Any]:
        return iter((self.model, self.curve))

    def __repr__(self) -> str:
        first, last = self.curve.iloc[0], self.curve.iloc[-1]
        return (
            f"{self.model.name} after {last['epoch']:,.0f} epochs ({last['trials']:,.0f} trials): "
            f"error {first['error']:.3g} -> {last['error']:.3g}, largest miss "
            f"{last['largest_miss']:.3g}"
        )


def train(
    model: ModelLike,
    patterns: Iterable[Pattern],
    epochs: int = 1000,
    *,
    rate: float = 0.1,
    rule: Literal["backpropagation", "delta"] = "backpropagation",
    error: Literal["squared", "cross-entropy"] = "squared",
    momentum: float = 0,
    update: Literal["pattern", "epoch"] = "pattern",
    fixed: Pairs = (),
    add: Pairs = (),
    biases: bool = True,
    jitter: float = 0,
    tolerance: float | None = None,
    snapshots: Iterable[int] = (),
    seed: int | None = None,
) -> Training:
    """Train a copy of a layered network, on the activations at which it comes to rest.

    The links that lead to the patterns' targets learn. Noise is off during training.

    Args:
        model: A network in which those links all run forwards.
        patterns: A list of `ns.Pattern`.
        epochs: How often to go through the patterns, each time in a fresh random order.
        rate: The learning rate.
        rule: "backpropagation" descends the error's gradient. "delta" changes only the links into
            the targets, by rate * (target - activation) * what the source sends.
        error: "squared" is half the sum of squared misses. "cross-entropy" needs activations from
            0 to 1.
        momentum: The share of each change that is added to the next.
        update: Change the weights after each "pattern", or by the sum of those after each "epoch".
        fixed: Pairs of a source and a target whose links do not learn.
        add: Pairs between which to add every missing link, with a weight of 0.
        biases: Whether an element whose links learn also learns its bias.
        jitter: First move each weight that learns by a random amount, up to this either way.
        tolerance: Stop early, once no activation misses its target by more than this.
        snapshots: The epochs after which to keep a copy of the network. 0 is before training.
        seed: The seed of the orders and the jitter.
    """
    model, patterns = checked_model(model), checked_patterns(patterns)
    model.freeze().check()
    method = _method(rate, momentum, rule=rule, error=error, update=update)
    epochs, seed = checked_count("epochs", epochs), checked_seed(seed)
    rng = np.random.default_rng(seed)
    fixed, add = ([*each] if isinstance(each, Iterator) else each for each in (fixed, add))
    if not isinstance(biases, bool | np.bool_):
        raise ModelError(f"biases must be True or False, not {biases!r}.")
    jitter = _amount("jitter", jitter)
    good_enough = -1.0 if tolerance is None else _amount("tolerance", tolerance)
    frequencies = np.array([pattern.frequency for pattern in patterns])
    check_limit("epochs", epochs, STEPS)
    check_limit("trials", epochs * float(frequencies.sum()), TRIALS)
    wanted = _checked_snapshots(snapshots, epochs)

    inputs = tabulated(model, [pattern.inputs for pattern in patterns], "input")
    targets = tabulated(model, [pattern.targets for pattern in patterns], "target")
    if method.cross_entropy and any((abs(each - 0.5) > 0.5).any() for each in targets.values()):
        raise ModelError("Cross-entropy needs targets from 0 to 1.")
    layers = Layers(model, targets, add)
    layers.hold(fixed)
    if not method.backpropagates:
        layers.hold_all_but(targets)
    _refuse_idle(layers, inputs)
    if biases:
        layers.free_biases()
    for route, weights in layers.weights.items():
        weights += layers.learns[route] * rng.uniform(-jitter, jitter, weights.shape)
    learner = Learner(
        layers.modules(),
        layers.routes(),
        layers.by_layer(inputs, len(patterns), 0),
        layers.by_layer(targets, len(patterns), np.nan),
        method,
    )

    shown, shares = np.arange(len(patterns)).repeat(frequencies), frequencies / frequencies.sum()
    work = len(shown) * (_LEAST_WORK + sum(each.size for each in layers.weights.values()))
    rows, kept, epoch = [learner.learn(np.empty((1, 0), np.intp), shares, good_enough)], {}, 0
    while True:
        _refuse_blow_up(rows[-1][-1, 0], epoch, method)
        if epoch in wanted:
            kept[epoch] = layers.with_weights(learner.weights())
        if epoch == epochs or rows[-1][-1, 1] <= good_enough:
            break
        stop = min(epochs, epoch + 1 + _WORK_IN_A_CALL // work, *(e for e in wanted if e > epoch))
        orders = rng.permuted(np.tile(shown, (stop - epoch, 1)), axis=1)
        rows.append(learner.learn(orders, shares, good_enough))
        epoch += len(rows[-1])
    (errors, misses), counts = np.concatenate(rows).T, np.arange(epoch + 1)
    curve = {
        "epoch": counts,
        "trials": counts * len(shown),
        "error": errors,
        "largest_miss": misses,
    }
    pairs = _names(model, fixed), _names(model, add)
    regimen = Regimen(model.copy(), len(patterns), method, *pairs, biases, jitter, tolerance, seed)
    return Training(layers.with_weights(learner.weights()), pd.DataFrame(curve), kept, regimen)


def _names(model: Network, pairs: Pairs) -> list[tuple[str, str]]:
    def name(elements: str | Elements) -> str:
        group = checked_group(model, elements)
        is_whole = len(group.names) == len(group.module)
        return group.module.name + f" ({', '.join(group.names)})" * (not is_whole)

    return [(name(source), name(target)) for source, target in pairs]


def _amount(name: str, value: float, most: float = np.inf) -> float:
    return Param(name, valid=(0, most)).checked(value)


def _method(rate: float, momentum: float, **choices: str) -> Method:
    for option, choice in choices.items():
        if choice not in _CHOICES[option]:
            raise unknown(option, choice, _CHOICES[option])
    if _amount("rate", rate) == 0 or _amount("momentum", momentum, 1) == 1:
        raise ModelError("The rate must be above 0, and the momentum below 1.")
    return Method(
        float(rate),
        float(momentum),
        backpropagates=choices["rule"] == "backpropagation",
        cross_entropy=choices["error"] == "cross-entropy",
        each_pattern=choices["update"] == "pattern",
    )


def _checked_snapshots(snapshots: Iterable[int], epochs: int) -> set[int]:
    if not isinstance(snapshots, Iterable):
        raise ModelError(f"snapshots must be a list of epochs, such as [0, 10], not {snapshots!r}.")
    wanted = {checked_count("A snapshot's epoch", each, least=0) for each in snapshots}
    if max(wanted, default=0) > epochs:
        raise ModelError(f"There can be no snapshot at epoch {max(wanted)} of {epochs}.")
    return wanted


def _refuse_idle(layers: Layers, inputs: Iterable[str]) -> None:
    if not any(learns.any() for learns in layers.learns.values()):
        raise ModelError(
            "No link can learn: those that lead to the targets are fixed, or there are none. A "
            "weight of 0 makes no link, so to start from 0 write add=[(source, target)]."
        )
    for name in inputs:
        if name not in layers.names:
            raise ModelError(
                f"The patterns give input to {name}, but no link leads from it to a target. A "
                f"weight of 0 makes no link, so to start from 0 write add=[({name!r}, target)]."
            )


def _refuse_blow_up(error: float, epoch: int, method: Method) -> None:
    if not np.isfinite(error):
        outside = ", or is outside 0 to 1 as cross-entropy forbids" * method.cross_entropy
        advice = "Lower the rate." if epoch else "Check the rules, the inputs and the weights."
        raise ModelError(
            f"At epoch {epoch} an activation blew up or never comes to rest{outside}. {advice}"
        )
