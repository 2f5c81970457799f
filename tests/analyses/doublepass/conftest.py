import pytest

import netsim as ns


@pytest.fixture(scope="session")
def subject():
    """Makes a model like the paper's numerosity task, with two conditions."""

    def make(external, internal=0.1, **values):
        model = ns.load("ddm", a=0.144, ter=0.311, s_z=0.032, s_t=0.1).set(**values)
        model.condition("hard", v=0.05)
        model.condition("easy", v=0.17)
        return ns.split_eta(model, external, internal)

    return make
