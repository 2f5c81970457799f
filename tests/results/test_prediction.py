"""Everything that a prediction reports is consistent with its own distribution."""

import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid

import netsim as ns

TIMES = np.linspace(0, 4, 40_001)
MODELS = {
    "plain": lambda: ns.load("spotlight"),
    "uniform delay": lambda: ns.load("spotlight", s_t=0.25),
    "deadline": lambda: ns.load("spotlight", s_t=0.25, deadline=0.5),
    "normal delay": lambda: ns.load("dmc", deadline=0.6),
    "network": lambda: ns.continuous(ns.load("slam", weights="tables")),
}


@pytest.mark.parametrize("correct", [True, False, None])
@pytest.mark.parametrize("name", MODELS)
def test_cdf_moments_and_quantiles_follow_from_the_density(name, correct):
    prediction = ns.predict(MODELS[name](), "incongruent")
    density = prediction.pdf(TIMES, correct=correct)
    below = cumulative_trapezoid(density, TIMES, initial=0)
    assert abs(prediction.cdf(TIMES, correct=correct) - below).max() < 3e-4
    mean = np.average(TIMES, weights=density)
    sd = np.average((TIMES - mean) ** 2, weights=density) ** 0.5
    assert prediction.mean_rt(correct=correct) == pytest.approx(mean, abs=1e-4)
    assert prediction.sd_rt(correct=correct) == pytest.approx(sd, abs=1e-4)
    shares = np.array([0.01, 0.1, 0.5, 0.9])
    expected = np.interp(shares * below[-1], below, TIMES)
    assert prediction.quantiles(shares, correct=correct) == pytest.approx(expected, abs=2e-4)


def coin(deadline=np.inf):
    net = ns.Network(step=0.1)
    net.module("m", 1, ns.sign())
    net.respond(ns.hazards({"go": 0.5 * (ns.t > 0.15)}))
    return net.set(deadline=deadline)


def test_a_lattice_has_masses_and_quantiles_on_its_steps_but_no_density():
    prediction = ns.predict(coin())
    assert prediction.quantiles([0, 0.4, 0.6, 0.8]) == pytest.approx([0.2, 0.2, 0.3, 0.4])
    with pytest.raises(ns.ModelError, match="masses"):
        prediction.pdf(0.3)
    with pytest.raises(ns.ModelError, match="pdf"):
        ns.predict(ns.load("ddm")).masses()


def test_a_response_on_the_deadline_counts_everywhere():
    model = coin(deadline=0.3)  # In floating point, 3 * 0.1 is more than 0.3.
    prediction = ns.predict(model)
    assert prediction.probability() == prediction.masses()[1].sum() == 0.75
    assert prediction.mean_rt() == pytest.approx(0.7 / 3)
    for method in ("auto", "steps"):
        answered = ns.simulate(model, 10_000, 1, method=method)["rt"].notna()
        assert answered.mean() == pytest.approx(0.75, abs=0.02)


def test_times_keep_their_shape_and_odd_ones_get_the_obvious_answer():
    prediction = ns.predict(ns.load("ddm", s_t=0.1))
    assert prediction.cdf(np.full((2, 3), 0.5)).shape == (2, 3)
    assert prediction.cdf([]).shape == (0,)
    odd = [-np.inf, -1, np.nan, 1e9, np.inf]
    np.testing.assert_allclose(prediction.cdf(odd), [0, 0, np.nan, 1, 1], atol=1e-9)
    np.testing.assert_allclose(prediction.pdf(odd), [0, 0, np.nan, 0, 0], atol=1e-300)


def test_a_prediction_does_not_depend_on_the_other_conditions():
    model = ns.load("spotlight")
    alone, together = ns.predict(model, "inner"), ns.predict(model)
    assert alone.cdf(TIMES[::500]) == pytest.approx(together.cdf(TIMES[::500], "inner"), abs=1e-9)


def test_without_a_correct_response_there_is_no_accuracy():
    summary = ns.predict(coin()).summary().iloc[0]
    assert np.isnan([summary["accuracy"], summary["mean_error_rt"]]).all()
    assert summary["mean_rt"] == pytest.approx(0.3)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda p: p.cdf(0.5), "Say which condition"),
        (lambda p: p.cdf(0.5, "nuetral"), "Did you mean 'neutral'"),
        (lambda p: p.mean_rt("neutral", response="uper"), "Did you mean 'upper'"),
        (lambda p: p.quantiles([10, 50], "neutral"), "from 0 to 1"),
    ],
)
def test_an_unclear_question_is_refused(ask, message):
    with pytest.raises(ns.NetsimError, match=message):
        ask(ns.predict(ns.load("dstp")))
