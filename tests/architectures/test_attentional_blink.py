import numpy as np
import pytest

import netsim as ns


def plain_course(lag):
    """The two detection units without noise."""
    x, r, v, u, seen = np.zeros(3), np.zeros(2), 0.02 / 0.9, 0.14, []
    for step in range(1201):
        item = {3: 0, 3 + lag: 1}.get(step // 100, 2)
        a, d = (1 / (1 + np.exp(-(0.5 + 1.5 * u) * (each - 1.75))) for each in (x, r))
        seen.append(d)
        x = x + 0.02 * (np.where(np.arange(3) == item, 1.5, 1 / 3) + 3.5 * a - a.sum() - x)
        r = r + 0.02 * (3.5 * a[:2] + 2 * d - r)
        v, u = (
            v + 0.02 / 0.05 * (v * (0.5 - v) * (v - 1) - u + 0.3 * a[:2].sum()),
            u + 0.02 / 5 * (0.9 * v + 0.05 - u),
        )
    return np.array(seen)


@pytest.mark.parametrize("lag", [1, 2, 5])
def test_a_noiseless_trial_is_that_of_a_plain_loop(lag):
    model, expected = ns.load("attentional-blink", noise=0), plain_course(lag)
    ours = ns.record(model, "detection", f"lag {lag}").iloc[:, 3:]
    np.testing.assert_allclose(ours, expected, atol=1e-9)
    steps = np.where((expected >= 0.67).any(axis=0), (expected >= 0.67).argmax(axis=0), np.nan)
    trial = ns.simulate(model, 1, conditions=f"lag {lag}")
    np.testing.assert_allclose(trial[["T1_rt", "rt"]].iloc[0] * 1000, steps)


def test_it_blinks_and_spares_lag_1_only_with_a_phasic_gain():
    phasic, steady = ns.results_of(ns.run("attentional-blink"))["model"].to_numpy().reshape(2, 6)
    np.testing.assert_allclose(phasic, [0.75, 0.42, 0.56, 0.70, 0.78, 0.77], atol=0.06)
    assert steady[1] > steady[0] - 0.06 and steady[1] > steady[5]
