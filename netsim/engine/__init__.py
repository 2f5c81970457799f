"""The engine's one entrance. It takes a model's structure and rows of inputs, and gives arrays.

`solve` finds the distribution of responses and their times, `step` simulates trials, and `record`
follows them over time. Nothing outside may import from the folders behind this file.
"""

from .distributions.sampling import sample
from .distributions.solution import Solution
from .simd.compiling import helper, kernel
from .solvers.choice import by_program, solver_for
from .solvers.quadrature import normal_rule
from .solving import Coding, solve
from .stepping.clock import affine_parts, deciding_inputs, mean_delays
from .stepping.lowering import draws_of
from .stepping.montecarlo import Simulation as Trials
from .stepping.montecarlo import record, response_of, step
from .stepping.trials import TrialArrays
from .stepping.trials import TrialArrays as Outcomes
from .tape.formulas import Formulas

__all__ = [
    "Coding",
    "Formulas",
    "Outcomes",
    "Solution",
    "TrialArrays",
    "Trials",
    "affine_parts",
    "by_program",
    "deciding_inputs",
    "draws_of",
    "helper",
    "kernel",
    "mean_delays",
    "normal_rule",
    "record",
    "response_of",
    "sample",
    "solve",
    "solver_for",
    "step",
]
