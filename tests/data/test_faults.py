"""Files that release 0.1.0 misread or refused. `faults/expected.json` has the right totals."""

import json
from pathlib import Path

import pytest

import netsim as ns
from netsim.data import column_named, with_conditions

FILES = Path(__file__).parent / "faults"
EXPECTED = json.loads((FILES / "expected.json").read_text("utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_totals(name):
    if name.endswith(".rds"):
        pytest.importorskip("rdata")
    expected = EXPECTED[name]
    trials = ns.read_trials(FILES / name, **expected["options"])
    answered = trials.dropna(subset="rt")
    assert (trials.subject.nunique() if "subject" in trials else 1) == expected["subjects"]
    assert len(trials) == expected["trials"]
    assert len(trials) - len(answered) == expected["no_response"]
    assert answered.correct.sum() == expected["correct"]
    assert answered.rt[answered.correct].mean() == pytest.approx(
        expected["mean_correct_rt"], abs=6e-6
    )


def test_accents_are_kept():
    assert set(ns.read_trials(FILES / "accents.csv").condition) == {"été", "côté"}


def test_a_lower_limit_keeps_the_errors_of_signed_rts():
    trials = ns.read_trials(FILES / "signed_rts.csv", upper=1, min_rt=0)
    assert (len(trials), (~trials.correct).sum()) == (40, 4)


@pytest.mark.parametrize(
    ("name", "options"), [("go_nogo.csv", {}), ("go_nogo_999.csv", {"no_response": 999})]
)
def test_withholding_on_a_no_go_trial_is_correct(name, options):
    no_go = ns.read_trials(FILES / name, **options).query("condition == 'nogo'")
    assert no_go.correct.mean() == no_go.rt.isna().mean() == 0.75


@pytest.mark.parametrize("options", [{}, {"unit": "s"}])
def test_a_code_among_seconds_is_not_blamed_on_the_unit(options):
    with pytest.raises(ns.DataError, match="--no-response 999") as refusal:
        ns.read_trials(FILES / "go_nogo_999.csv", **options)
    assert "--unit" not in str(refusal.value)


def test_each_timeout_keeps_its_own_deadline():
    trials = ns.read_trials(FILES / "two_deadlines.csv")
    missed = trials[trials.rt.isna()]
    assert missed.response_deadline.tolist() == [0.95, 1.05, 0.95, 1.05, 1.25, 1.25, 1.25]
    assert set(trials.response_deadline[trials.subject == "q2"]) == {1.25}


def test_a_name_means_the_files_own_column():
    path = FILES / "condition_and_congruency.csv"
    trials = ns.read_trials(path, condition="congruency")
    quiet = ns.read_trials(path, condition="congruency", where={"condition": "quiet"})
    chosen = trials[column_named(trials, "condition")] == "quiet"
    assert trials.rt[chosen].tolist() == quiet.rt.tolist()
    assert trials[column_named(trials, "Congruency")].equals(trials.condition)


def test_a_conflict_model_gets_the_column_that_it_knows(capsys):
    trials = ns.read_trials(FILES / "condition_and_congruency.csv")
    known = ["congruent", "incongruent", "neutral"]
    fitted = with_conditions(trials, known)
    assert fitted.condition.tolist() == trials.congruency.tolist()
    assert fitted[column_named(fitted, "condition")].tolist() == trials.condition.tolist()
    assert "taken from 'congruency'" in capsys.readouterr().err
    assert with_conditions(fitted, known) is fitted
    assert with_conditions(trials, ["easy", "hard"]) is trials
