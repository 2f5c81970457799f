"""The loss at many points that each move mainly a few cells, for the cost of a few points."""

import numpy as np
import scipy

from ...arrays import Floats, Integers
from ...likelihood.design import Design
from ...likelihood.objective import Objective
from ...likelihood.sparsity import Packing, sparsity_of
from ..optimise.slopes import Slope, losses_at

# What the other slots add comes from the curvature, which errs by up to about a third. So a point
# is solved for itself if they add more than this, a quarter of the rise in a 95% region.
_MOST_FROM_OTHERS = 0.5


def rises_by_block(objective: Objective, best: Floats, centre: Slope, units: Floats) -> Floats:
    """The rise in the loss at each point, from the optimum `best`, whose slope is `centre`.

    A block is some cells with the slots that act only there. One set of parameters holds the
    moves of a point in each block, and their own trials tell the rises apart.
    """
    (loss,), (gradient,), (information,) = centre
    if not (sparsity := sparsity_of(objective)):
        return np.asarray(losses_at(objective, units) - loss)
    design, packing, gaps = objective.design, sparsity.packing, units - best
    of_cells, of_slots = _blocks(design, packing)
    blocks = of_slots[(gaps**2 * np.diag(information) * packing.is_packed).argmax(axis=1)]
    own = gaps * (of_slots == blocks[:, None])
    others = gaps - own
    rises = (others * (gradient + (own + others / 2) @ information)).sum(axis=1)
    is_local = abs(rises) < _MOST_FROM_OTHERS
    if not is_local.all():
        rises[~is_local] = losses_at(objective, units[~is_local]) - loss

    left = np.flatnonzero(is_local)
    while len(left):
        firsts = np.unique(blocks[left], return_index=True)[1]
        taken, left = left[firsts], np.delete(left, firsts)
        values = design.slots.to_values(np.array([best, best + own[taken].sum(axis=0)]))
        _, (terms,), (excess,) = sparsity.scores(values[None])
        by_cell = np.bincount(
            sparsity.cells, (terms[0] - terms[1]) * objective.weights, len(of_cells)
        )
        penalties = design.penalty(excess[1]) - design.penalty(excess[0])
        rises[taken] += np.bincount(of_cells, by_cell + penalties, of_slots.max() + 1)[
            blocks[taken]
        ]
    return np.asarray(rises)


def _blocks(design: Design, packing: Packing) -> tuple[Integers, Integers]:
    """Each cell's block, and each slot's. A slot that is not packed has one with no cells."""
    (cells, slots), count = design.cells_and_slots(), len(design.conditions)
    size, is_link = count + len(design.slots), packing.is_packed[slots]
    links = np.ones(is_link.sum()), (cells[is_link], count + slots[is_link])
    graph = scipy.sparse.coo_array(links, (size, size))
    numbers = scipy.sparse.csgraph.connected_components(graph, directed=False)[1]
    return numbers[:count], numbers[count:]
