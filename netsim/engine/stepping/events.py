"""Programs for trials that go on past their response, to further responses or to a set time."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats, Integers
from ...model import Condition, Expr, Passage, Response, Structure, as_expr, maximum
from ..tape.assembler import TICK_NUMBER
from ..tape.machine import Indices
from .clock import NEVER, ROUNDING
from .latch import Answer, Latch
from .lowering import Lowering, Program


def reporting(
    lowering: Lowering, response: Response, with_delay: bool, with_moment: bool
) -> tuple[Program, Indices]:
    """A program for independent trials, and the registers to read as each trial ends.

    Those hold each further response and its RT if the trial runs on, and then any moment of the
    main response.
    """
    values: list[Expr] = []
    if lowering.latch is None:
        answer, moment = lowering.answer(response, with_delay), lowering.end
        done = answer.done
    else:
        answer, moment = latched(lowering, response, with_delay), lowering.latch.moment
        values, are_given = _further(lowering)
        done = as_expr(maximum(answer.done * are_given, _is_last(lowering)))
    values += [moment] * with_moment
    program = lowering.program([*answer.outputs, *values], done)
    outputs, reads = np.split(program.outputs, [len(answer.outputs)])
    return program._replace(outputs=outputs), reads


def lingering(
    lowering: Lowering, response: Response, with_delay: bool
) -> tuple[Answer, Sequence[Expr]]:
    """For a trial in a sequence: an answer that is `done` as it ends, and the further ones.

    It ends once it has all its responses and has run on for long enough, or else when time is up.
    """
    if lowering.latch is None:
        return lowering.answer(response, with_delay), []
    structure, answer = lowering.structure, latched(lowering, response, with_delay)
    values, are_given = _further(lowering)
    usual = as_expr(NEVER * structure.reads_decision_time)
    wait = lowering.translator(lowering.end)(
        usual if structure.run_on is None else structure.run_on
    )
    has_waited = lowering.end - lowering.latch.moment >= wait - ROUNDING * lowering.clock.tick
    done = answer.done * maximum(are_given * has_waited, _is_last(lowering))
    return answer._replace(done=done), values


def latched(lowering: Lowering, response: Response, with_delay: bool) -> Answer:
    """Emit the latch of the main response, from which `ns.decision_time` is read."""
    assert lowering.latch is not None
    return _held(lowering, lowering.latch, lowering.answer(response, with_delay))


def further_columns(
    structure: Structure, conditions: Sequence[Condition], shown: Integers | int,
    values: Floats, deadline: Floats | float,
) -> dict[str, np.ndarray]:  # fmt: skip
    """Each further response's columns, from the registers read as trials ended."""
    columns: dict[str, np.ndarray] = {}
    for each, numbers, times in zip(structure.further, values[::2], values[1::2], strict=False):
        names = np.array([*each.rule.names, None], object)
        responses = names[np.where(times <= deadline, numbers, -1).astype(np.intp)]
        usual = names[0] if isinstance(each.rule, Passage) else False
        right = np.array([c.also_correct.get(each.name, usual) for c in conditions], object)
        columns[f"{each.name}_response"] = responses
        columns[f"{each.name}_correct"] = np.asarray(responses == right[shown], bool)
        columns[f"{each.name}_rt"] = np.where(times <= deadline, times, np.nan)
    return columns


def _further(lowering: Lowering) -> tuple[list[Expr], Expr]:
    """Each further response's number and RT, and whether all have been given."""
    values: list[Expr] = []
    are_given = as_expr(1)
    for each in lowering.structure.further:
        answer = _held(lowering, Latch(lowering.own), lowering.answer(each.rule, True, each))
        values, are_given = [*values, answer.response, answer.time], are_given * answer.done
    return values, are_given


def _held(lowering: Lowering, latch: Latch, answer: Answer) -> Answer:
    """A recording may go on past the trial's duration, but no response comes there."""
    clock = lowering.clock
    return latch.hold(answer, lowering.end, clock.steps * clock.substeps > TICK_NUMBER)


def _is_last(lowering: Lowering) -> Expr:
    return TICK_NUMBER + lowering.share >= lowering.clock.steps * lowering.clock.substeps
