import numpy as np

from netsim.inference.optimise.cube import solve_free


def test_a_curvature_that_rounding_made_singular_still_gives_a_step():
    curvatures = np.array([1e20 * np.ones((2, 2)) + np.eye(2), 2 * np.eye(2)])
    tilts = np.array([[[2e20], [2e20]], [[2.0], [4.0]]])
    steps = solve_free(curvatures, tilts, np.ones((2, 2), bool))
    np.testing.assert_allclose(steps[..., 0], [[1, 1], [1, 2]])
