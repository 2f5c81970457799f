import pytest

import netsim as ns


@pytest.fixture(scope="session")
def flanker():
    """One subject from the spotlight, with 768 trials."""
    return ns.simulate(ns.load("spotlight"), 384, seed=1, conditions=["congruent", "incongruent"])


@pytest.fixture(scope="session")
def simple():
    """One subject from a diffusion with v 0.2, a 0.12 and ter 0.3."""
    return ns.simulate(ns.load("ddm", v=0.2, a=0.12, ter=0.3), 1000, seed=2)
