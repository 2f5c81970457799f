"""What holds for any network and any parameters."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsim as ns

seeded = settings(max_examples=25, derandomize=True, database=None, deadline=None)
TIMES = np.linspace(0, 3, 301) + 1e-6
RULES = [ns.grossberg(0.2), ns.logistic(0.2, bias=-1), ns.leaky(10)]
RESPONSES = {
    "luce": lambda net, m: net.respond(ns.luce_recovery(m), 0.2),
    "threshold": lambda net, m: net.respond(ns.threshold(m, 0.2), 0.2 + ns.uniform(0.1)),
    "diffusion": lambda net, m: ns.diffusion(0.3 * ns.tanh(m["0"] - m["1"]), net),
}
networks = st.tuples(
    st.integers(0, 2**32),
    st.lists(st.integers(2, 10), min_size=1, max_size=3),
    st.sampled_from(list(RESPONSES)),
)


def random_network(seed, sizes, response, shuffle=0):
    """Its weights take few values, so ties are common. `shuffle` only reorders its elements."""
    rng, net = np.random.default_rng(seed), ns.Network(step=0.02, duration=1)
    groups = []
    for k, size in enumerate(sizes):
        order = np.random.default_rng(shuffle).permutation(size).tolist()
        module = net.module(f"m{k}", order, RULES[rng.integers(3)], inhibition=rng.random())
        groups.append(module[list(range(size))])
    for source in groups:
        for target in groups:
            weights = rng.choice([-0.1, 0, 0.13, 0.3], (len(source), len(target)))
            net.connect(source, target, ns.matrix(weights))
    RESPONSES[response](net, module)
    shown = [ns.stimulus(g, rng.choice([0.3, 0.7], len(g)), rng.uniform(-0.1, 0.1)) for g in groups]
    net.condition("on", *shown, correct=None if response == "diffusion" else "0")
    return net


@st.composite
def diffusions(draw):
    """One of the diffusion models, anywhere in the range that a fit searches."""
    model = ns.load(draw(st.sampled_from(["ddm", "spotlight", "dual-process", "dstp", "dmc"])))
    ranges = {
        "v": (-0.8, 0.8), "p": (0.1, 0.8), "sd_a": (0.5, 3), "r_d": (3, 60), "t_s": (0.01, 0.3),
        "c": (0.08, 0.25), "mu_ss": (0.2, 1.5), "mu_fl": (0, 0.4), "tau": (0.02, 0.3),
        "a": (0.08, 0.2), "z": (0.35, 0.65), "eta": (0, 0.2), "s_z": (0, 0.03), "s_t": (0, 0.3),
    }  # fmt: skip
    return model.set(**{k: draw(st.floats(*ranges[k])) for k in ranges if k in model.params})


def assert_sound(model, condition=None):
    prediction, count = ns.predict(model, condition), 10_000
    trials = ns.simulate(model, count, 1, condition, "steps")
    total = prediction.summary()["no_response"][0]
    assert total == pytest.approx(trials["rt"].isna().mean(), abs=0.02)
    for name in prediction.responses:
        cdf, rts = prediction.cdf(TIMES, response=name), trials["rt"][trials["response"] == name]
        assert cdf[0] >= 0
        assert np.diff(cdf).min() > -1e-12
        assert abs(cdf - np.searchsorted(np.sort(rts), TIMES) / count).max() < 0.022
        total += prediction.probability(response=name)
    assert total == pytest.approx(1, abs=1e-9)
    return prediction


@seeded
@given(networks)
def test_a_networks_prediction_is_a_distribution_that_its_trials_follow(recipe):
    assert assert_sound(random_network(*recipe)).method != "Monte Carlo"


@seeded
@given(diffusions())
def test_a_diffusions_prediction_is_a_distribution_that_its_trials_follow(model):
    prediction = assert_sound(model, "incongruent" if model.conditions else None)
    assert prediction.probability() == pytest.approx(1, abs=1e-6)


@seeded
@given(networks, st.integers(1, 100))
def test_the_order_of_elements_is_irrelevant(recipe, shuffle):
    nets = random_network(*recipe), random_network(*recipe, shuffle)
    courses = [ns.record(net, list(net.modules), seed=1).sort_index(axis=1) for net in nets]
    assert courses[0].equals(courses[1])
    one, other = map(ns.predict, nets)
    for name in one.responses:
        assert one.cdf(TIMES, response=name) == pytest.approx(other.cdf(TIMES, response=name))
