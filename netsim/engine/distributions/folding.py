"""Moving a spread of the non-decision time out of each row's delays and into its curves."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats, Integers
from . import gamma, smoothing
from .curves import Curves
from .delay import GAMMA_SD, GAMMA_SHAPE, LIMIT, MEAN, SD

_Convolve = Callable[[Integers, Floats], tuple[Curves, Floats]]
"""From some curves' numbers and their delays to new curves, and how late each of those runs."""


def fold_in_normal(
    curves: Curves, places: Integers, per_row: int, delays: Floats, tolerance: float
) -> tuple[Curves, Integers]:
    """Return the new curves and each row's place among them. The `delays` are changed to suit."""

    def convolve(which: Integers, own: Floats) -> tuple[Curves, Floats]:
        sds, limits = np.maximum(own[:, SD], smoothing.LEAST_SD), own[:, LIMIT].copy()
        return smoothing.with_normal(curves, which, limits, sds, tolerance), smoothing.MARGIN * sds

    return _fold_in(convolve, [SD], curves, places, per_row, delays)


def fold_in_gamma(
    curves: Curves, places: Integers, per_row: int, delays: Floats
) -> tuple[Curves, Integers]:
    """As `fold_in_normal`."""

    def convolve(which: Integers, own: Floats) -> tuple[Curves, Floats]:
        limits, sds, shapes = own[:, [LIMIT, GAMMA_SD, GAMMA_SHAPE]].T.copy()
        return gamma.with_gamma(curves, which, limits, sds, shapes)

    return _fold_in(convolve, [GAMMA_SD, GAMMA_SHAPE], curves, places, per_row, delays)


def _fold_in(
    convolve: _Convolve, columns: list[int], curves: Curves, places: Integers, per_row: int,
    delays: Floats,
) -> tuple[Curves, Integers]:  # fmt: skip
    """The first of the `columns` is the spread's size.

    The old curves come after the new ones, if any row has no such spread and still needs them.
    """
    rows = np.flatnonzero(delays[:, columns[0]])
    keys = list(zip(places[rows].tolist(), *delays[rows][:, columns].T.tolist(), strict=True))
    distinct = dict(zip(keys, rows.tolist(), strict=True))
    numbers, chosen = {key: k for k, key in enumerate(distinct)}, list(distinct.values())
    new_places = np.array([numbers[key] for key in keys], np.intp)
    which = (places[chosen, None] * per_row + np.arange(per_row)).ravel()
    folded, lateness = convolve(which, delays[chosen].repeat(per_row, axis=0))
    delays[rows, MEAN] -= lateness[new_places * per_row]
    delays[rows, LIMIT], delays[rows, columns[0]] = np.inf, 0
    if len(rows) == len(places):
        return folded, new_places
    places = places + len(chosen)
    places[rows] = new_places
    starts = np.append(folded.starts[:-1], curves.starts + len(folded.knots))
    return Curves(starts, np.concatenate([folded.knots, curves.knots])), places
