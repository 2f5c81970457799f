"""Faults that users of other simulators have met, and bad input."""

import numpy as np
import pytest

import netsim as ns

RUNS = {
    "predict": ns.predict,
    "sample": ns.simulate,
    "step": lambda model: ns.simulate(model, method="steps"),
    "record": ns.record,
}
METHODS = ["auto", "steps"]
SOLVERS = ["ddm", "spotlight"]


def predicted(name, **values):
    return ns.predict(ns.load(name, **values), None if name == "ddm" else "incongruent")


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"v": np.nan}, "v must be a finite"),
        ({"v": np.inf}, "v must be a finite"),
        ({"v": "0.3"}, "v must be a finite"),
        ({"a": -1}, "a=-1"),
        ({"z": 1.5}, "z=1.5"),
        ({"ter": 301}, "ter=0.301"),
        ({"deadline": 1500}, "milliseconds"),
        ({"etta": 0.1}, "Did you mean 'eta'"),
        ({"r_d": 18}, "'r_d'"),
    ],
)
def test_a_bad_value_or_name_is_refused_before_anything_runs(values, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.load("ddm", **values)
    with pytest.raises(ns.NetsimError, match=message):
        ns.load("ddm").set(**values)


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("is_exact", [True, False])
@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"s_z": 0.2}, "start of decision.*s_z=0.2"),
        ({"ter": 0.1, "s_t": 0.3}, "response time.*s_t=0.3"),
        ({"a": ns.Param("k", 1) - 2}, "separation of decision.*k=1"),
        ({"z": 3 * ns.Param("k", 0.5)}, "start of decision.*k=0.5"),
    ],
)
def test_values_that_are_impossible_together_are_refused(values, message, is_exact, run):
    model = ns.diffusion(0.2 if is_exact else 0.2 + ns.noise()).set(**values)
    with pytest.raises(ns.ModelError, match=message):
        RUNS[run](model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conditions": ["incongruant"]}, "Did you mean 'incongruent'"),
        ({"conditions": []}, "empty"),
        ({"method": "step"}, "Did you mean 'steps'"),
        ({"trials": 0}, "trials must"),
        ({"trials": 2.5}, "trials must"),
        ({"seed": -1}, "seed must"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.simulate(ns.load("spotlight"), **options)


def test_a_name_in_place_of_a_model_and_a_model_that_cannot_answer():
    assert ns.predict("ddm").mean_rt() == ns.predict(ns.load("ddm")).mean_rt()
    assert ns.simulate("ddm", 5, 1).equals(ns.simulate(ns.load("ddm"), 5, 1))
    assert ns.record("ddm", seed=1).equals(ns.record(ns.load("ddm"), seed=1))
    with pytest.raises(ns.ModelError, match="its name or its file, not int"):
        ns.predict(3)
    net = ns.Network()
    net.module("m", 1, ns.leaky())
    with pytest.raises(ns.ModelError, match=r"net\.respond"):
        ns.simulate(net)


def race(noise=0, **options):
    net = ns.Network(**options)
    m = net.module("m", ["a", "b"], ns.leaky(10, noise=noise))
    net.connect(m["b"], m["b"], ns.one_to_one(ns.Param("feedback", 0)))
    net.respond(ns.threshold(m["a"], ns.Param("level", 0.05)))
    net.condition("on", ns.stimulus(m, ns.Param("w", 1)), correct="a")
    return net


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_threshold_that_is_never_reached_gives_no_response(noise):
    model = race(noise).set(level=5)
    prediction = ns.predict(model, trials=100)
    assert prediction.summary()["no_response"][0] == 1
    assert np.isnan([prediction.mean_rt(), prediction.summary()["accuracy"][0]]).all()
    assert np.isnan(prediction.quantiles()).all()
    for method in METHODS:
        trials = ns.simulate(model, 100, method=method)
        assert trials[["response", "rt"]].isna().all(axis=None)
        assert not trials["correct"].any()


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize("noise", [0, 1e-9])
def test_a_blow_up_names_the_element_and_the_step(noise, run):
    # m:b is 0.001 after a step, and then grows by a factor of 1e100 a step.
    with pytest.raises(ns.ModelError, match=r"m:b is not a finite number at step 5\b"):
        RUNS[run](race(noise).set(feedback=1e103))


@pytest.mark.parametrize("run", RUNS)
def test_a_drift_that_stops_being_a_number_is_an_error(run):
    with pytest.raises(ns.ModelError, match="finite"):
        RUNS[run](ns.diffusion(ns.sqrt(0.1 - ns.t)))


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: ns.Network().module("m", 10**12, ns.leaky()),
        lambda: (net := ns.Network()).connect(
            m := net.module("m", 20_000, ns.leaky()), m, ns.all_to_all(1)
        ),
        lambda: ns.simulate(race(), 10**12),
        lambda: ns.predict(race(0.1), trials=10**12),
        lambda: ns.predict(race(duration=1e9)),
        lambda: ns.record(race(), until=1e9),
        lambda: ns.record(race(), trials=10**9),
    ],
)
def test_input_past_a_limit_is_refused_before_it_takes_memory(attempt):
    with pytest.raises(ns.LimitError, match="limit"):
        attempt()


@pytest.mark.parametrize("method", METHODS)
def test_timeouts_are_not_choices(method):
    trials = ns.simulate(ns.load("ddm", v=0, deadline=0.45), 40_000, 1, method=method)
    k = np.arange(1, 40, 2)  # The chance of being inside the bounds after 0.149 s.
    inside = 4 / np.pi * np.sin(k * np.pi / 2) / k @ np.exp(-((k * np.pi / 1.29) ** 2) * 0.149 / 2)
    assert trials["response"].isna().mean() == pytest.approx(inside, abs=0.008)
    assert trials["correct"].mean() == pytest.approx((1 - inside) / 2, abs=0.006)


@pytest.mark.parametrize("method", METHODS)
def test_no_state_carries_over_and_a_changed_weight_shows(method):
    model = race()
    for w in (1, 2, 1):
        steps = np.ceil(np.log(1 - 0.5 / w) / np.log(0.99))
        rts = ns.simulate(model.set(w=w), 300, method=method)["rt"]
        np.testing.assert_allclose(rts, steps / 1000)


@pytest.mark.parametrize("method", METHODS)
def test_unseeded_calls_all_differ_and_one_seed_repeats(method):
    model = ns.load("ddm", s_t=0.2)
    assert len({ns.simulate(model, 5, method=method)["rt"].sum() for _ in range(10)}) == 10
    assert ns.simulate(model, 50, 0, method=method).equals(ns.simulate(model, 50, 0, method=method))


@pytest.mark.parametrize("name", [*SOLVERS, "dstp"])
@pytest.mark.parametrize(("parameter", "low", "high"), [("ter", 0.3, 0.305), ("a", 0.12, 0.122)])
def test_predictions_change_smoothly(name, parameter, low, high):
    rts = np.linspace(0.36, 1, 30)
    logs = [
        np.log(predicted(name, **{parameter: value}).pdf(rts)).sum()
        for value in np.linspace(low, high, 21)
    ]
    assert abs(np.diff(logs, 2)).max() < 0.05 * abs(np.diff(logs)).min()


@pytest.mark.parametrize("name", SOLVERS)
def test_the_far_tail_falls_at_the_rate_of_the_slowest_mode(name):
    times = np.array([1.2, 1.3, 2, 3])
    slopes = np.diff(np.log(predicted(name).pdf(times, correct=True))) / np.diff(times)
    assert slopes == pytest.approx(-((np.pi / 1.29) ** 2 + 3.83**2) / 2, rel=0.02)


@pytest.mark.parametrize("name", SOLVERS)
def test_an_rt_below_the_mean_nondecision_time_has_a_density(name):
    plain = predicted(name, ter=0)
    assert predicted(name, ter=0.4, s_t=0.2).pdf(0.38) == pytest.approx(plain.cdf(0.08) / 0.2)
    assert plain.cdf(0.08) > 0.01


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.parametrize(
    "values",
    [
        {"z": 0.95},
        {"z": 0.99},
        {"z": 0.999},
        {"a": 0.13 - 0.4 * ns.t},
        {"a": ns.maximum(0.13 - 0.4 * ns.t, 0)},
    ],
)
def test_a_start_at_the_edge_and_a_bound_that_closes_give_a_distribution(name, values):
    times = 0.301 + np.geomspace(1e-7, 3, 400)
    prediction = predicted(name, deadline=0.7, **values)
    cdfs = np.array([prediction.cdf(times, correct=kind) for kind in (True, False)])
    assert cdfs.min() >= 0
    assert np.diff(cdfs).min() > -1e-12
    assert cdfs[:, -1].sum() + prediction.summary()["no_response"][0] == pytest.approx(1)
    assert cdfs[:, -1].sum() > (0.95 if "z" in values else 1 - 1e-6)


def test_a_start_that_varies_by_condition_is_solved_with_the_others_in_one_go():
    model = ns.load("ddm", v=0)
    for z in (0.3, 0.5, 0.8):
        model.condition(str(z), z=z)
    prediction = ns.predict(model)
    assert prediction.summary()["accuracy"].tolist() == pytest.approx([0.3, 0.5, 0.8], abs=1e-6)
    assert len({id(solution) for _, solution, _ in prediction.solved.values()}) == 1
