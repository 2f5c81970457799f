"""What every solver is asked, and what it answers."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from ...arrays import Floats
from ...errors import LimitError
from ...model import Condition, Structure
from ..distributions.curves import Curves
from ..distributions.lattice import Lattice
from ..stepping.clock import Timing


class Unresolved(LimitError):
    """A solver cannot reach its stated accuracy, so the next one is tried.

    The message is a clause that names the cause, such as "the bounds close too fast".
    """


class Request(NamedTuple):
    """A batch to solve. No two of its rows have the same decision times."""

    rows: Floats  # [row, input], in the order of `Structure.inputs`
    conditions: Sequence[Condition]  # One for each row. They share their stimuli and starts.
    timing: Timing
    resolution: int | None  # A fixed level of refinement, or None to refine until accurate.
    trials: int  # This and the rest matter only to a solver that simulates.
    seed: int
    memory: dict[Any, Any] | None  # Kept by the caller from one request to the next.


class Decisions(NamedTuple):
    """The distributions of the decision time. The engine adds the non-decision time.

    Attributes:
        curves: Row by row, one for each response, in the order of the response rule's names.
            Whatever a row's curves lack of a total of 1 is its chance of no response.
            Only a lattice is stretched by the model's `time_scale`: smooth curves are in seconds.
        error: Each row's estimated error in the CDF.
        resolution: The highest level of refinement that any row needed.
        start_excess: Positive where a row's range of starting points passes a bound.
        is_scored: Whether each row has its curves twice, for errors and then for correct
            responses. That serves models whose correct response changes from trial to trial.
    """

    curves: Curves | Lattice
    error: Floats | float = 0.0
    resolution: int = 0
    start_excess: Floats | float = 0.0
    is_scored: bool = False


class Solver(ABC):
    """One way to find decision times. To add one, subclass this and list it in `choice.SOLVERS`.

    Attributes:
        method: Its name, for people to read. Code asks the properties below.
        tolerance: The error in the CDF that it promises, if its curves are smooth.
        is_simulated: Its results are counts of random trials, so they are rough in the parameters.
        is_closed_form: It evaluates a formula, as for a constant drift. Such a likelihood is
            cheap and smooth.
        follows_one_path: It follows a deterministic network, which answers on a lattice of steps.
            Such a likelihood is exact, but has many small peaks.
    """

    method: str
    tolerance = 1e-6
    is_simulated = False
    is_closed_form = False
    follows_one_path = False

    @classmethod
    @abstractmethod
    def plan(cls, structure: Structure, condition: Condition) -> Self | None:
        """A solver for this structure, or None if it is not of the kind that this class solves.

        It is made once, and serves every condition with the same stimuli and starts.
        """

    @abstractmethod
    def solve(self, request: Request) -> Decisions:
        """Solve every row, or raise `Unresolved`."""
