"""Turning expression graphs into a tape.

It makes three of a compiler's usual savings: what is fixed within a trial is hoisted out of the
loop, fixed values that are alike are computed once, and neighbouring operations are fused.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...arrays import Floats
from ...model import DRAW, ELEMENT, NOISE, TIME, Expr, Value, as_expr, walk
from . import runs
from .fusing import fused_parts
from .machine import (
    COLUMNS,
    FIRST_FEED,
    FIRST_INPUT,
    LENGTH,
    NETWORK,
    ONE,
    POSITION,
    RESPOND,
    SETUP,
    ZERO,
    Indices,
    Op,
    Tape,
)

# Two more things that a formula can depend on: a state that all trials share, or a trial's own.
SHARED_STATE, OWN_STATE = 1 << 8, 1 << 9
CHANGES = TIME | NOISE | ELEMENT | SHARED_STATE | OWN_STATE
PER_TRIAL = DRAW | NOISE | OWN_STATE

# The ticks before this move, and its length in ticks. They are fractions only in a split tick.
TICK_NUMBER, TICK_SHARE = (Expr("feed", data=feed, depends=TIME) for feed in (POSITION, LENGTH))
_ZERO, _ONE = as_expr(0), as_expr(1)
_NO_BLOCKS: Floats = np.zeros((0, 0))
_FED = "feed", "feed_normal", "broadcast"  # Their first operand is a feed, not a register.


def register(number: int, depends: int) -> Expr:
    """A register as a leaf. With ELEMENT set, it is the first of a run, one for each element."""
    return Expr("register", data=number, depends=depends)


class Assembler:
    """Collects instructions. Whatever is fixed within a trial is computed once, in SETUP.

    Given an `upstream` assembler, whatever changes but is the same on every trial is computed
    there and arrives as a feed.
    """

    def __init__(self, inputs: Sequence[str], upstream: Assembler | None = None) -> None:
        self.inputs = {name: FIRST_INPUT + position for position, name in enumerate(inputs)}
        self.upstream = upstream
        self.initial = [0.0, 1.0] + [0.0] * len(inputs)
        self._once: list[int] = []
        self.carried: list[int] = []
        self.feeds: dict[Expr, int] = {}
        self._fan_out: Indices = np.zeros(0, np.int32)
        self.blocks = _NO_BLOCKS
        self._code: list[list[Any]] = [[] for _ in range(RESPOND + 1)]
        self._links: list[tuple[Any, Any, Any]] = []
        self._link_count = 0
        self._fixed: dict[Any, int] = {0.0: ZERO, 1.0: ONE}
        self._scratch: list[int] = []
        self._scratch_runs: list[int] = []
        self._run = runs.WITH_MANY_LANES if upstream else runs.WITH_FEW_LANES
        self._uses: Counter[Expr] = Counter()
        self._section = SETUP  # The one that is being compiled

    def allocate(self, count: int = 1, initial: float | Floats = 0.0, *, keep: int = 0) -> int:
        """New registers. If they are part of a trial's state, `keep` is what they depend on."""
        first = len(self.initial)
        self.initial += [initial] * count if isinstance(initial, float) else initial.tolist()
        if keep:
            (self.carried if keep & CHANGES else self._once).extend(range(first, first + count))
        return first

    @property
    def kept(self) -> list[int]:
        """The registers that make up a trial, with those that change first."""
        return self.carried + self._once

    def variable(self, start: Value, depends: int) -> Expr:
        """A register that is set when a trial starts and carried from step to step."""
        variable = register(self.allocate(keep=depends), depends)
        self.assign(SETUP, variable, start)
        return variable

    def add_links(self, far_ends: Any, weights: Any, scales: Any) -> int:
        """Append to the table of links, and return where these start."""
        self._links.append((far_ends, weights, scales))
        self._link_count += len(scales)
        return self._link_count - len(scales)

    def add_fan_out(self, starts: Any) -> int:
        """Append to the list of where senders' links start, and return where these are."""
        self._fan_out = np.concatenate([self._fan_out, starts], dtype=np.int32)
        return len(self._fan_out) - len(starts)

    def emit(self, section: int, op: Op, *operands: Any) -> None:
        """Append one instruction or, given arrays of operands, one for each entry."""
        lines = np.zeros((np.size(operands[0]), COLUMNS), np.int32)
        for column, operand in enumerate((op, *operands)):
            lines[:, column] = operand
        self._code[section].append(lines)

    def hold(self, section: int, formulas: Sequence[Value]) -> list[int]:
        """Registers that hold the formulas' values from here on."""
        roots = [as_expr(formula) for formula in formulas]
        fresh = [root for root in dict.fromkeys(roots) if root.depends & CHANGES]
        targets = {root: self.allocate() for root in fresh if self._needs_register(root)}
        found = self._compile(section, roots, targets)
        return [found[root][0] for root in roots]

    def assign(self, section: int, target: Expr, formula: Value, repeat: int = 1) -> None:
        """Set a register or, `repeat` times over, each element's register."""
        root = as_expr(formula)
        self._compile(section, [root], {root: target.data}, repeat)

    def finish(self) -> Tape:
        nothing = np.zeros((0, COLUMNS), np.int32)
        sections = [np.concatenate([nothing, *code]) for code in self._code]
        links, scales = np.empty((self._link_count, 2), np.int32), np.empty(self._link_count)
        at = 0
        for far_ends, weights, some_scales in self._links:
            part = slice(at, at := at + len(some_scales))
            links[part, 0], links[part, 1], scales[part] = far_ends, weights, some_scales
        starts = np.cumsum([0, *map(len, sections)], dtype=np.int32)
        initial = np.array(self.initial)
        code = np.concatenate(sections)
        return Tape(code, starts, links, scales, self.blocks, self._fan_out, initial)

    def _needs_register(self, root: Expr) -> bool:
        return root.op != "register" and not self._is_fed(root)

    def _is_fed(self, node: Expr) -> bool:
        is_shared = node.depends & CHANGES and not node.depends & (PER_TRIAL | ELEMENT)
        return node.op == "feed" or (self.upstream is not None and bool(is_shared))

    def _parts(self, node: Expr) -> tuple[str, tuple[Expr, ...]]:
        """The instruction for a node and its operands, with a sum folded in where one can be."""
        if self._is_fed(node):
            return "broadcast", (node,)
        if node.op == "noise":
            return "normal", (_ONE, _ZERO)
        in_a_rule = node.depends & (CHANGES if self._section == NETWORK else ELEMENT)
        if in_a_rule and (fused := fused_parts(node)):
            return fused
        orders = (node.args, node.args[::-1]) if node.op == "add" else ()
        for term, other in orders:
            for noise, size in (term.args, term.args[::-1]) if term.op == "multiply" else ():
                if noise.op == "noise" and self._uses[noise] == self._uses[term] == 1:
                    name, parts = self._parts(other)
                    if name == "feed":
                        return "feed_normal", (parts[0], size, parts[1])
                    return "normal", (size, other)
        for term, other in orders:
            if self._is_fed(term):
                return "feed", (term, other)
            if term.op == "multiply" and term.depends & CHANGES:
                return "multiply_add", (*term.args, other)
        return node.op, node.args

    def _children(self, node: Expr) -> tuple[Expr, ...]:
        name, args = self._parts(node)
        return args[1:] if name in _FED else args

    def _compile(
        self, section: int, roots: list[Expr], targets: dict[Expr, int], repeat: int = 1
    ) -> dict[Expr, tuple[int, int]]:
        """Emit the roots. Return each node's register, and its stride from element to element."""
        found: dict[Expr, tuple[int, int]] = {}
        body: list[runs.Line] = []
        scratch_used, self._section = 0, section
        self._uses = Counter([*roots, *(arg for node in walk(roots) for arg in node.args)])
        for node in walk(roots, self._children):
            name, args = self._parts(node)
            operands = [found[arg] for arg in args[name in _FED :]]
            if name in _FED:
                operands = [(self._feed_of(args[0]), 0), *operands]
            elif name == "dot":
                first = self.add_links(*node.data)
                operands = [(first, 0), (self._link_count, 0)]
            elif name == "gather":
                operands = [(node.data, 0), *operands]
            if name == "register":
                found[node] = node.data, int(bool(node.depends & ELEMENT))
            elif not node.depends & CHANGES:
                found[node] = self._fixed_register(node, name, [r for r, _ in operands]), 0
            else:
                if name == "broadcast":
                    found[node] = self.allocate(), 0
                    if section == RESPOND:  # It runs on a few lanes, so filling all would be waste.
                        name, operands = "feed", [*operands, (ZERO, 0)]
                elif node in targets:
                    found[node] = targets[node], 1
                else:
                    if scratch_used == len(self._scratch):
                        self._scratch.append(self.allocate())
                    found[node], scratch_used = (self._scratch[scratch_used], 0), scratch_used + 1
                body.append([(Op[name.upper()], 0), found[node], *operands])
        for root, target in targets.items():
            if found[root][0] != target:
                body.append([(Op.COPY, 0), (target, 1), found[root]])
        if body and repeat >= runs.FEWEST_FOR_RUNS:
            self._code[section].append(runs.in_runs(body, repeat, self._run, self._scratch_run))
        elif body:
            self._code[section].append(runs.one_by_one(body, repeat))
        return found

    def _scratch_run(self, number: int) -> int:
        if number == len(self._scratch_runs):
            self._scratch_runs.append(self.allocate(self._run))
        return self._scratch_runs[number]

    def _feed_of(self, node: Expr) -> int:
        if node.op == "feed":
            return int(node.data)
        return self.feeds.setdefault(node, FIRST_FEED + len(self.feeds))

    def _fixed_register(self, node: Expr, name: str, operands: list[int]) -> int:
        if name == "input":
            return self.inputs[node.data]
        key = node.data if name == "number" else (name, *operands)
        if key not in self._fixed:
            if name == "number":
                self._fixed[key] = self.allocate(1, node.data)
            else:
                self._fixed[key] = self.allocate(keep=node.depends & DRAW)
                line = [Op[name.upper()], self._fixed[key], *operands, 0, 0, 0][:COLUMNS]
                self._code[SETUP].append(np.array([line], np.int32))
        return self._fixed[key]
