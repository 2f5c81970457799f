"""Laying out each element's net input, by whichever way suits each kind of link.

| Links | Instruction |
|---|---|
| Those that fill much of a matrix | DENSE, a block at a time |
| Inhibition within a module | INHIBIT, from the module's total |
| Many sparse ones, on a tape with few lanes | SEND, from each sender that is not silent |
| The rest | DOT, into each receiver |
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...limits import LINKS, check_limit
from ...model import Expr, Module, Stimulus, Structure
from ...model.parts.wiring import Links
from ..tape import dense
from ..tape.assembler import Assembler
from ..tape.machine import NETWORK, Op
from .blocks import Block, sorted_links

Translate = Callable[[Expr], Expr]

_SMALLEST_POOLED_MODULE = 8  # Below this, a link for each pair is as cheap as pooling.
_FEWEST_TO_SEND = 200  # Fewer links do not repay looking for their silent senders.


class LinkArrays(NamedTuple):
    """Each field has an entry for every link, but all except `targets` may have one for all."""

    sources: Any  # Registers
    targets: Any  # Elements
    weights: Any  # Registers
    scales: Any


@dataclass(frozen=True, eq=False)
class GivenPattern(Stimulus):
    """A stimulus whose scale for each element is an input. See `batching`."""

    inputs: tuple[Expr, ...]


class NetInput:
    """Emits sums over links. The registers from `sent` on hold what the elements send."""

    def __init__(
        self, structure: Structure, assembler: Assembler, sent: int, translate: Translate
    ) -> None:
        self.structure, self.assembler, self.sent = structure, assembler, sent
        self.translate, self.size = translate, structure.size
        weights = [b.weight for b in structure.links] + [m.inhibition for m in structure.modules]
        self.weights_depend = 0
        for weight in weights:
            self.weights_depend |= weight.depends
        self._rivals = [m for m in structure.modules if not m.inhibition.is_number(0)]

    def total(self, into: int, pulses: list[LinkArrays]) -> None:
        """Emit the sum of the `pulses` of stimuli and all the model's links."""
        blocks, self.assembler.blocks, sparse = sorted_links(self.structure)
        pooled = [module for module in self._rivals if len(module) >= _SMALLEST_POOLED_MODULE]
        paired = [module for module in self._rivals if len(module) < _SMALLEST_POOLED_MODULE]
        self.sum(NETWORK, into, [*map(self._arrays, sparse), *map(self._pairs, paired), *pulses])
        for block in blocks:
            self._add_block(block, into)
        for module in pooled:
            first, weight = self.structure.offsets[module.name], self._held(module.inhibition)
            operands = into + first, self.sent + first, weight, len(module)
            self.assembler.emit(NETWORK, Op.INHIBIT, *operands)

    def every_link(self) -> list[LinkArrays]:
        return [*map(self._arrays, self.structure.links), *map(self._pairs, self._rivals)]

    def sum(self, section: int, into: int, links: list[LinkArrays]) -> None:
        """Emit each element's sum over its incoming links."""
        assembler = self.assembler
        # A tape with an upstream steps many trials, and a sender is seldom silent in them all.
        fewest = np.inf if assembler.upstream else _FEWEST_TO_SEND
        sources, targets, weights, scales = _joined([b for b in links if len(b.targets) < fewest])
        starts = self._table(targets, self.size, sources, weights, scales)
        (reached,) = np.diff(starts).nonzero()
        if len(reached) < self.size:
            assembler.emit(section, Op.CLEAR, into, 0, 0, 0, self.size - 1)
        op = Op.COMMON_DOT if assembler.upstream and not self.weights_depend else Op.DOT
        assembler.emit(section, op, into + reached, starts[reached], starts[reached + 1])
        for group in links:
            if len(group.targets) >= fewest:
                first = np.min(group.sources)
                count = np.max(group.sources) + 1 - first
                assembler.emit(
                    section, Op.SEND, self.fan_out([group], first, count, into), first, count
                )

    def fan_out(self, links: list[LinkArrays], first: int, count: int, into: int) -> int:
        """List links by sender, for `count` registers from the `first`. Return where that is."""
        sources, targets, weights, scales = _joined(links)
        starts = self._table(sources - first, count, targets + into, weights, scales)
        return self.assembler.add_fan_out(starts)

    def _table(self, keys: Any, count: int, far_ends: Any, weights: Any, scales: Any) -> Any:
        """Add links to the tape in the order of their keys. Return where each key's start."""
        order = np.argsort(keys.astype(np.min_scalar_type(count)), kind="stable")
        first = self.assembler.add_links(far_ends[order], weights[order], scales[order])
        return first + np.concatenate([[0], np.bincount(keys, minlength=count).cumsum()])

    def _held(self, weight: Expr) -> int:
        return self.assembler.hold(NETWORK, [self.translate(weight)])[0]

    def _arrays(self, links: Links) -> LinkArrays:
        offsets = self.structure.offsets
        sources = self.sent + offsets[links.source] + links.source_indices
        targets = offsets[links.target] + links.target_indices
        return LinkArrays(sources, targets, self._held(links.weight), links.scales)

    def _pairs(self, module: Module) -> LinkArrays:
        """A module's inhibition, as a link from each element to every other."""
        check_limit("links", len(module) ** 2, LINKS)
        first, (i, j) = (
            self.structure.offsets[module.name],
            np.nonzero(~np.eye(len(module), dtype=bool)),
        )
        return LinkArrays(self.sent + first + i, first + j, self._held(module.inhibition), -1.0)

    def _add_block(self, block: Block, into: int) -> None:
        assembler, senders, receivers = self.assembler, len(block.senders), len(block.receivers)
        sent = self.sent + block.senders.start
        if not block.weight.is_number(1):
            plain, sent, each = sent, assembler.allocate(senders), np.arange(senders)
            assembler.emit(
                NETWORK, Op.MULTIPLY, sent + each, plain + each, self._held(block.weight)
            )
        sums, nets = assembler.allocate(receivers + dense.PANEL - 1), into + block.receivers.start
        scratch = assembler.allocate(dense.scratch_for(senders))
        assembler.emit(NETWORK, Op.DENSE, sums, sent, block.row, scratch)
        assembler.emit(NETWORK, Op.ADD, nets, nets, sums, 0, receivers - 1)


def _joined(links: list[LinkArrays]) -> LinkArrays:
    """The links as one group, with an entry for each of them in every field."""
    count, at = sum(len(group.targets) for group in links), 0
    joined = LinkArrays._make([*np.empty((3, count), np.intp), np.empty(count)])
    for group in links:
        part = slice(at, at := at + len(group.targets))
        for column, values in zip(joined, group, strict=True):
            column[part] = values
    return joined
