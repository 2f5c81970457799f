"""The engine's one entrance. It sees arrays only."""

from .distributions.sampling import sample
from .distributions.solution import Solution
from .simd.compiling import helper, kernel
from .solvers.choice import by_program, solver_for
from .solvers.passage import WIENER
from .solvers.protocol import Solver
from .solvers.survival import SurvivalProduct
from .solving import MONTE_CARLO, Coding, exact_solver, solve
from .stepping.clock import affine_parts, clock_of, deciding_inputs
from .stepping.draws import normal_rule
from .stepping.lowering import draws_of
from .stepping.montecarlo import Outcomes, Trials, response_of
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
    "Trials",
    "affine_parts",
    "by_program",
    "clock_of",
    "deciding_inputs",
    "draws_of",
    "exact_solver",
    "helper",
    "kernel",
    "normal_rule",
    "response_of",
    "sample",
    "solve",
    "solver_for",
]
