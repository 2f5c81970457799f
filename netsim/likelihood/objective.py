"""What a search minimises, and what an interval is measured on."""

from typing import NamedTuple, Protocol

from ..arrays import Floats
from .design import Design


class Scores(NamedTuple):
    """An objective's values for several sets of parameters."""

    loss: Floats  # On the scale of a negative log likelihood.
    terms: Floats  # Log likelihoods as [set, term].
    shares: Floats  # Of contaminants, as [set, kind].


class Objective(Protocol):
    """A loss that is a sum of independent terms: trials, bins or items."""

    design: Design
    weights: Floats  # How many trials each term stands for.
    fastest: float  # A time that the non-decision time should start below.

    def __call__(self, values: Floats) -> Scores: ...
