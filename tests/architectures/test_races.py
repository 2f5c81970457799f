"""The built-in races, against their formulas, and in fits."""

import numpy as np
import pytest
from scipy import stats

import netsim as ns

RACES = ["lba", "racing-diffusion", "lognormal-race", "racing-conflict"]
TIMES = np.array([0.1, 0.2, 0.35, 0.6, 1.5])


def ballistic(v, sv, start_range, b):
    """Brown & Heathcote's (2008) density and survival."""
    near, far = ((way - TIMES * v) / (TIMES * sv) for way in (b - start_range, b))
    cdf, pdf = stats.norm.cdf, stats.norm.pdf
    density = (v * (cdf(far) - cdf(near)) + sv * (pdf(near) - pdf(far))) / start_range
    below = far * cdf(far) - near * cdf(near) + pdf(far) - pdf(near)
    return density, below * TIMES * sv / start_range


def of(distribution):
    return distribution.pdf(TIMES), distribution.sf(TIMES)


RUNNERS = {  # The target's, the distractor's and any other, at the default values
    "lba": [ballistic(v, sv, 1, 1.8) for v, sv in [(5, 1), (2, 2), (1, 2)]],
    "racing-diffusion": [of(stats.invgauss(1 / (1.1 * v), scale=1.1**2)) for v in (3.5, 1.3, 0.8)],
    "lognormal-race": [
        of(stats.lognorm(s, scale=np.exp(m))) for m, s in [(-1.2, 0.45), (-0.2, 0.7), (0, 0.7)]
    ],
}


@pytest.mark.parametrize("name", RUNNERS)
def test_an_incongruent_display_with_four_colours(name):
    prediction = ns.predict(ns.load(name, responses=list("rgby"), ter=0), "incongruent")
    densities, survivals = np.array(RUNNERS[name])[[0, 1, 2, 2]].swapaxes(0, 1)
    for k, response in enumerate("rgby"):
        expected = densities[k] * np.delete(survivals, k, axis=0).prod(axis=0)
        assert prediction.pdf(TIMES, response=response) == pytest.approx(expected, abs=1e-7)


def test_the_pulse_peaks_at_its_amplitude_and_goes_to_the_distractors_runner():
    model = ns.load("racing-conflict", choices=3, v=0, v_error=0, s=1e-4, s_error=1e-4)
    for condition, lured in {"congruent": "1", "incongruent": "2"}.items():
        course = ns.record(model, conditions=condition, until=0.5, seed=1).set_index("time")
        pulse = 0.3 * np.e * course.index / 0.1 * np.exp(-course.index / 0.1)
        for name in "123":
            assert course[name].to_numpy() == pytest.approx(pulse * (name == lured), abs=1e-3)


def test_with_no_pulse_it_is_the_racing_diffusion():
    values = {"v": 3, "v_error": -0.5, "A": 0.4, "B": 0.9, "ter": 0}
    plain = ns.predict(ns.load("racing-diffusion", **values))
    found = ns.predict(ns.load("racing-conflict", amplitude=0, **values), "incongruent")
    for correct in (True, False):
        assert found.pdf(TIMES, correct=correct) == pytest.approx(
            plain.pdf(TIMES, correct=correct), 1e-4
        )


def test_only_truncated_drifts_always_answer():
    never = stats.norm.cdf(-1) * stats.norm.cdf(-0.5) ** 2
    for truncated, expected in {False: never, True: 0}.items():
        prediction = ns.predict(ns.load("lba", choices=3, truncated=truncated, v=1))
        assert 1 - prediction.probability() == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize("name", RACES)
def test_the_likelihood_is_smooth_where_a_search_holds_it(name):
    """Third differences show any jump that a gradient's small steps would take for a slope."""
    from netsim.likelihood.layout import lay_out
    from netsim.likelihood.trialwise import Densities

    model = ns.load(name, s_t=0.1)
    free = {each: [] for each in model.params if model.declared[each].free}
    layout = lay_out(model, ns.simulate(model, 150, seed=1), free, {})
    slots, densities = layout.design.slots, Densities(layout.design, layout.trials)
    values = slots.start + np.arange(200)[:, None] * 2e-5 * (slots.high - slots.low)
    logliks = np.log(densities.of_model(values).densities).sum(axis=1)
    assert np.abs(np.diff(logliks, 3)).max() < 3e-4


@pytest.mark.parametrize("method", ["ml", "g2"])
@pytest.mark.parametrize("name", RACES)
def test_plain_accuracy_data_need_no_options(name, method):
    truth = ns.load(name, s_t=0.1)
    trials = ns.simulate(truth, 600, seed=3)[["condition", "correct", "rt"]]
    fit = ns.fit(name, trials, method=method)
    assert fit.converged
    gain = ns.loglik(fit.model, trials).sum() - ns.loglik(truth, trials).sum()
    if method == "ml":
        assert 0 < 2 * gain < stats.chi2.isf(0.005, len(fit.estimates))
    assert fit.misfit.p > 0.005


def test_two_wild_trials_barely_move_a_fit():
    trials = ns.simulate(ns.load("racing-diffusion", s_t=0.1), 768, seed=1)
    wild = trials.copy()
    wild.loc[:1, "rt"] = 0.05, 30.0
    clean, spoilt = (ns.fit("racing-diffusion", each).estimates for each in (trials, wild))
    for name, estimate in clean.items():
        assert spoilt[name].value == pytest.approx(estimate.value, abs=0.5 * estimate.se)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"choices": 1}, "from 2 to 500 choices"),
        ({"choices": 2.5}, "from 2 to 500 choices"),
        ({"responses": "red"}, "a list of names"),
        ({"responses": ["a", "b"], "choices": 3}, "2 responses, but choices=3"),
    ],
)
def test_impossible_choices(options, message):
    with pytest.raises(ns.ModelError, match=message):
        ns.load("lba", **options)


@pytest.mark.parametrize("name", ["lba", "racing-conflict"])
def test_figures_show_every_runner(name):
    model = ns.load(name, responses=["a", "b", "c"])
    ax = ns.plots.paths(model, "incongruent", trials=2)
    assert [line.get_linestyle() for line in ax.lines[:6]] == ["-", "--", ":"] * 2
    threshold = model.params["A"] + model.params["B"]
    ends = np.array([line.get_ydata()[-1] for line in ax.lines[:6]]).reshape(2, 3)
    assert np.isclose(ends, threshold).sum(axis=1).tolist() == [1, 1]
    drifts = [line.get_ydata()[0] for line in ns.plots.drift(model, "neutral").lines[:3]]
    assert drifts == pytest.approx([5, 1, 1], abs=0.2)
