import numpy as np
import pytest
from scipy.linalg import block_diag

import netsim as ns

LETTERS = {"congruent": [0, 1, 2], "incongruent": [3, 1, 5], "neutral": [1]}


def plain_sequence(conditions, control):
    """Without noise. Order: three H, three S, three places, then the responses H and S."""
    links = np.zeros((11, 11))
    links[range(6), [6, 7, 8] * 2] = 2 * 0.08
    weights = links + links.T
    weights[range(6), [9] * 3 + [10] * 3] = 1.5 * 0.08
    weights -= 0.12 * block_diag(*(k * (1 - np.eye(n)) for k, n in [(2, 6), (1, 3), (3, 2)]))
    readiness, rows = 0.03, []
    for name in conditions:
        primed, side = np.r_[[0] * 9, readiness, readiness], (3 - control) / 2
        shown = 0.15 * np.eye(11)[LETTERS[name]].sum(0) + np.r_[[0] * 6, side, control, side, 0, 0]
        a, answered, energy, doubt = np.full(11, -0.1), np.inf, 0, 0
        for cycle in range(-2, 51):
            given = (primed + shown * (cycle > 0)) * (cycle <= answered + 6)
            net = a.clip(0) @ weights + 0.4 * given
            a = np.clip(a + net * np.where(net > 0, 1 - a, a + 0.2) - 0.1 * (a + 0.1), -0.2, 1)
            conflict = 6 * a[9:].clip(0).prod()
            energy, doubt = energy + conflict, doubt + conflict * (cycle > answered)
            if cycle < answered and a[9:].max() >= 0.18:
                answered = cycle
                rows.append((cycle, a[9] > a[10], control, readiness))
            if cycle == answered + 14:
                break
        control = np.clip(0.5 * control + 0.5 * (4.41 * energy + 1.08), 1, 3)
        readiness = 0.75 * readiness + 0.25 * (0.05 - 0.45 * doubt)
    return np.array(rows, float)


def test_a_noiseless_sequence_is_that_of_a_plain_loop():
    order = np.random.default_rng(0).choice(list(LETTERS), 60).tolist()
    ours = ns.simulate(ns.load("conflict-adaptation", noise=0, ter=0), sequence=order)
    ours["rt"] /= 0.02
    expected = plain_sequence(order, 1.8)
    assert 0 < expected[:, 1].mean() < 1
    np.testing.assert_allclose(
        ours[["rt", "correct", "control", "readiness"]].astype(float), expected, atol=1e-9
    )


@pytest.fixture(scope="module")
def ms():
    results = ns.results_of(ns.run("conflict-adaptation", subjects=128))
    return results.set_index(["condition", "measure"])["model"]


@pytest.mark.parametrize("variant", ["both rules", "attention only"])
def test_the_effect_shrinks_after_conflict_and_where_conflict_is_frequent(ms, variant):
    assert 12 < ms[variant, "gratton"] < 32
    rare, even, frequent = ms[variant].filter(like="%")
    assert rare > even > frequent and rare - frequent > 5


def test_only_caution_gives_post_error_slowing(ms):
    assert ms["both rules", "post-error"] > 10
    assert abs(ms["attention only", "post-error"]) < 5


def test_all_three_need_the_memory(ms):
    assert ms["no memory"][["gratton", "post-error"]].abs().max() < 4.5
    assert np.ptp(ms["no memory"].filter(like="%")) < 3


def test_conflict_peaks_before_a_correct_response_and_after_an_error(ms):
    assert ms["correct", "conflict_peak"] / 20 == pytest.approx(-2, abs=1.01)
    assert ms["error", "conflict_peak"] / 20 == pytest.approx(5, abs=1.01)
    assert ms["error", "conflict_after"] > 5 * ms["correct", "conflict_after"]


def test_attention_alone_gives_the_cycles_of_an_independent_program():
    model = ns.load("conflict-adaptation", caution=0, base_readiness=0.03, ter=0)
    trials = ns.simulate(model, 300, 1, ["congruent", "incongruent"], subjects=128)
    cycles = ns.sequential(trials)["mean_correct_rt"] / 0.02
    np.testing.assert_allclose(cycles, [7.65, 11.18, 8.18, 10.61], atol=0.2)
