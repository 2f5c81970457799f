"""The engine's one entrance. It takes a model's structure and rows of inputs, and gives arrays.

`solve` finds the distribution of responses and their times, `step` simulates trials, and `record`
follows them over time. Nothing outside may import from the folders behind this file.

The other names serve those three. `sample` draws trials from a `Solution`. `solver_for`,
`by_program`, `deciding_inputs` and `mean_delays` tell a search what to expect of `solve`.
`Formulas` evaluates formulas for many rows, and `kernel`, `helper` and `summing` compile a loop.

For a model with memory, `step_sequences` simulates trials in order.
`Formulas` evaluates formulas for many rows, and `kernel`, `helper` and `summing` compile a loop,
in which `Lanes` and its functions work on eight numbers at a time.
A `Learner` trains the `Route`s of a layered network by some `Method`.
"""

from .distributions.sampling import sample
from .distributions.solution import Solution
from .simd.compiling import helper, kernel, summing
from .simd.lanes import LANES, Lanes, copies, load, sqrt, store, where
from .solvers.choice import by_program, solver_for
from .solvers.quadrature import normal_rule
from .solving import Coding, solve
from .stepping.clock import affine_parts, deciding_inputs, mean_delays
from .stepping.montecarlo import MOMENT, record, response_of, step
from .stepping.sequences import Schedule, memory_blew_up, step_sequences
from .stepping.trials import TrialArrays
from .stepping.updates import at_start, resets_of
from .tape.formulas import Formulas
from .training.backpropagation import Learner, Method, Route

__all__ = [
    "LANES",
    "MOMENT",
    "Coding",
    "Formulas",
    "Lanes",
    "Learner",
    "Method",
    "Route",
    "Schedule",
    "Solution",
    "TrialArrays",
    "affine_parts",
    "at_start",
    "by_program",
    "copies",
    "deciding_inputs",
    "helper",
    "kernel",
    "load",
    "mean_delays",
    "memory_blew_up",
    "normal_rule",
    "record",
    "resets_of",
    "response_of",
    "sample",
    "solve",
    "solver_for",
    "sqrt",
    "step",
    "step_sequences",
    "store",
    "summing",
    "where",
]
