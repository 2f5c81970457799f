"""The engine's one entrance. It takes a model's structure and rows of inputs, and gives arrays.

`solve` finds the distribution of responses and their times, `step` simulates trials, and `record`
follows them over time. Nothing outside may import from the folders behind this file.
"""

from .distributions.sampling import sample
from .distributions.solution import Solution
from .simd.compiling import helper, kernel
from .solvers.choice import by_program, solver_for
from .solvers.protocol import Solver
from .solvers.quadrature import normal_rule
from .solvers.survival import SurvivalProduct
from .solvers.wiener import WIENER
from .solving import MONTE_CARLO, Coding, exact_solver, solve
from .stepping.clock import affine_parts, clock_of, deciding_inputs, mean_delays
from .stepping.lowering import draws_of
from .stepping.montecarlo import Simulation as Trials
from .stepping.montecarlo import record, response_of, step
from .stepping.trials import TrialArrays
from .stepping.trials import TrialArrays as Outcomes
from .tape.formulas import Formulas

__all__ = [
    "MONTE_CARLO",
    "WIENER",
    "Coding",
    "Formulas",
    "Outcomes",
    "Solution",
    "Solver",
    "SurvivalProduct",
    "TrialArrays",
    "Trials",
    "affine_parts",
    "by_program",
    "clock_of",
    "deciding_inputs",
    "draws_of",
    "exact_solver",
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
