"""Choosing a solver. A model's structure decides, never its name or its parameters' values."""

from collections.abc import Hashable, Iterator, Sequence

from ...model import Condition, Structure
from ..stepping.clock import clock_of
from .coupled import CoupledSolver
from .driven import DrivenSolver
from .histograms import MonteCarlo
from .protocol import Solver
from .races.solver import RaceSolver
from .survival import SurvivalProduct
from .wiener import WienerSolver

# In order of preference. The last can solve anything.
SOLVERS: list[type[Solver]] = [
    WienerSolver,
    DrivenSolver,
    CoupledSolver,
    RaceSolver,
    SurvivalProduct,
    MonteCarlo,
]


def solvers_for(structure: Structure, condition: Condition) -> Iterator[Solver]:
    """The solvers that can solve a condition, best first. Each is planned when it is reached."""
    is_separable = clock_of(structure, condition).separable
    for kind in SOLVERS:
        # Only a simulation can follow a non-decision time that depends on the decision.
        if (is_separable or kind.is_simulated) and (solver := _planned(kind, structure, condition)):
            yield solver


def solver_for(structure: Structure, condition: Condition) -> Solver:
    """The solver that `solve` tries first."""
    key = "solver", _program_key(condition)
    return structure.cached(key, lambda: next(solvers_for(structure, condition)))


def by_program(conditions: Sequence[Condition]) -> list[list[int]]:
    """The positions of the conditions, in groups that can be solved together."""
    groups: dict[Hashable, list[int]] = {}
    for position, condition in enumerate(conditions):
        groups.setdefault(_program_key(condition), []).append(position)
    return list(groups.values())


def _planned(kind: type[Solver], structure: Structure, condition: Condition) -> Solver | None:
    key = kind, _program_key(condition)
    return structure.cached(key, lambda: kind.plan(structure, condition))


def _program_key(condition: Condition) -> Hashable:
    """Conditions with the same key differ only in their inputs."""
    return condition.stimuli, bool(condition.starts)
