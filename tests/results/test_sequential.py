import numpy as np
import pandas as pd
import pytest

import netsim as ns

NAMES = np.array(["congruent", "incongruent"])


def experiment(subjects=3, blocks=3, length=60, noise=0.0, seed=0):
    """The effect is 80 ms, less 30 after an incongruent trial. An error costs the next 50 ms."""
    rng, shape = np.random.default_rng(seed), (subjects, blocks, length)
    hard, right = rng.random(shape) < 0.5, rng.random(shape) < 0.8
    was_hard, was_right = np.roll(hard, 1, 2), np.roll(right, 1, 2)
    rt = 0.4 + np.where(was_right, hard * (0.08 - 0.03 * was_hard), 0.05 + hard * 0.065)
    rt[..., 0] = 1.5  # It shows if the first trial of a block is ever counted.
    subject, block, trial = np.indices(shape).reshape(3, -1)
    return pd.DataFrame(
        {
            "subject": subject.astype(str),
            "Block": block,
            "trial": trial + 1,
            "condition": NAMES[hard.ravel() * 1],
            "correct": right.ravel(),
            "rt": rt.ravel() + 0.1 * subject + rng.normal(0, noise, rt.size),
        }
    )


def effects(trials, **options):
    return ns.sequential_effects(trials, **options).set_index("effect")


def numbered_through(trials):
    return trials.assign(trial=range(len(trials)))


@pytest.mark.parametrize(
    "change",
    [
        lambda trials: trials,
        numbered_through,
        lambda trials: trials.sample(frac=1, random_state=0),
        lambda trials: trials.sample(frac=0.7, random_state=0).sort_index(),
        lambda trials: trials.drop(columns="Block"),
        lambda trials: trials.assign(trial_in_block=trials["trial"]),
        lambda trials: numbered_through(trials[trials["Block"] == 0]).drop(columns="Block"),
    ],
)
def test_no_pair_crosses_people_blocks_or_gaps(change):
    trials = change(experiment())
    found = effects(trials)["mean_correct_rt"]
    assert found[:3].tolist() == pytest.approx([0.08, 0.05, 0.03])
    cells = ns.sequential(trials, by_subject=True).query("subject == '1'")
    assert cells["mean_correct_rt"].tolist() == pytest.approx([0.5, 0.58, 0.5, 0.55])


def test_blocks_can_be_named_or_crossed():
    trials = numbered_through(experiment()).rename(columns={"Block": "list"})
    assert effects(trials, within="list").loc["gratton", "mean_correct_rt"] == pytest.approx(0.03)
    crossed = ns.with_previous(numbered_through(experiment()), within=[])
    assert crossed["previous_condition"].isna().sum() == 3


def test_what_follows_what():
    trials = pd.DataFrame(
        {
            "trial": [1, 2, 3, 4, 5, 7],
            "condition": list("abcdef"),
            "correct": [True, False, False, True, True, True],
            "rt": [0.4, 0.5, np.nan, np.nan, 0.6, 0.7],
        }
    )
    found = ns.with_previous(trials, ["condition", "correct", "rt"])
    assert found["previous_condition"].fillna("-").tolist() == list("-abcd-")
    assert found["previous_correct"].tolist() == [pd.NA, True, False, pd.NA, True, pd.NA]
    np.testing.assert_array_equal(found["previous_rt"], [np.nan, 0.4, 0.5, *[np.nan] * 3])
    assert "previous_rt" not in trials
    # A trimmed trial is still the one before the next.
    assert ns.sequential(trials, min_rt=0.45)["previous_condition"].tolist() == ["a", "d"]


def test_post_error_slowing_is_not_confounded_with_the_condition():
    trials = experiment(blocks=1, length=300)
    after_error = ~trials["correct"].shift(fill_value=True)
    is_hard = after_error | (trials["condition"] == "incongruent")
    trials["condition"], trials["rt"] = NAMES[is_hard * 1], 0.4 + 0.2 * is_hard + 0.05 * after_error
    assert effects(trials, conditions=None)["mean_correct_rt"].tolist() == pytest.approx([0.05])
    raw = ns.sequential(trials, "correct", by=[])
    assert raw["previous_correct"].tolist() == [False, True]
    assert -raw["mean_correct_rt"].diff().iloc[1] > 0.1


def test_standard_errors_are_over_subjects_or_a_lone_subjects_trials():
    trials = experiment(subjects=150, blocks=1, length=400, noise=0.05)
    each = ns.sequential_effects(trials, by_subject=True).groupby("effect", sort=False)
    for measure in ("mean_correct_rt", "accuracy"):
        np.testing.assert_allclose(each[f"{measure}_se"].mean(), each[measure].std(), rtol=0.15)
        np.testing.assert_allclose(effects(trials)[f"{measure}_se"], each[measure].std() / 150**0.5)
    lone = effects(trials.query("subject == '0'").drop(columns="subject"))
    np.testing.assert_allclose(lone["mean_correct_rt_se"], each["mean_correct_rt_se"].first())


def test_a_subject_who_lacks_a_cell_is_left_out_of_that_effect():
    trials = experiment()
    trials.loc[trials["subject"] == "0", "correct"] = True
    trials.loc[trials["subject"] == "1", "condition"] = "congruent"
    assert effects(trials)["subjects"].tolist() == [2, 2, 2, 2]
    flawless = effects(trials.assign(correct=True)).loc["post-error"]
    assert flawless["subjects"] == 0 and np.isnan(flawless["mean_correct_rt"])


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="trial"), {}, "no column `trial`"),
        (lambda t: t.drop(columns="Block").sort_values("condition"), {}, "within="),
        (lambda t: t.assign(trial=2 * t["trial"]), {}, "No trial follows"),
        (lambda t: t, {"within": "blok"}, "Did you mean 'Block'"),
        (lambda t: t, {"conditions": ("congruent", "incongruant")}, "Did you mean"),
        (lambda t: t, {"max_rt": 2000}, "milliseconds"),
        (lambda t: t, {"min_rt": 1, "max_rt": 0.5}, "below max_rt"),
    ],
)
def test_what_is_no_sequence_is_refused(change, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.sequential_effects(change(experiment()), **options)


def test_hedges_people(shared_data):
    trials = ns.read_trials(shared_data / "flanker_hedge2018.csv", quiet=True)
    found = effects(trials, min_rt=0.2, max_rt=2)
    ms = (
        1000 * found.loc[["gratton", "post-error"], "mean_correct_rt":"mean_correct_rt_se"]
    ).round()
    assert ms.to_numpy().tolist() == [[19, 3], [28, 5]]


def test_a_report_of_trials_has_the_table_only_for_a_mixed_sequence():
    trials = experiment()
    assert ns.report(trials).tables["sequential"].equals(ns.sequential(trials))
    for other in (trials.drop(columns="trial"), ns.simulate("spotlight", 20)):
        assert "sequential" not in ns.report(other).tables
