"""One program for trials that differ from lane to lane, in their inputs and in their conditions."""

import dataclasses
import math
import sys
from collections.abc import Callable, Collection, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from ...errors import ModelError
from ...model import (
    DRAW,
    Condition,
    Expr,
    Stimulus,
    Structure,
    as_expr,
    exp,
    find,
    formulas,
    log,
    maximum,
    minimum,
    names_read,
    rewriter,
    rewritten,
    sqrt,
    where,
)
from ...model.expressions.functions import normal_cdf
from ..tape.assembler import OWN_STATE, register
from ..tape.machine import TICK, Indices
from .clock import clock_of
from .events import lingering
from .lowering import Lowering, Program
from .montecarlo import response_of
from .splitting import roughness_test
from .updates import finals_of

# A rational approximation to the normal's upper quantiles, good to 4.5e-4 (Abramowitz & Stegun,
# 1964, 26.2.23), as its numerator and denominator from the highest power down
_QUANTILE_FIT = (0.010328, 0.802853, 2.515517), (0.001308, 0.189269, 1.432788, 1.0)


class SequenceProgram(NamedTuple):
    """A program, and what must be given to it for each trial.

    Attributes:
        program: It reads the structure's inputs, and then one for each of the `optional` stimuli.
        finals: The registers of `finals_of(structure)`, of the moment of the decision, and of any
            further responses with their RTs, set by the RESPOND section.
        watched: The registers of any formulas to record, set by that section too.
        inputs: All those inputs.
        optional: For each stimulus that only some of the conditions show, whether each one does.
        draws: The draws that trials are given, in terms of those inputs.
    """

    program: Program
    finals: Indices
    watched: Indices
    inputs: tuple[str, ...]
    optional: list[list[bool]]
    draws: list[Expr]


def sequence_program(
    structure: Structure, conditions: Sequence[Condition], varying: Collection[str],
    idle: Collection[Expr], with_delay: bool, watched: Sequence[Expr] = (),
) -> SequenceProgram:  # fmt: skip
    """Lay a model out for the conditions, with the `varying` inputs and without the `idle` draws.

    A varying input is marked as if it were drawn, so that it counts as a trial's own. Whatever
    does not read one is still worked out once for all the lanes.
    """
    merged, optional = _merged(conditions)
    inputs = (*structure.inputs, *optional)
    own = {*varying, *optional}

    def marked(node: Expr) -> Expr | None:
        if node.op == "input" and node.data in own:
            return Expr("input", data=node.data, depends=DRAW)
        if node.op != "draw":
            return None
        if node in idle:
            return as_expr(0)
        return node if own.isdisjoint(names_read(node.args, {})) else _standardised(node, mark)

    mark = rewriter(marked)
    plain = dataclasses.replace(structure, conditions=(merged,), memories=())
    laid = dataclasses.replace(rewritten(plain, mark))
    vars(laid)["reads_decision_time"] = structure.reads_decision_time
    vars(plain)["inputs"] = vars(laid)["inputs"] = inputs
    # The clock and the test of roughness take marked formulas for random ones, so they are made
    # from the plain structure.
    clock, (condition,) = clock_of(plain, merged), laid.conditions
    step, lead, steps, substeps = map(mark, (clock.step, clock.lead, clock.steps, clock.substeps))
    own_clock = dataclasses.replace(clock, step=step, lead=lead, steps=steps, substeps=substeps)
    laid.cached(("clock", condition.stimuli), lambda: own_clock)
    finals = [mark(final) for final in finals_of(structure)]
    draws = find("draw", *formulas(laid), *finals)
    runs_on = structure.runs_on or bool(find("decision_time", *watched))
    # A recording starts before the first move, when a shared tape would have nothing to give it.
    lowering = Lowering(laid, condition, not watched, draws, runs_on)
    answer, further = lingering(lowering, response_of(laid), with_delay)
    moment = lowering.latch.moment if lowering.latch else lowering.end
    ends = [*final_values(lowering, finals), moment, *further]
    values = [*answer.outputs, *ends, *final_values(lowering, list(map(mark, watched)))]
    program, test = lowering.program(values, answer.done), roughness_test(plain, clock)
    outputs, at_end, seen = np.split(program.outputs, np.cumsum([len(answer.outputs), len(ends)]))
    program = program._replace(outputs=outputs, test=test.tape, is_rough=int(test.outputs[0]))
    return SequenceProgram(program, at_end, seen, inputs, list(optional.values()), draws)


def _standardised(draw: Expr, mark: Callable[[Expr], Expr]) -> Expr:
    """A draw as a formula of one with fixed arguments, so that its own can follow a memory.

    The shape of a beta or a gamma cannot be put in that way, and is left to the sampler.
    """
    if draw.data == "beta":
        return draw
    spread, one, zero = mark(draw.args[0]), as_expr(1), as_expr(0)
    if draw.data != "truncated_normal":
        return spread * Expr("draw", (one, zero, *draw.args[2:]), draw.data, DRAW)
    share = 0.5 + Expr("draw", (one, zero), "uniform", DRAW)
    beyond = share * normal_cdf(-mark(draw.args[2]) / abs(spread))
    return as_expr(where(spread, abs(spread) * _upper_quantile(beyond), 0))


def _upper_quantile(chance: Expr) -> Expr:
    """Where the standard normal has this much above it. A step of Newton's method leaves 1e-6."""
    tail = maximum(minimum(chance, 1 - chance), sys.float_info.min)
    root = sqrt(-2 * log(tail))
    above, below = (reduce(lambda total, c: total * root + c, each) for each in _QUANTILE_FIT)
    z = root - above / below
    z += (normal_cdf(-z) - tail) * math.sqrt(2 * math.pi) * exp(z * z / 2)
    return as_expr(where(chance < 0.5, z, -z))


def _merged(conditions: Sequence[Condition]) -> tuple[Condition, dict[str, list[bool]]]:
    """One condition with all their stimuli. An input turns each off where it is not shown."""
    if len({bool(condition.starts) for condition in conditions}) > 1:
        raise ModelError("In one sequence, either every condition has starts or none does.")
    # A condition may show one stimulus twice, so each showing is numbered.
    showings = [
        dict.fromkeys((each, c.stimuli[:k].count(each)) for k, each in enumerate(c.stimuli))
        for c in conditions
    ]
    stimuli: list[Stimulus] = []
    optional: dict[str, list[bool]] = {}
    for showing in dict.fromkeys(each for own in showings for each in own):
        stimulus, is_shown = showing[0], [showing in own for own in showings]
        if not all(is_shown):
            optional[name := f" shown {len(optional)}"] = is_shown
            switch = Expr("input", data=name)
            stimulus = dataclasses.replace(
                stimulus, strength=stimulus.strength * switch, onset=stimulus.onset * switch
            )
        stimuli.append(stimulus)
    return Condition("sequence", tuple(stimuli), starts=conditions[0].starts), optional


def final_values(lowering: Lowering, finals: Sequence[Expr]) -> list[Expr]:
    """Formulas in terms of registers, as they stand at the end of a move. It lays out the sums."""
    at_end, network, own = lowering.translator(lowering.end), lowering.network, lowering.own
    steps = lowering.share / lowering.clock.substeps

    def special(node: Expr) -> Expr | None:
        if node.op == "element_state":
            module, element = node.data
            place = lowering.structure.offsets[module] + element
            return register(network.states + place, network.depends)
        if node.op == "summed":
            total = own.variable(0, OWN_STATE)
            own.assign(TICK, total, at_end(node.args[0]) * steps + total)
            return total
        return None

    in_registers = rewriter(special)
    return [at_end(in_registers(final)) for final in finals]
