"""Models and data of any size, for the benchmarks that have no peer."""

import numpy as np
import pandas as pd
import scipy.sparse

import netsim as ns

from .subjects import CONFLICT

LINKS_EACH = 10  # To an element of a sparse network


def random_network(size: int, is_dense: bool) -> ns.Network:
    """Noisy logistic elements with random weights. Every trial answers at its 200th step."""
    rng, links_each = np.random.default_rng(1), size if is_dense else LINKS_EACH
    weights = rng.normal(0, links_each**-0.5, (size, links_each))
    if not is_dense:
        places = np.arange(size).repeat(links_each), rng.integers(size, size=weights.size)
        weights = scipy.sparse.csr_array((weights.ravel(), places), (size, size))
    net = ns.Network(step=0.01, duration=2)
    units = net.module("units", size, ns.logistic(0.1), noise=ns.Param("noise", 0.1, (0, 1)))
    net.connect(units, units, ns.matrix(weights))
    net.respond(ns.threshold({"end": ns.t}, 1.995), units.total() / size)
    net.condition("default", ns.stimulus(units, rng.normal(size=size)))
    return net


def layered(sizes: tuple[int, int, int], count: int) -> tuple[ns.Network, list[ns.Pattern]]:
    """Logistic layers with random weights, and `count` random patterns to teach them."""
    rng, net = np.random.default_rng(1), ns.Network()
    shown = net.module("shown", sizes[0], lambda state, net: net)
    hidden, output = (net.module(f"layer {k}", sizes[k], ns.logistic()) for k in (1, 2))
    for below, above in ((shown, hidden), (hidden, output)):
        weights = rng.normal(0, len(below) ** -0.5, (len(below), len(above)))
        net.connect(below, above, ns.matrix(weights))
    pairs = zip(rng.random((count, sizes[0])), rng.random((count, sizes[2])).round(), strict=True)
    return net, [ns.Pattern({shown: x}, {output: y}) for x, y in pairs]


def people(count: int, trials: int = 200) -> pd.DataFrame:
    """A DDM with two conditions, for people who differ in their drifts, bounds and times."""
    rng, tables = np.random.default_rng(1), []
    for person in range(count):
        a, ter, v = rng.lognormal(np.log([0.1, 0.3, 0.3]), [0.15, 0.1, 0.2])
        model = ns.load("ddm", a=a, ter=ter, s_t=0.1)
        for name, cost in zip(CONFLICT, (0, rng.normal(0.1, 0.03)), strict=True):
            model.condition(name, v=v - cost)
        tables.append(ns.simulate(model, trials // 2, person).assign(subject=str(person)))
    return pd.concat(tables, ignore_index=True)[["subject", "condition", "correct", "rt"]]


def cautious_after_errors() -> ns.Network:
    """A DDM with a memory, whose bounds widen after an error."""
    net = ns.load("ddm", v=0.15, s_t=0.1)
    caution, keep = net.memory("caution", start=0.2), ns.Param("keep", 0.6, (0, 0.95))
    net.after_trial(caution=keep * caution + (1 - keep) * (1 - ns.correct))
    base, gain = ns.Param("base", 0.09, (0.03, 0.3)), ns.Param("gain", 0.08, (-0.02, 0.3))
    return net.set(a=base + gain * caution)


def graded(conditions: int) -> ns.Network:
    """A DDM with a drift for each of some conditions."""
    model = ns.load("ddm", s_t=0.1)
    for number, drift in enumerate(np.linspace(0.05, 0.4, conditions)):
        model.condition(f"item {number}", v=drift)
    return model


def items(count: int) -> ns.Network:
    """A noiseless network that sorts patterns of 20 features in two, with a condition for each."""
    rng, net = np.random.default_rng(1), ns.Network(step=0.01, duration=1)
    seen = net.module("seen", 200, ns.grossberg(0.1))
    said = net.module("said", ["yes", "no"], ns.grossberg(0.1), inhibition=0.5)
    net.connect(seen, said, ns.matrix(rng.uniform(0, 0.02, (200, 2))))
    net.respond(ns.hazards({each.name: 0.1 * each for each in said}))
    for item in range(count):
        net.condition(f"item {item}", ns.stimulus(seen[rng.permutation(200)[:20].tolist()], 0.2))
    return net
