"""Lowering, as a compiler does: turning a model in one condition into a program for the stepper.

Each formula is rewritten in terms of registers and assembled onto a tape. In each move, the
network updates if a step begins, then the accumulators move, and then the response rule is asked.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from ...errors import ModelError
from ...model import (
    ACCUMULATOR,
    DRAW,
    NOISE,
    Bounds,
    Condition,
    EvidenceNode,
    Expr,
    FurtherResponse,
    Passage,
    Race,
    Response,
    Runner,
    Sampling,
    Settling,
    Structure,
    Value,
    as_expr,
    clip,
    find,
    floor,
    formulas,
    maximum,
    noise,
    rewriter,
    sqrt,
    substitute,
    t,
    where,
)
from ..tape.assembler import OWN_STATE, SHARED_STATE, TICK_NUMBER, TICK_SHARE, Assembler, register
from ..tape.machine import NETWORK, RESPOND, TICK, Indices, Tape
from .asynchronous import AsynchronousLayout
from .clock import NEVER, ROUNDING, clock_of
from .latch import Answer, Latch
from .net_input import Translate
from .netlowering import UNIFORM, NetworkLayout, is_deterministic
from .splitting import roughness_test

# A path can cross a bound and come back within a move. Shifting the bound in by this many of the
# move's standard deviations makes up for it (Broadie, Glasserman & Kou, 1997).
_OVERSHOOT = 0.5826
# A walk with that correction ends late by the variance of its overshoot, which is a quarter of a
# move whatever the drift (Siegmund, 1979).
LATENESS = 0.25


class Program(NamedTuple):
    """What the stepper's kernels need to run one model in one condition."""

    own: Tape  # What differs from trial to trial.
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
    test: Tape  # Sets the register `is_rough` where a tick must be split. See `splitting`.
    is_rough: int


def draws_of(structure: Structure) -> list[Expr]:
    return structure.cached("draws", lambda: [n for n in structure.nodes if n.op == "draw"])


def _round_down(count: Expr, multiple: Value) -> Any:
    """The half keeps rounding in the division from tipping a whole multiple below itself."""
    return multiple * floor((floor(count) + 0.5) / multiple)


class Lowering:
    """Lays a model out, then makes a program of it.

    Args:
        structure: The model.
        condition: Its stimuli and starts matter here. Its values are inputs.
        is_shared: Whether lanes will be trials with the same inputs, so that work can be shared.
        draws: The draws that trials are given. Any others are 0.
        runs_on: Whether trials go on past their response. See `events`.
    """

    def __init__(
        self,
        structure: Structure,
        condition: Condition,
        is_shared: bool,
        draws: Sequence[Expr] = (),
        runs_on: bool = False,
    ) -> None:
        self.structure, self.clock = structure, clock_of(structure, condition)
        self.shared = Assembler(structure.inputs)
        self.own = own = Assembler(structure.inputs, self.shared if is_shared else None)
        self.leaves = {draw: register(own.allocate(keep=DRAW), DRAW) for draw in draws}
        self.given = [leaf.data for leaf in self.leaves.values()]
        self._uniforms = {None: self._uniforms_for(structure.response)} | {
            each.name: self._uniforms_for(each.rule) for each in structure.further
        }
        self.choice, self.latch = self._uniforms[None][0], Latch(own) if runs_on else None
        is_alike = is_shared and not (runs_on and structure.reads_decision_time)
        has_one_path = is_alike and is_deterministic(structure, condition)
        layout = AsynchronousLayout if structure.asynchronous else NetworkLayout
        self.network = layout(
            structure, *((self.shared, SHARED_STATE) if has_one_path else (own, OWN_STATE))
        )
        tick, lead = self.clock.tick, self.clock.lead
        self.share = TICK_SHARE if structure.accumulators else as_expr(1)  # Only they split ticks.
        self.begin, self.end = TICK_NUMBER * tick - lead, (TICK_NUMBER + self.share) * tick - lead
        self.evidence = {node.name: self._start(node) for node in structure.accumulators}
        self.outcomes = {name: own.variable(0, OWN_STATE) for name in self.evidence}
        self.crossed: dict[str, Expr] = {}
        self.finished_ago: dict[str, Expr] = {}  # For a runner that has just crossed, in moves.
        self.decision_time, self.settled = self.end, as_expr(0)
        self._hold_common_noise(condition)
        if structure.modules:
            self._lay_network(condition)
        self._lay_accumulators()

    def answer(
        self, response: Response, with_delay: bool, further: FurtherResponse | None = None
    ) -> Answer:
        """What the main response rule, or that of a `further` one, gives at the end of a move."""
        at_end, done = self.translator(self.end), self.chance(response)
        choice, last_survival = self._uniforms[further.name if further else None]
        weights, time, delay = list(map(at_end, response.weights)), self.end, as_expr(0)
        if isinstance(response, Settling):
            time = self.decision_time
        if isinstance(response, Bounds):
            # A crossing is seen only at the end of a move, so its time is spread over one move.
            x = self.evidence[response.accumulator]
            weights = [x > 0, x <= 0]
            length = self.share * self.clock.tick
            time, delay = time - (0.5 + LATENESS) * length, choice * length
        if isinstance(response, Race):
            # Of those that finished in this move, the one that did so longest ago has won.
            agos = [
                where(self.crossed[name], self.finished_ago[name], -1) for name in response.names
            ]
            longest = reduce(maximum, agos)
            weights = [ago >= longest for ago in agos]
            time = time - longest * self.share * self.clock.tick
        if isinstance(response, Sampling):
            survival = self.own.variable(1, OWN_STATE)
            self.own.assign(TICK, survival, survival * (1 - done))
            done = survival <= last_survival
        if with_delay:
            is_in_seconds = further and isinstance(response, Passage)
            time = time if is_in_seconds else time * self.structure.time_scale
            delay += at_end((further or self.structure).nondecision)
        return Answer(done, time + delay, choice, weights)

    def watching(self, outputs: Sequence[Expr]) -> Program:
        """A program that never responds. Its outputs are formulas that were translated."""
        return self.program(outputs, as_expr(0))

    def chance(self, response: Response) -> Expr:
        """The chance of a response at the end of a move, if there was none before."""
        if isinstance(response, Bounds):
            return self.crossed[response.accumulator]
        if isinstance(response, Race):
            return as_expr(reduce(maximum, (self.crossed[name] for name in response.names)))
        chance = self.translator(self.end)(response.chance)
        if self.structure.accumulators:  # The rule is asked once a tick, or once a step.
            ticks = 1 if response.chance.depends & ACCUMULATOR else self.clock.substeps
            chance = chance * (TICK_NUMBER + self.share == _round_down(TICK_NUMBER, ticks) + ticks)
        return self._after_lead(chance, self.end)

    def translator(self, now: Expr, read: Translate | None = None) -> Translate:
        """A function that puts a formula in terms of registers, at the moment `now`."""

        def translated(node: Expr) -> Expr | None:
            match node.op:
                case "t":
                    return now
                case "decision_time":
                    return self.latch.moment if self.latch else as_expr(NEVER)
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

    def _uniforms_for(self, response: Response | None) -> tuple[Expr, Expr]:
        """One picks among the weights. A rule that samples answers when its survival falls to the
        other, which is inverse-transform sampling.
        """
        choice, is_random = self.own.variable(UNIFORM, DRAW), isinstance(response, Sampling)
        return choice, self.own.variable(UNIFORM, DRAW) if is_random else as_expr(0)

    def _after_lead(self, formula: Expr, now: Expr, otherwise: Value = 0) -> Expr:
        if self.clock.lead.is_number(0):
            return formula
        return as_expr(where(now > ROUNDING * self.clock.tick, formula, otherwise))

    def _hold_common_noise(self, condition: Condition) -> None:
        """Outside a rule, one `ns.noise()` is one value a step, wherever it is used."""
        structure = self.structure
        parts = structure.links, condition.stimuli, structure.accumulators, structure.response
        held = [formula for part in (*parts, structure.further) for formula in formulas(part)]
        for node in find("noise", *held):
            self.leaves[node] = self.own.variable(0, OWN_STATE)
            self.own.assign(NETWORK, self.leaves[node], node)

    def _lay_network(self, condition: Condition) -> None:
        network, response = self.network, self.structure.response
        network.start(self.translator(-self.clock.lead), is_given=bool(condition.starts))
        if condition.starts:
            self.given += range(network.states, network.states + network.size)
        tolerance = response.tolerance if isinstance(response, Settling) else None
        moved = network.update(condition, self.clock, self.translator(self.begin), tolerance)
        if tolerance is None:
            return
        assembler, size = network.assembler, network.size
        moves, quiet = (assembler.variable(0, network.depends) for _ in range(2))
        assembler.assign(
            NETWORK, moves, moves + self._after_lead(moved, self.begin + self.clock.tick)
        )
        assembler.assign(NETWORK, quiet, where(moved, 0, quiet + 1))
        for stimulus in condition.stimuli:  # Stillness before an onset is no answer to it.
            if find("decision_time", stimulus.onset):
                continue
            onset = self.translator(self.begin)(stimulus.onset) - ROUNDING * self.clock.tick
            assembler.assign(NETWORK, quiet, where(self.begin < onset, 0, quiet))
        # One element at a time, it has settled once the last complete sweep moved nothing.
        steps = floor(TICK_NUMBER / self.clock.substeps) + 1
        whole_sweep = size + steps - _round_down(steps, size)
        self.settled = quiet >= (whole_sweep if self.structure.asynchronous else 1)
        self.decision_time = moves * self.clock.step

    def _start(self, node: EvidenceNode) -> Expr:
        start = node.start if isinstance(node, Runner) else (node.start - 0.5) * node.separation
        start = substitute(start, {t: 0})
        if start.depends & ~(DRAW | NOISE):
            raise ModelError(f"The start and first bounds of {node.name} must be fixed beforehand.")
        return self.own.variable(self.translator(as_expr(0))(start), OWN_STATE)

    def _lay_accumulators(self) -> None:
        """Emit one Euler-Maruyama move, with the drift and the noise read at its middle."""
        own, response, length = self.own, self.structure.response, self.share * self.clock.tick
        midway, root = self.translator(self.begin + length / 2, self._between_steps), sqrt(length)
        at_begin, at_end = self.translator(self.begin), self.translator(self.end)
        nodes = self.structure.accumulators
        last = response.accumulator if isinstance(response, Bounds) else None
        moved = []
        for node in nodes:
            x, drift = self.evidence[node.name], midway(node.drift)
            new = noise() * (midway(node.noise) * root) + (drift * length + x)
            new = self._after_lead(new, self.end, otherwise=x)
            moved.append(new if node.name == last else where(self.outcomes[node.name], x, new))
        if len(nodes) > 1 and find("evidence", *formulas(nodes)):  # All move at once.
            moved = [register(held, OWN_STATE) for held in own.hold(TICK, moved)]
        for node, new in zip(nodes, moved, strict=True):
            own.assign(TICK, self.evidence[node.name], new)
        for node in nodes:
            x, outcome = self.evidence[node.name], self.outcomes[node.name]
            margin = abs(midway(node.noise)) * (_OVERSHOOT * root)
            if isinstance(node, Runner):
                bound = at_end(node.threshold) - margin
                reached = crossed = self._after_lead(x >= bound, self.end)
                gain = midway(node.drift) * length + at_begin(node.threshold) - bound
                self.finished_ago[node.name] = self._finished_ago(x - bound, gain, margin)
            else:
                bound = at_end(node.separation / 2) - margin
                crossed = self._after_lead(abs(x) >= bound, self.end)
                reached = where(crossed, where(x > 0, 1, -1), 0)
            self.crossed[node.name] = crossed
            if node.name == last:
                self.outcomes[node.name] = reached  # The trial ends there, so nothing is latched.
            else:
                own.assign(TICK, outcome, where(outcome, outcome, reached))

    def _finished_ago(self, excess: Expr, gain: Expr, margin: Expr) -> Expr:
        """A ballistic runner's crossing lies on a line. A noisy one's is spread over one move."""
        on_line = where(gain > 0, clip(excess / gain, 0, 1), 0)
        return as_expr(where(margin > 0, 0.5 + LATENESS - self.choice, on_line))

    def _between_steps(self, node: Expr) -> Any:
        """An activation runs in a straight line from one step's value to the next."""
        assembler, now = self.network.assembler, self.network.read(node.data)
        before, after = (assembler.variable(now, self.network.depends) for _ in range(2))
        assembler.assign(NETWORK, before, after)
        assembler.assign(NETWORK, after, now)
        substeps = self.clock.substeps
        into_step = TICK_NUMBER - _round_down(TICK_NUMBER, substeps) + self.share / 2
        return before + (after - before) * (into_step / substeps)

    def program(self, outputs: Sequence[Expr], done: Expr) -> Program:
        """A program whose trials end when `done`, with the `outputs` as they then stand."""
        # The stepper makes the last comparison itself, which saves an instruction or two a tick.
        level, signal = done.args if done.op == "less_equal" else (as_expr(0.5), done)
        sides = 2 if signal.op == "absolute" else 1
        ends = self.own.hold(TICK, [signal.args[0] if sides == 2 else signal, level])
        registers = self.own.hold(RESPOND, outputs)
        feeds = self.shared.hold(TICK, list(self.own.feeds))
        lists = feeds, self.given, self.own.kept, self.own.carried, self.shared.carried, registers
        arrays = [np.array(each, np.int32) for each in lists]
        tapes, test = (
            [self.own.finish(), self.shared.finish()],
            roughness_test(self.structure, self.clock),
        )
        return Program._make([*tapes, *arrays, *ends, sides, test.tape, int(test.outputs[0])])

    def name_of(self, bad_register: int) -> str:
        """The part of the model that a kept register belongs to."""
        network = self.network
        for first in {network.states, network.activations, network.sent, network.nets}:
            if 0 <= bad_register - first < network.size:
                return self.structure.element_names[bad_register - first]
        names = [name for name, x in self.evidence.items() if x.data == bad_register]
        return names[0] if names else "a value"
