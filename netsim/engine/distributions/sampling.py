"""Drawing trials straight from a solved distribution."""

import numpy as np

from ...arrays import Floats
from ...model import Condition
from ..simd.compiling import kernel
from ..stepping.montecarlo import Outcomes, generator, in_threads
from ..tape.machine import Indices
from .solution import Solution

_BLOCK = 2**16
_GUIDES = 4096


def sample(
    solution: Solution, row: int, condition: Condition, seed: int, deadline: float, into: Outcomes
) -> None:  # fmt: skip
    """Fill in trials from one row of a solution whose coding is "both"."""
    outcomes = np.flatnonzero(solution.ids[row] >= 0).tolist()
    parts = [solution.pieces(row, outcome) for outcome in outcomes]
    no_response = [np.nan], [0.0], [np.inf]
    starts, lengths, masses = map(np.concatenate, zip(*parts, no_response, strict=True))
    codes = np.repeat([*outcomes, -1], [*(len(part[0]) for part in parts), 1]).astype(np.int32)
    above = np.cumsum(masses)
    guides = np.searchsorted(above, np.arange(_GUIDES) / _GUIDES, "right").astype(np.int32)
    pieces = np.column_stack([above, starts + lengths, lengths / np.maximum(masses, 1e-300)])
    pieces[-1, 0] = 2.0
    responses, width = solution.ids.shape[1] // 2, solution.timing[row, 0, 1]

    def sample_block(first: int) -> None:
        part, rng = into.part(first, _BLOCK), generator(seed, condition, first + 1)
        rng.random(out=part.times)
        _invert(pieces, codes, guides, part.times, drawn := np.empty(len(part.times), np.int32))
        if width:
            part.times[:] += width * (rng.random(len(drawn)) - 0.5)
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
