import pickle

import numpy as np
import pytest

import netsim as ns

INPUTS = np.array([[1, 0, 0.5], [0, 1, 1], [0.3, 0.7, 0]])
TARGETS = np.array([[0.9, 0.1], [0.2, 0.6], [0.4, 0.4]])
PATTERNS = [ns.Pattern({"in": x}, {"out": y}) for x, y in zip(INPUTS, TARGETS, strict=True)]
SHAPES = {("in", "hidden"): (3, 9), ("hidden", "out"): (9, 2), ("in", "out"): (3, 2)}
XOR = [ns.Pattern({"in": [a, b]}, {"out": a ^ b}) for a in (0, 1) for b in (0, 1)]
RULES = {
    "logistic": {"rule": ns.logistic(0.5, gain=ns.Param("gain", 1.5), bias=-0.3)},
    "grossberg": {"rule": ns.grossberg(0.4, rest=-0.1, floor=-0.2)},
    "leaky": {"rule": ns.leaky(500), "sends": lambda a: 500 * a},
    "own": {
        "rule": lambda state, net: state + 0.5 * (ns.tanh(net * ns.each(range(9)) / 4) - state),
        "sends": lambda a: a * a,
        "bias": {"2": 0.4},
    },
}


def clamped(state, net):
    return net


def first_weights():
    rng = np.random.default_rng(1)
    return {route: rng.uniform(-0.4, 0.5, shape) for route, shape in SHAPES.items()}


def layered(weights, hidden=RULES["logistic"], out_bias=(0.0, 0.0)):
    net = ns.Network(duration=0.12)
    net.module("in", 3, clamped)
    net.module("hidden", 9, **hidden)
    net.module("out", 2, ns.logistic(0.5), bias=ns.each(out_bias))
    for (source, target), table in weights.items():
        net.connect(net.modules[source], net.modules[target], ns.matrix(table))
    for k, strengths in enumerate(INPUTS):
        net.condition(str(k), ns.stimulus(net.modules["in"], strengths))
    return net


def stepped_error(net, error="squared"):
    """The summed error, from stepping the network until it rests."""
    a = ns.record(net, "out").groupby("condition").last()[["out:0", "out:1"]].to_numpy()
    if error == "squared":
        return ((TARGETS - a) ** 2).sum() / 2
    return -(TARGETS * np.log(a) + (1 - TARGETS) * np.log(1 - a)).sum()


def xor_network():
    net = ns.Network(step=0.01, duration=1)
    net.module("in", 2, clamped)
    net.module("hidden", 4, ns.logistic(0.5))
    net.module("out", 1, ns.logistic(0.5))
    return net


@pytest.mark.parametrize(
    ("rule", "error"), [*((rule, "squared") for rule in RULES), ("logistic", "cross-entropy")]
)
def test_a_change_is_the_gradient_by_finite_differences(rule, error):
    start, rng, step = first_weights(), np.random.default_rng(2), 1e-5
    net = layered(start, RULES[rule])
    training = ns.train(net, PATTERNS, 1, rate=0.01, error=error, update="epoch")
    for route, weights in start.items():
        direction = rng.normal(size=weights.shape)
        up, down = (
            stepped_error(layered({**start, route: weights + by * direction}, RULES[rule]), error)
            for by in (step, -step)
        )
        change = training.weights(*route).to_numpy() - weights
        assert (change * direction).sum() / -0.01 == pytest.approx((up - down) / 2 / step, rel=1e-5)
    # The trained copy, with its learned biases, rests where the curve says.
    stepped = stepped_error(net, error), stepped_error(training.model, error)
    np.testing.assert_allclose(3 * training.curve["error"], stepped, rtol=1e-9)


@pytest.mark.parametrize("momentum", [0, 0.5])
def test_backpropagation_is_that_of_plain_numpy(momentum):
    (w, v, skip), (b, c) = first_weights().values(), (np.zeros(9), np.zeros(2))
    changes, x, y = [0] * 5, INPUTS[0], TARGETS[0]
    for _ in range(3 * 20):
        h = 1 / (1 + np.exp(-1.5 * (x @ w + b - 0.3)))
        a = 1 / (1 + np.exp(-(h @ v + x @ skip + c)))
        out = (y - a) * a * (1 - a)
        back = v @ out * 1.5 * h * (1 - h)
        steps = np.outer(x, back), np.outer(h, out), np.outer(x, out), back, out
        changes = [0.3 * new + momentum * old for new, old in zip(steps, changes, strict=True)]
        w, v, skip, b, c = (p + d for p, d in zip((w, v, skip, b, c), changes, strict=True))
    thrice = [ns.Pattern({"in": x}, {"out": y}, frequency=3)]
    training = ns.train(layered(first_weights()), thrice, 20, rate=0.3, momentum=momentum)
    for route, expected in zip(SHAPES, (w, v, skip), strict=True):
        np.testing.assert_allclose(training.weights(*route), expected, atol=1e-12)
    assert training.curve["trials"].iloc[-1] == 60


def test_the_delta_rule_finds_the_weighted_least_squares_weights():
    rng, net = np.random.default_rng(0), ns.Network()
    x, y, counts = rng.normal(size=(12, 3)), rng.normal(size=(12, 2)), rng.integers(1, 4, 12)
    net.module("in", 3, clamped)
    net.module("out", 2, clamped)
    patterns = [ns.Pattern({"in": a}, {"out": b}, n) for a, b, n in zip(x, y, counts, strict=True)]
    options = {"rule": "delta", "update": "epoch", "add": [("in", "out")], "biases": False}
    training = ns.train(net, patterns, rate=0.01, **options)
    best, residuals, *_ = np.linalg.lstsq(x.repeat(counts, 0), y.repeat(counts, 0))
    np.testing.assert_allclose(training.weights("in", "out"), best, atol=1e-9)
    assert training.curve["error"].iloc[-1] == pytest.approx(residuals.sum() / 2 / counts.sum())


def test_the_delta_rule_uses_no_slope_and_leaves_hidden_layers_alone():
    start = first_weights()
    net = layered(start)
    a = ns.record(net, "out", "0").iloc[-1, 3:].to_numpy(float)
    training = ns.train(net, PATTERNS[:1], 1, rule="delta")
    expected = start["in", "out"] + 0.1 * np.outer(INPUTS[0], TARGETS[0] - a)
    np.testing.assert_allclose(training.weights("in", "out"), expected)
    np.testing.assert_array_equal(training.weights("in", "hidden"), start["in", "hidden"])


def test_a_perceptron_learns_and_but_has_no_slope():
    net = ns.Network()
    net.module("in", 2, clamped)
    net.module("out", 1, ns.sign())
    both = [ns.Pattern({"in": [a, b]}, {"out": 2 * a * b - 1}) for a in (0, 1) for b in (0, 1)]
    curve = ns.train(net, both, rule="delta", add=[("in", "out")], tolerance=0, seed=1).curve
    assert curve["error"].iloc[-1] == 0 < curve["error"].iloc[-2]
    with pytest.raises(ns.ModelError, match="needs a slope"):
        ns.train(net, both, add=[("in", "out")])


def test_xor_is_learned_and_snapshots_are_ordinary_models(tmp_path):
    links = [("in", "hidden"), ("hidden", "out")]
    options = {"add": links, "jitter": 0.5, "rate": 0.5, "momentum": 0.9, "seed": 1}
    net = xor_network()
    training = ns.train(net, XOR, 5000, tolerance=0.1, snapshots=[0, 50], **options)
    trained, curve = training
    assert curve["largest_miss"].iloc[-1] <= 0.1 < curve["largest_miss"].iloc[-2]
    assert not net.links
    assert training.snapshots[50].freeze() == ns.train(net, XOR, 50, **options).model.freeze()
    trained.respond(ns.threshold(trained.modules["out"], 0.85))
    for name, strengths in {"same": [1, 1], "differ": [0, 1]}.items():
        trained.condition(name, ns.stimulus(trained.modules["in"], strengths))
    trained.save(tmp_path / "xor.json")
    for model in (ns.load(tmp_path / "xor.json"), pickle.loads(pickle.dumps(training)).model):
        assert ns.predict(model).summary()["no_response"].tolist() == [1, 0]


def test_fixed_links_keep_their_formulas_and_pass_the_error_on():
    net = xor_network()
    source, hidden, out = net.modules.values()
    net.connect(source, hidden, ns.all_to_all(ns.Param("up", 0.2)))
    net.connect(hidden, out, ns.all_to_all(ns.Param("top", 0.7)))
    race = net.module("race", 2, ns.leaky(1), inhibition=1)  # A loop, but past the targets
    net.connect(out, race, ns.all_to_all(1))
    training = ns.train(net, XOR[1:2], 5, fixed=[(hidden, out), (source, hidden["0"])])
    weights = training.weights(source, hidden).to_numpy()
    assert (weights[1, 1:] > 0.2).all() and (weights[0] == 0.2).all() and weights[1, 0] == 0.2
    assert training.model.set(top=2).graph()["hidden:1"]["out:0"]["weight"] == 2
    assert training.model.modules["out"].bias.is_number(0)


def test_an_element_without_a_target_is_free():
    start = first_weights()
    training = ns.train(layered(start), [ns.Pattern({"in:0": 1}, {"out:1": 1})], 3)
    changed = training.weights("hidden", "out") != start["hidden", "out"]
    assert changed["1"].all() and not changed["0"].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "backprop"}, "Did you mean 'backpropagation'"),
        ({"rate": 0}, "above 0"),
        ({"biases": "hidden"}, "True or False"),
        ({"momentum": 1}, "below 1"),
        ({"snapshots": [11]}, "no snapshot at epoch 11"),
        ({"fixed": ("in", "hidden")}, "list of pairs"),
        ({"fixed": [("out", "in")]}, "no links from out to in"),
        ({"fixed": list(SHAPES)}, "No link can learn"),
        ({"add": [("out", "hidden")]}, "make a loop"),
        ({"epochs": 10**9}, "past the limit"),
        ({"patterns": []}, "no patterns"),
        ({"patterns": [({"in": 1}, {"out": 1})]}, "ns.Pattern"),
        ({"patterns": [ns.Pattern({"inn": 1}, {"out": 1})]}, "Did you mean 'in'"),
        ({"patterns": [ns.Pattern({"in": [1, 0]}, {"out": 1})]}, r"pattern 1 for in must have sh"),
        ({"patterns": [ns.Pattern({"in": 1}, {"out": 1, "out:0": 0})]}, "two values"),
        ({"patterns": [ns.Pattern({"out": 1}, {"hidden": 1})]}, "no link leads from it"),
        ({"patterns": [ns.Pattern({}, {"out": 2})], "error": "cross-entropy"}, "from 0 to 1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.train(layered(first_weights()), **{"patterns": PATTERNS, "epochs": 10, **options})


@pytest.mark.parametrize(
    ("hidden", "message"),
    [
        ({"rule": ns.logistic(), "inhibition": 1}, "hidden -> hidden"),
        ({"rule": ns.logistic(), "bias": ns.t}, "hidden reads t"),
        ({"rule": ns.leaky(0)}, "where hidden comes to rest"),
        ({"rule": lambda state, net: ns.tanh(state + net)}, "where hidden comes to rest"),
        ({"rule": ns.grossberg(0.1), "bias": 5}, "epoch 0 .* never comes to rest"),
    ],
)
def test_a_network_with_no_known_rest_is_refused(hidden, message):
    with pytest.raises(ns.ModelError, match=message):
        ns.train(layered(first_weights(), hidden), PATTERNS)


def test_divergence_is_reported():
    net = layered(first_weights(), {"rule": clamped})
    with pytest.raises(ns.ModelError, match="Lower the rate"):
        ns.train(net, [ns.Pattern({"in": 1}, {"hidden": 1})], rate=50)


def test_links_that_learn_between_trials_keep_their_rule():
    net = xor_network()
    source, hidden, out = net.modules.values()
    net.connect(source, hidden, ns.all_to_all(0.3), learn=lambda w, pre, post: w / 2)
    trained = ns.train(net, XOR, 5, add=[(hidden, out)]).model
    assert trained.has_memory and trained.links[0] is net.links[0]
