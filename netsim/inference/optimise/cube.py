"""Steps on a quadratic model of the loss that stay within the unit cube, for several points."""

from collections.abc import Callable

import numpy as np

from ...arrays import Floats

_ROUNDING = 1e-9


def newton_steps(units: Floats, gradients: Floats, curvatures: Floats) -> Floats:
    """For each row, the step d that minimises gradient·d + d·H·d / 2."""

    def step(is_free: np.ndarray, pinned: Floats) -> Floats:
        tilts = gradients[..., None] + curvatures @ pinned[..., None]
        return np.asarray(pinned - solve_free(curvatures, tilts, is_free)[..., 0])

    is_pressed = np.where(gradients > 0, units <= 0, units >= 1)
    return pinned_to_faces(units, step, ~is_pressed)


def solve_free(curvatures: Floats, tilts: Floats, is_free: np.ndarray) -> Floats:
    """H⁻¹ tilts in the free coordinates, and 0 in the others."""
    if not is_free.all():
        is_both = is_free[:, None] & is_free[..., None]
        curvatures = np.where(is_both, curvatures, np.eye(is_free.shape[1]))
        tilts = tilts * is_free[..., None]
    try:
        return np.asarray(np.linalg.solve(curvatures, tilts))
    except np.linalg.LinAlgError:  # One direction can be so steep that rounding loses the others.
        return np.asarray(np.linalg.pinv(curvatures, hermitian=True) @ tilts)


def pinned_to_faces(
    units: Floats, step: Callable[[np.ndarray, Floats], Floats], is_free: np.ndarray,
    may_pin: np.ndarray | bool = True,
) -> Floats:  # fmt: skip
    """An active-set method: pin the first coordinate that leaves the cube, and solve again.

    Args:
        units: The points, as rows.
        step: Gives the steps from which coordinates are free and how far the pinned ones move.
        is_free: The coordinates that are free at first. The others stay where they are.
        may_pin: Those that may be pinned.
    """
    is_free, pinned = is_free.copy(), np.zeros(units.shape)
    while True:
        steps = step(is_free, pinned)
        within = np.minimum(np.maximum(units + steps, 0), 1) - units
        is_out = is_free & may_pin & (abs(within - steps) > _ROUNDING)
        if not is_out.any():
            return np.asarray(within)
        shares = np.divide(within, steps, out=np.full(units.shape, np.inf), where=is_out)
        leaving = np.flatnonzero(is_out.any(axis=1))
        at = leaving, shares[leaving].argmin(axis=1)
        is_free[at], pinned[at] = False, within[at]
