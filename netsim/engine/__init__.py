"""The engine's one entrance. It takes a model's structure and rows of inputs, and gives arrays.

`solve` finds the distribution of responses and their times, `step` simulates trials, and `record`
follows them over time. Nothing outside may import from the folders behind this file.

The other names serve those three. `sample` draws trials from a `Solution`. `solver_for`,
`by_program`, `deciding_inputs` and `mean_delays` tell a search what to expect of `solve`.
`batches` puts many conditions into few calls of `solve`.
`Formulas` evaluates formulas for many rows, and `kernel`, `helper` and `summing` compile a loop,
in which `Lanes` and its functions work on eight numbers at a time.

For a model with memory, `step_sequences` simulates trials in order, and `record_sequences` follows
them over time. `Recall` works out the memories on people's trials, and `Endings` tells it how those
trials may have ended. `Grid` and `blend` interpolate between solutions, and where no grid will do,
`filtered` runs a particle filter. `solution_from` counts simulated trials into a solution.
A `Learner` trains the `Route`s of a layered network by some `Method`.
"""

from .batching import batches
from .distributions.sampling import sample
from .distributions.solution import Solution
from .interpolation import Counts, Grid, blend, pooled, spans
from .simd.compiling import helper, kernel, summing
from .simd.lanes import LANES, Lanes, copies, load, sqrt, store, where
from .solvers.choice import by_program, solver_for
from .solvers.endings import (
    Endings,
    ends_at_random,
    followed,
    has_one_ending,
    keeps_decisions,
    simulated,
)
from .solvers.filtering import Particles, filtered
from .solvers.histograms import solution_from
from .solvers.quadrature import normal_rule
from .solvers.recall import RAN_OUT, History, Recall
from .solving import Coding, solve
from .stepping.clock import affine_parts, deciding_inputs, mean_delays, trial_ends
from .stepping.montecarlo import MOMENT, record, response_of, step
from .stepping.sequence_facts import Schedule
from .stepping.sequences import Sequences, memory_blew_up, record_sequences, step_sequences
from .stepping.trials import TrialArrays
from .stepping.updates import at_start, finals_of, resets_of
from .tape.formulas import Formulas
from .training.backpropagation import Method
from .training.learner import Learner, Route

__all__ = [
    "LANES",
    "MOMENT",
    "RAN_OUT",
    "Coding",
    "Counts",
    "Endings",
    "Formulas",
    "Grid",
    "History",
    "Lanes",
    "Learner",
    "Method",
    "Particles",
    "Recall",
    "Route",
    "Schedule",
    "Sequences",
    "Solution",
    "TrialArrays",
    "affine_parts",
    "at_start",
    "batches",
    "blend",
    "by_program",
    "copies",
    "deciding_inputs",
    "ends_at_random",
    "filtered",
    "finals_of",
    "followed",
    "has_one_ending",
    "helper",
    "keeps_decisions",
    "kernel",
    "load",
    "mean_delays",
    "memory_blew_up",
    "normal_rule",
    "pooled",
    "record",
    "record_sequences",
    "resets_of",
    "response_of",
    "sample",
    "simulated",
    "solution_from",
    "solve",
    "solver_for",
    "spans",
    "sqrt",
    "step",
    "step_sequences",
    "store",
    "summing",
    "trial_ends",
    "where",
]
