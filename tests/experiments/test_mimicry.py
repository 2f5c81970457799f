import pytest

import netsim as ns


def test_slams_parameters_in_the_spotlights_terms():
    tables = ns.run("mimicry.slam-parameters").tables
    assert tables["attribute_set"]["p"].is_monotonic_increasing
    assert tables["feature_rivalry"]["sd_a_over_r_d"].is_monotonic_decreasing
    assert tables["word_excite"]["sd_a_over_r_d"].is_monotonic_increasing
    assert tables["cue"].loc[0.05, "divergence"] == pytest.approx(0.016, abs=0.0005)


def test_gradual_or_discrete():
    results = ns.results_of(ns.run("mimicry.gradual-or-discrete"))
    table = results.pivot(index="condition", columns="mimic", values="model")
    assert table.loc["slam-stroop", "spotlight"] == pytest.approx(0.043, abs=0.0005)
    assert table.loc["slam"].max() < 1.1 * table.loc["slam"].min()
    assert table.loc["eriksen"].idxmin() == "dstp"
