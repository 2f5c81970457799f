"""Evaluating a model's fixed formulas for many rows of inputs at once."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from ...model import DRAW, Expr, Value, as_expr, rewriter
from ..simd.compiling import kernel
from ..simd.lanes import LANES
from .assembler import Assembler, register
from .machine import SETUP, Indices, Tape, reset, run


class Formulas:
    """A function from rows of inputs, followed by values of `draws`, to a column per formula."""

    def __init__(
        self, inputs: Sequence[str], formulas: Sequence[Value], draws: Sequence[Expr] = ()
    ):
        assembler = Assembler(inputs)
        given = rewriter({draw: register(assembler.allocate(), DRAW) for draw in draws}.get)
        outputs = assembler.hold(SETUP, [given(as_expr(formula)) for formula in formulas])
        self.tape, self.outputs = assembler.finish(), np.array(outputs, np.int32)

    def __call__(self, rows: Floats) -> Floats:
        values = np.empty((len(rows), len(self.outputs)))
        _evaluate(self.tape, rows, self.outputs, values)
        return values


@kernel
def _evaluate(tape: Tape, rows: Floats, outputs: Indices, values: Floats) -> None:
    memory = np.empty((len(tape.initial), LANES))
    no_feeds, no_words = np.empty(0), np.empty((4, 0), np.uint32)
    for first in range(0, len(rows), LANES):
        reset(tape, memory, rows, first)
        run(tape, SETUP, memory, 0, LANES, no_feeds, no_words, 0)
        for k in range(min(LANES, len(rows) - first)):
            for column in range(len(outputs)):
                values[first + k, column] = memory[outputs[column], k]
