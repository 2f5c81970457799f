"""Each part of the search, on a made-up loss whose optimum only that part can find."""

import numpy as np
import pytest

import netsim as ns
from netsim.inference.optimise.descent import descend, descend_from_each
from netsim.inference.optimise.search import search
from netsim.inference.optimise.slopes import information_at
from netsim.likelihood.design import Design
from netsim.likelihood.objective import Scores


class Surface:
    """Half the sum of some squared residuals of x and y, plus a `bump`.

    Each residual is split into two terms whose scores give the right curvature.
    """

    def __init__(self, residuals, bump, x_is_a_switch=False):
        x, y = ns.Param("x", 0.5, (0, 1)), ns.Param("y", 0.5, (0, 1))
        net = ns.Network()
        drift = ns.where(ns.t < x, 0.1, 0.2) if x_is_a_switch else x + y
        net.respond(ns.bounds(net.accumulator("decision", drift, 0.1)), y if x_is_a_switch else 0)
        cells = [{"condition": "default"}]
        self.design = Design(net, {"x": [], "y": []}, {}, cells, "accuracy", 1, 0)
        self.residuals, self.bump, self.weights, self.fastest = residuals, bump, np.ones(4), 0.55

    def __call__(self, values):
        residuals = np.column_stack(self.residuals(*values.T))
        terms = -(np.hstack([residuals + 2**0.5, residuals - 2**0.5]) ** 2 - 2) / 4
        return Scores(self.bump(*values.T) - terms.sum(axis=1), terms, np.zeros((len(values), 1)))


def well(x, centre, width, depth):
    return -depth * np.exp(-(((x - centre) / width) ** 2))


def test_descents_side_by_side_follow_a_bent_ridge_to_its_optimum():
    surface = Surface(lambda x, y: (300 * (y - x**2), 10 * (x - 0.7)), lambda x, y: 0 * x)
    for optimum in descend_from_each(surface, np.array([[0.1, 0.9], [1, 0], [0.05, 0]])):
        assert optimum.converged
        assert optimum.unit == pytest.approx([0.7, 0.49], abs=0.005)


def test_a_descent_slides_along_a_bound_and_keeps_what_is_held():
    surface = Surface(lambda x, y: (30 * (x - 1.5), 40 * (y - x / 2)), lambda x, y: 0 * x)
    start = np.array([0.2, 0.6])
    assert descend(surface, start).unit == pytest.approx([1, 0.5], abs=1e-3)
    x = (900 * 1.5 + 2400 * 0.8) / (900 + 3600)  # Where the slope along x + y = 0.8 is 0.
    assert descend(surface, start, held=np.ones((1, 2))).unit == pytest.approx(
        [x, 0.8 - x], abs=1e-3
    )


def test_a_start_along_the_ridge_finds_a_far_optimum():
    surface = Surface(
        lambda x, y: (60 * (x - y), 2 * (x - 0.5)), lambda x, y: well(x, 0.88, 0.04, 3)
    )
    assert search(surface, 3, 0)[0].unit == pytest.approx([0.88, 0.88], abs=0.005)


def test_a_hop_finds_a_narrow_dip_nearby():
    surface = Surface(
        lambda x, y: (100 * (x - 0.5), 100 * (y - 0.5)), lambda x, y: well(x, 0.5115, 0.003, 2)
    )
    assert search(surface, 1, 0)[0].unit == pytest.approx([0.5113, 0.5], abs=0.0005)


def test_a_walk_crosses_the_creases_of_a_switch():
    """The best crease is too narrow for the coarse scan that decides whether to hop."""
    surface = Surface(
        lambda x, y: (100 * (x - 0.5), 2000 * (y - 0.5)),
        lambda x, y: well(x + y, 1.0150, 0.0005, 2),
        x_is_a_switch=True,
    )
    assert search(surface, 1, 0)[0].unit == pytest.approx([0.515, 0.5], abs=0.0005)


def test_the_curvature_is_read_past_small_kinks():
    surface = Surface(
        lambda x, y: (100 * (x - 0.5) + 0.003 * np.sin(1e5 * (x - 0.5)), 50 * (y - 0.5)),
        lambda x, y: 0 * x,
    )
    information = information_at(surface, np.array([0.5, 0.5]))
    assert np.diag(information) == pytest.approx([100**2, 50**2], rel=0.05)


def dstp_subject(seed):
    rng = np.random.default_rng(seed)
    ranges = {"a": (0.08, 0.2), "ter": (0.2, 0.45), "c": (0.1, 0.25), "mu_ss": (0.3, 1.2)}
    ranges |= {"mu_rs2": (0.3, 1.2), "mu_tar": (0.03, 0.2), "mu_fl": (0.05, 0.3)}
    model = ns.load("dstp", **{name: rng.uniform(*ends) for name, ends in ranges.items()})
    return model, ns.simulate(model, 384, seed, ["congruent", "incongruent"])


@pytest.mark.parametrize(
    "seed",
    [
        6,  # Free descents lead to a lower peak at s_t = 0.06.
        72,  # Nearly all descents lead to a lower peak at the far end of a ridge.
    ],
)
def test_a_default_fit_is_as_good_as_one_that_starts_from_the_truth(seed):
    model, trials = dstp_subject(seed)
    assert ns.fit("dstp", trials).loglik > ns.fit(model, trials, fix="s_t", starts=1).loglik - 0.01
