"""Telling the links that fill most of a matrix from those that are better followed one by one."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats
from ...model import Expr, Structure, as_expr
from ...model.parts.wiring import Links
from ..simd.alignment import aligned_zeros
from ..tape import dense

# A link by itself costs about five times as much as an entry of a block. A block has a fixed cost
# too, which this many links repay.
_LEAST_DENSITY, _FEWEST_LINKS = 0.2, 200


class Block(NamedTuple):
    """The links from one run of elements to another that are multiples of one `weight`."""

    senders: range  # Among all the elements
    receivers: range
    weight: Expr
    row: int  # Where it starts in the `matrices`.


class SortedLinks(NamedTuple):
    blocks: list[Block]
    matrices: Floats  # As `dense.packed` gives them, one after another.
    sparse: list[Links]


def sorted_links(structure: Structure) -> SortedLinks:
    """Made once, and shared by the programs of all the conditions."""
    return structure.cached("sorted links", lambda: _sorted(structure))


def _sorted(structure: Structure) -> SortedLinks:
    groups: dict[tuple[str, str, Expr | None], list[Links]] = {}
    for links in structure.links:  # A weight that is a plain number goes into the matrix.
        weight = None if links.weight.op == "number" else links.weight
        groups.setdefault((links.source, links.target, weight), []).append(links)
    blocks, matrices, sparse, row = [], [], [], 0
    for (source, target, weight), group in groups.items():
        count = sum(len(links.scales) for links in group)
        if count < _FEWEST_LINKS:
            sparse += group
            continue
        senders = np.concatenate([links.source_indices for links in group])
        receivers = np.concatenate([links.target_indices for links in group])
        sending, receiving = (range(each.min(), each.max() + 1) for each in (senders, receivers))
        if count < _LEAST_DENSITY * len(sending) * -(-len(receiving) // dense.PANEL) * dense.PANEL:
            sparse += group
            continue
        scales = [links.scales * (links.weight.data if weight is None else 1) for links in group]
        places = (senders - sending.start) * len(receiving) + (receivers - receiving.start)
        summed = np.bincount(places, np.concatenate(scales), len(sending) * len(receiving))
        matrices.append(dense.packed(np.asarray(summed, float).reshape(len(sending), -1)))
        sending = _shifted(sending, structure.offsets[source])
        receiving = _shifted(receiving, structure.offsets[target])
        blocks.append(Block(sending, receiving, as_expr(1) if weight is None else weight, row))
        row += len(matrices[-1])
    joined = aligned_zeros((row, dense.PANEL))
    return SortedLinks(blocks, np.concatenate([joined[:0], *matrices], out=joined), sparse)


def _shifted(elements: range, offset: int) -> range:
    return range(elements.start + offset, elements.stop + offset)
