import pytest

import netsim as ns


def results(part, **options):
    report = ns.run(f"ratcliff.{part}", **options)
    return report, ns.results_of(report).set_index("condition")


def test_binomial_examples_and_the_misprint():
    _, table = results("binomial")
    assert table["model"].tolist() == pytest.approx([0.5, 0.58, 0.82, 0.85])
    assert table["published"]["accuracy 0.9, r 0"] == 0.9


def test_fits_are_adequate_and_find_the_non_decision_time(tmp_path):
    report, table = results("fits", subjects=1)
    g2, ter = (table[table["measure"] == name] for name in ("g2", "ter"))
    assert len(g2) == 5
    assert (g2["model"] < 2 * g2["critical"]).all()
    assert ter["model"].to_numpy() == pytest.approx(ter["stand_in"].to_numpy(), abs=0.03)
    assert report.write(tmp_path).with_name("ratcliff-fig-3.png").exists()


def test_the_curves_are_seven_by_seven():
    report, _ = results("agreement")
    motion = report.tables["curves"].query("task == 'motion'").set_index("eta_external")
    assert motion.drop(columns="task").shape == (7, 7)
    assert motion[0.7][0.1] == pytest.approx(0.64, abs=0.001)
    assert "stand-ins" in str(report)


def test_rt_correlations_match_an_independent_implementation(tmp_path):
    report, table = results("correlation")
    letter = table["model"][["letter, none shared", "letter, half shared"]]
    assert letter.tolist() == pytest.approx([0.071, 0.101], abs=0.001)
    assert report.write(tmp_path).with_name("ratcliff-fig-4f.png").exists()


def test_internal_variability_lowers_every_reading_but_zero():
    _, table = results("internal")
    is_zero = table["published"] == 0
    assert (table["model"][is_zero] == 0).all()
    assert (table["model"] / table["published"])[~is_zero].between(0.5, 0.9).all()
