"""Drawing trials straight from a solved distribution, by inverting its CDF.

A guide table (Chen & Asau, 1974) says where the search for each uniform value starts.
"""

import numpy as np

from ...arrays import Floats
from ...model import Condition
from ..simd.compiling import kernel
from ..stepping import draws
from ..stepping.trials import TrialArrays, generator, in_threads
from ..tape.machine import Indices
from .solution import Solution

_BLOCK = 2**16  # Trials in one thread's job. It is fixed, so threads do not change the trials.
_GUIDES = 4096  # About one for each piece of the CDF, so a search takes a step or two.
_LEAST_MASS = 1e-200  # It keeps a piece of a long tail from overflowing when divided by its mass.


def sample(
    solution: Solution, row: int, condition: Condition, seed: int, deadline: float,
    into: TrialArrays,
) -> None:  # fmt: skip
    """Fill in trials from one row of a solution whose coding is "both"."""
    outcomes = [k for k in range(solution.outcome_count) if solution.is_possible(row, k)]
    parts = [solution.spans(row, curve) for curve in solution.curves_of(row, outcomes)]
    no_response = [np.nan], [0.0], [np.inf]
    starts, lengths, masses = map(np.concatenate, zip(*parts, no_response, strict=True))
    codes = np.repeat([*outcomes, -1], [*(len(part[0]) for part in parts), 1]).astype(np.int32)
    above = np.cumsum(masses)
    guides = np.searchsorted(above, np.arange(_GUIDES) / _GUIDES, "right").astype(np.int32)
    pieces = np.column_stack([above, starts + lengths, lengths / np.maximum(masses, _LEAST_MASS)])
    pieces[-1, 0] = 2.0  # Above any uniform value: what is left over is no response.
    responses, (*widths, sd) = solution.outcome_count // 2, solution.spreads(row)
    gamma_sd, shape = solution.gamma(row)

    def sample_block(first: int) -> None:
        part, rng = into.part(first, _BLOCK), generator(seed, condition, first + 1)
        rng.random(out=part.times)
        _invert(pieces, codes, guides, part.times, drawn := np.empty(len(part.times), np.int32))
        for width in filter(None, widths):
            part.times[:] += width * (rng.random(len(drawn)) - 0.5)
        if sd:
            part.times[:] += sd * rng.standard_normal(len(drawn))
        if gamma_sd:
            part.times[:] += draws.sample("gamma", gamma_sd, 0, shape, len(drawn), 1, rng)
        is_correct = drawn >= responses
        part.fill(drawn - is_correct * np.int32(responses), is_correct, deadline)

    in_threads(sample_block, range(0, len(into.times), _BLOCK))


@kernel
def _invert(
    pieces: Floats, codes: Indices, guides: Indices, values: Floats, drawn: Indices
) -> None:
    """Turn uniform values into times, in place, and note their outcomes.

    A piece is the cumulative mass at its end, the time there, and the time per unit of mass.
    """
    for k in range(len(values)):
        piece = np.uintp(guides[np.uintp(values[k] * _GUIDES)])
        while pieces[piece, 0] <= values[k]:
            piece += np.uintp(1)
        values[k] = pieces[piece, 1] - (pieces[piece, 0] - values[k]) * pieces[piece, 2]
        drawn[k] = codes[piece]
