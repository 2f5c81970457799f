"""Timeouts are never errors, and slow errors are never timeouts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netsim as ns


def study(seed=0, people=4, trials=200, errors=0.1):
    rng, rows = np.random.default_rng(seed), np.arange(people * trials)
    columns = {"subject": rows // trials, "block": rows % trials // 50}
    columns |= {"acc": rng.random(len(rows)) > errors, "rt": 0.25 + rng.gamma(3, 0.1, len(rows))}
    return pd.DataFrame(columns)


def cut(table, deadlines, jitter=0.0):
    """The table as a program saves it that gives up at the deadlines, and where it gave up."""
    late = table.rt > deadlines
    saved = deadlines + jitter * np.random.default_rng(1).random(len(table))
    return table.assign(rt=table.rt.mask(late, saved), acc=table.acc & ~late), late


@pytest.mark.parametrize("jitter", [0, 0.0001, 0.002, 0.016])
@pytest.mark.parametrize("by", [None, "subject", "block"])
def test_piles_are_found_with_no_column_of_responses(by, jitter):
    table = study()
    deadlines = 0.7 + 0.1 * (table[by] % 2 if by else 0 * table.block)
    saved, late = cut(table, deadlines, jitter)
    trials = ns.read_trials(saved)
    missed = trials.rt.isna()
    assert missed[late].all()
    # Nothing tells an error in the last moment from a timeout.
    assert (deadlines - table.rt)[missed & ~late].le(0.02).all()
    assert_allclose(trials.response_deadline, deadlines, atol=jitter + 1e-9)
    assert not (trials.rt > trials.response_deadline).any()


@pytest.mark.parametrize("errors", [0.05, 0.5])
@pytest.mark.parametrize("tick", [1e-6, 0.001, 1 / 60])
@pytest.mark.parametrize("longest", [0.69, 9])
def test_slow_errors_are_no_pile(errors, tick, longest):
    table = study(people=20, errors=errors)
    rt = (table.rt.mask(~table.acc, 1.2 * table.rt) / tick).round() * tick
    trials = ns.read_trials(table.assign(rt=rt)[rt < longest])
    assert trials.rt.notna().all()
    assert "response_deadline" not in trials


@pytest.mark.parametrize("name", ["response", "key_pressed", "ResponseKey", "R"])
@pytest.mark.parametrize("nothing", [None, "NA", "None", "no_response"])
def test_a_staircase_shows_only_the_timeouts_deadlines(name, nothing):
    deadlines = pd.Series(np.random.default_rng(2).uniform(0.5, 0.9, 800))
    saved, late = cut(study(), deadlines)
    trials = ns.read_trials(saved.assign(**{name: np.where(late, nothing, "f")}))
    assert trials.rt.isna().equals(late)
    assert_allclose(trials.response_deadline, deadlines.where(late))


@pytest.mark.parametrize(("name", "scale"), [("deadline", 1), ("Time Limit (ms)", 1000)])
def test_a_column_of_deadlines_holds_for_every_trial(name, scale):
    deadlines = pd.Series(np.random.default_rng(2).uniform(0.5, 0.9, 800)).round(3)
    saved, late = cut(study(errors=0), deadlines)
    trials = ns.read_trials(saved.assign(**{name: deadlines * scale}))
    assert trials.rt.isna().equals(late)
    assert_allclose(trials.response_deadline, deadlines)


def test_a_deadline_that_responses_overran_ended_no_trial():
    trials = ns.read_trials(study().assign(deadline=0.6))
    assert trials.rt.notna().all()
    assert "response_deadline" not in trials


def test_a_key_that_the_task_did_not_allow_is_an_error():
    table = study().assign(response="f")
    table.loc[table.rt.nsmallest(300).index[::100], ["acc", "response"]] = False, None
    assert ns.read_trials(table).rt.notna().all()


def test_none_can_be_a_response():
    table = study().assign(response=["none", "one"] * 400)
    assert ns.read_trials(table).rt.notna().all()


def test_a_missing_response_is_not_the_lower_bound(table):
    trials = table({"upper": "a"}, rt=[500, 600, 2000], response=["a", "b", ""])
    assert trials.rt.isna().tolist() == [False, False, True]


def test_withholds_that_were_saved_at_the_deadline(table):
    kinds = ["go"] * 20 + ["nogo"] * 5
    trials = table(kind=kinds, rt=[*range(400, 421), *[1000] * 4], acc=[1] * 20 + [0] + [1] * 4)
    assert trials.rt.isna().sum() == trials.correct[20:].sum() == 4


@pytest.mark.parametrize("keys", [{}, {"response": ["f"] * 30}])
def test_a_lost_rt_is_no_withhold(table, keys):
    trials = table(rt=["", *range(400, 429)], acc=[1] * 30, **keys)
    assert not trials.correct[0]


def test_a_timeout_that_counts_as_no_error_is_not_correct(table):
    trials = table(rt=[""] * 6 + [500, 600], error=[0] * 7 + [1])
    assert trials.correct.tolist() == [False] * 6 + [True, False]


def test_answers_score_responses_timeouts_and_withholds(table):
    trials = table(
        {"answer": "stimulus", "response": "key"},
        stimulus=["", "Left", "left", "right", "none", "none"],
        key=["space", "left", "right", "", "", "left"],
        rt=[9, 0.5, 0.6, "", "", 0.4],
    )
    assert trials.correct.tolist() == [True, False, False, True, False]
    assert trials.rt.isna().tolist() == [False, False, True, True, False]
