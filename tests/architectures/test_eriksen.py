import numpy as np
import pytest
from scipy.linalg import block_diag

import netsim as ns


def plain_trials(letters, trials):
    """Correctness and cycles. Order: three H, three S, three places, then the responses H and S."""
    rng, links = np.random.default_rng(0), np.zeros((11, 11))
    links[range(6), [6, 7, 8] * 2] = 2 * 0.08
    weights = links + links.T
    weights[range(6), [9] * 3 + [10] * 3] = 1.5 * 0.08
    weights -= 0.12 * block_diag(*(k * (1 - np.eye(n)) for k, n in [(2, 6), (1, 3), (3, 2)]))
    priming = np.r_[[0] * 9, 0.03, 0.03]
    shown = priming + 0.15 * np.eye(11)[letters].sum(axis=0) + 0.23 * np.eye(11)[7]
    a, seen = np.full((trials, 11), -0.1), []
    for cycle in range(-3, 50):
        net = a.clip(0) @ weights + 0.4 * (priming if cycle < 0 else shown)
        net += rng.normal(0, 0.035, a.shape)
        net[:, :6] *= cycle >= 0
        a = np.clip(a + net * np.where(net > 0, 1 - a, a + 0.2) - 0.1 * (a + 0.1), -0.2, 1)
        seen.append(a[:, 9:])
    seen = np.array(seen[3:])
    crossed = seen.max(axis=2) >= 0.18
    first, answered = crossed.argmax(axis=0), crossed.any(axis=0)
    return (seen[first, range(trials)].argmax(axis=1) == 0)[answered], first[answered] + 1


@pytest.mark.parametrize(
    ("condition", "letters"),
    [("congruent", [0, 1, 2]), ("incongruent", [3, 1, 5]), ("neutral", [1])],
)
def test_it_behaves_as_a_plain_loop(condition, letters):
    correct, cycles = plain_trials(letters, 10_000)
    ours = ns.predict(ns.load("eriksen", step=0.01, ter=0), condition).summary().iloc[0]
    assert ours.accuracy == pytest.approx(correct.mean(), abs=0.015)
    assert ours.mean_correct_rt * 100 == pytest.approx(cycles[correct].mean(), abs=0.2)
    assert ours.sd_correct_rt * 100 == pytest.approx(cycles[correct].std(), abs=0.2)


def test_the_letters_rest_until_the_display():
    course = ns.record(ns.load("eriksen"), "letter", "congruent", until=0, seed=1)
    assert len(course) == 4
    np.testing.assert_allclose(course.iloc[:, 3:], -0.1)
