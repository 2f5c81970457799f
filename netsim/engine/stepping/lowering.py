"""Turning a model in one condition into a program for the stepper."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...errors import ModelError
from ...model import (
    ACCUMULATOR,
    COMPARISONS,
    DRAW,
    NOISE,
    TIME,
    Accumulator,
    Condition,
    Expr,
    Response,
    Structure,
    Value,
    as_expr,
    find,
    floor,
    formulas,
    noise,
    rewriter,
    sqrt,
    substitute,
    t,
    where,
)
from ..tape.assembler import OWN_STATE, SHARED_STATE, TICK_NUMBER, Assembler, register
from ..tape.machine import NETWORK, RESPOND, TICK, Indices, Tape
from .asynchronous import AsynchronousLayout
from .clock import clock_of
from .netlowering import UNIFORM, NetworkLayout, Translate, is_deterministic

# A path can cross a bound and come back within a tick. Moving the bound in by this many of the
# tick's standard deviations makes up for it (Broadie, Glasserman & Kou, 1997).
_OVERSHOOT = 0.5826
_SAMPLES_OF_A_SWITCH = 16


class Program(NamedTuple):
    own: Tape
    shared: Tape  # What is the same on every trial, run once for all of them.
    feeds: Indices  # The shared tape's registers that `own` reads.
    given: Indices  # The registers that take a trial's draws, and then its starting states.
    kept: Indices  # The registers that make up a trial.
    carried: Indices  # Those of them that change.
    shared_carried: Indices
    outputs: Indices  # Set by the RESPOND section.
    signal: int  # A trial ends when this register reaches `level`.
    level: int
    sides: int  # 2 if it is the signal's size that counts.


def draws_of(structure: Structure) -> list[Expr]:
    return structure.cached("draws", lambda: [n for n in structure.nodes if n.op == "draw"])


class Lowering:
    """Lays a model out, then makes a program that responds or one that watches.

    Args:
        structure: The model.
        condition: Its stimuli and starts matter here. Its values are inputs.
        split: Whether lanes will be trials with the same inputs, so that work can be shared.
        draws: The draws that trials are given. Any others are 0.
    """

    def __init__(
        self, structure: Structure, condition: Condition, split: bool, draws: Sequence[Expr] = ()
    ) -> None:
        self.structure, self.clock = structure, clock_of(structure, condition)
        self.shared = Assembler(structure.inputs)
        self.own = own = Assembler(structure.inputs, self.shared if split else None)
        self.leaves = {draw: register(own.allocate(keep=DRAW), DRAW) for draw in draws}
        self.given = [leaf.data for leaf in self.leaves.values()]
        self.choice = own.variable(UNIFORM, DRAW)
        is_random = structure.response is not None and structure.response.is_random
        self.patience = own.variable(UNIFORM, DRAW) if is_random else as_expr(0)
        is_shared = split and is_deterministic(structure, condition)
        layout = AsynchronousLayout if structure.asynchronous else NetworkLayout
        self.network = layout(
            structure, *((self.shared, SHARED_STATE) if is_shared else (own, OWN_STATE))
        )
        tick, lead = self.clock.tick, self.clock.lead
        self.begin, self.end = TICK_NUMBER * tick - lead, (TICK_NUMBER + 1) * tick - lead
        self.evidence = {node.name: self._start(node) for node in structure.accumulators}
        self.outcomes = {name: own.variable(0, OWN_STATE) for name in self.evidence}
        self.crossed: dict[str, Expr] = {}
        self.decision_time, self.settled = self.end, as_expr(0)
        self._hold_common_noise(condition)
        if structure.modules:
            self._lay_network(condition)
        self._lay_accumulators()

    def responding(self, response: Response, with_delay: bool) -> Program:
        """A program whose outputs are the response time, a uniform value, and the weights."""
        at_end, done = self.translator(self.end), self.chance(response)
        weights, delay = list(map(at_end, response.weights)), as_expr(0)
        if response.accumulator:
            x = self.evidence[response.accumulator]
            weights, delay = [x > 0, x <= 0], (self.choice - 0.5) * self.clock.tick  # Within it.
        if response.is_random:
            survival = self.own.variable(1, OWN_STATE)
            self.own.assign(TICK, survival, survival * (1 - done))
            done = survival <= self.patience
        time = self.decision_time
        if with_delay:
            time, delay = (
                time * self.structure.time_scale,
                delay + at_end(self.structure.nondecision),
            )
        return self._program([time + delay, self.choice, *weights], done)

    def watching(self, outputs: Sequence[Expr]) -> Program:
        """A program that never responds. Its outputs are formulas that were translated."""
        return self._program(outputs, as_expr(0))

    def chance(self, response: Response) -> Expr:
        if response.accumulator:
            return self.crossed[response.accumulator]
        chance = self.translator(self.end)(response.chance)
        if self.structure.accumulators and not response.chance.depends & ACCUMULATOR:
            chance = chance * (self._ticks_into_step + 1 == self.clock.substeps)
        return self._after_lead(chance, self.end)

    def translator(self, now: Expr, read: Translate | None = None) -> Translate:
        """A function that puts a formula in terms of registers, at the moment `now`."""

        def translated(node: Expr) -> Expr | None:
            match node.op:
                case "t":
                    return now
                case "dt":
                    return self.clock.step
                case "activation":
                    return read(node) if read else self.network.read(node.data)
                case "evidence":
                    return self.evidence[node.data]
                case "outcome":
                    return self.outcomes[node.data]
                case "settled":
                    return self.settled
                case "draw":
                    return self.leaves.get(node, as_expr(0))
            return self.leaves.get(node)

        return rewriter(translated)

    @property
    def _ticks_into_step(self) -> Any:
        substeps = self.clock.substeps
        return TICK_NUMBER - substeps * floor((TICK_NUMBER + 0.5) / substeps)

    def _after_lead(self, formula: Expr, now: Expr, otherwise: Value = 0) -> Expr:
        if self.clock.lead.is_number(0):
            return formula
        return as_expr(where(now > 1e-6 * self.clock.tick, formula, otherwise))

    def _hold_common_noise(self, condition: Condition) -> None:
        """Outside a rule, one `ns.noise()` is one value a step, wherever it is used."""
        structure = self.structure
        parts = structure.links, condition.stimuli, structure.accumulators, structure.response
        for node in find("noise", *(formula for part in parts for formula in formulas(part))):
            self.leaves[node] = self.own.variable(0, OWN_STATE)
            self.own.assign(NETWORK, self.leaves[node], node)

    def _lay_network(self, condition: Condition) -> None:
        network, response = self.network, self.structure.response
        network.start(self.translator(-self.clock.lead), is_given=bool(condition.starts))
        if condition.starts:
            self.given += range(network.states, network.states + network.size)
        tolerance = response.tolerance if response else None
        moved = network.update(condition, self.clock, self.translator(self.begin), tolerance)
        if tolerance is None:
            return
        assembler, size = network.assembler, network.size
        moves, quiet = (assembler.variable(0, network.depends) for _ in range(2))
        assembler.assign(NETWORK, moves, moves + self._after_lead(moved, self.end))
        assembler.assign(NETWORK, quiet, where(moved, 0, quiet + 1))
        for stimulus in condition.stimuli:  # Stillness before an onset is no answer to it.
            onset = self.translator(self.begin)(stimulus.onset) - 1e-6 * self.clock.tick
            assembler.assign(NETWORK, quiet, where(self.begin < onset, 0, quiet))
        steps = floor(TICK_NUMBER / self.clock.substeps) + 1
        whole_sweep = size + steps - size * floor((steps + 0.5) / size)
        self.settled = quiet >= (whole_sweep if self.structure.asynchronous else 1)
        self.decision_time = moves * self.clock.step

    def _start(self, node: Accumulator) -> Expr:
        start = substitute((node.start - 0.5) * node.separation, {t: 0})
        if start.depends & ~(DRAW | NOISE):
            raise ModelError(f"The start and first bounds of {node.name} must be fixed beforehand.")
        return self.own.variable(self.translator(as_expr(0))(start), OWN_STATE)

    def _lay_accumulators(self) -> None:
        own, tick, response = self.own, self.clock.tick, self.structure.response
        midway = self.translator(self.begin + tick / 2, self._between_steps)
        at_end = self.translator(self.end)
        nodes, last = self.structure.accumulators, response and response.accumulator
        moved = []
        for node in nodes:
            x, drift = self.evidence[node.name], midway(self._averaged_over_tick(node.drift))
            new = noise() * (midway(node.noise) * sqrt(tick)) + (drift * tick + x)
            new = self._after_lead(new, self.end, otherwise=x)
            moved.append(new if node.name == last else where(self.outcomes[node.name], x, new))
        if len(nodes) > 1 and find("evidence", *formulas(nodes)):  # All move at once.
            moved = [register(held, OWN_STATE) for held in own.hold(TICK, moved)]
        for node, new in zip(nodes, moved, strict=True):
            own.assign(TICK, self.evidence[node.name], new)
        for node in nodes:
            x, outcome = self.evidence[node.name], self.outcomes[node.name]
            bound = at_end(node.separation / 2 - abs(node.noise) * (_OVERSHOOT * sqrt(tick)))
            self.crossed[node.name] = crossed = self._after_lead(abs(x) >= bound, self.end)
            reached = where(crossed, where(x > 0, 1, -1), 0)
            if node.name == last:
                self.outcomes[node.name] = reached  # The trial ends there, so nothing is latched.
            else:
                own.assign(TICK, outcome, where(outcome, outcome, reached))

    def _between_steps(self, node: Expr) -> Any:
        """An activation runs in a straight line from one step's value to the next."""
        assembler, now = self.network.assembler, self.network.read(node.data)
        before, after = (assembler.variable(now, self.network.depends) for _ in range(2))
        assembler.assign(NETWORK, before, after)
        assembler.assign(NETWORK, after, now)
        return before + (after - before) * ((self._ticks_into_step + 0.5) / self.clock.substeps)

    def _averaged_over_tick(self, drift: Expr) -> Expr:
        """A switch in time counts for its share of a tick, rather than all or nothing."""
        offsets = (np.arange(_SAMPLES_OF_A_SWITCH) + 0.5) / _SAMPLES_OF_A_SWITCH - 0.5

        def averaged(node: Expr) -> Expr | None:
            if node.op in ("add", "subtract", "multiply"):
                return None
            if node.op not in ("where", *COMPARISONS) or node.depends != TIME:
                return node
            samples = [substitute(node, {t: t + float(k) * self.clock.tick}) for k in offsets]
            return as_expr(sum(samples) / len(samples))

        return rewriter(averaged)(drift)

    def _program(self, outputs: Sequence[Expr], done: Expr) -> Program:
        level, signal = done.args if done.op == "less_equal" else (as_expr(0.5), done)
        sides = 2 if signal.op == "absolute" else 1
        ends = self.own.hold(TICK, [signal.args[0] if sides == 2 else signal, level])
        registers = self.own.hold(RESPOND, outputs)
        feeds = self.shared.hold(TICK, list(self.own.feeds))
        lists = feeds, self.given, self.own.kept, self.own.carried, self.shared.carried, registers
        arrays = [np.array(each, np.int32) for each in lists]
        return Program._make([self.own.finish(), self.shared.finish(), *arrays, *ends, sides])

    def name_of(self, bad_register: int) -> str:
        """The part of the model that a kept register belongs to."""
        network = self.network
        for first in {network.states, network.activations, network.sent, network.nets}:
            if 0 <= bad_register - first < network.size:
                return self.structure.element_names[bad_register - first]
        names = [name for name, x in self.evidence.items() if x.data == bad_register]
        return names[0] if names else "a value"
