import pytest

import netsim as ns

PSYCHOPY = """\
congruent,intro.rt,practice.corr,practice.rt,key_resp.corr,key_resp.rt,participant,
,12.5,,,,,01,
,,1,1.5,,,01,
1,,,,1,0.5,01,
0,,,,0,0.7,01,
0,,,,0,None,01,
"""
OPENSESAME = """\
acc,avg_rt,congruency,correct,correct_response,response,response_time,response_time_kb,\
response_time_welcome,subject_nr
100,500,con,1,z,z,500,500,3000,4
50,600,inc,0,m,z,700,700,3000,4
33,1067,inc,0,m,None,2001,2001,3000,4
"""


@pytest.mark.parametrize(
    ("content", "options"), [(PSYCHOPY, {"rt": "key_resp.rt"}), (OPENSESAME, {})]
)
def test_experiment_software(read, content, options):
    trials = read(content, **options)
    assert trials.condition.tolist() == ["congruent", "incongruent", "incongruent"]
    assert trials.correct.tolist() == [True, False, False]
    assert trials.rt.fillna(-1).tolist() == [0.5, 0.7, -1]
    assert "subject" in trials


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (PSYCHOPY, r"'practice.rt'.*'key_resp.rt'.*--rt"),
        ("latency,response_time,acc\n500,510,1\n600,620,0\n", "'latency'.*'response_time'"),
        ("rt,rt,acc\n500,510,1\n600,620,0\n", "'rt'.*'rt.1'"),
        ("rt,acc,corr\n500,1,1\n600,1,0\n", "'acc'.*'corr'.*--correct"),
        ("rt,acc,cond,congruency\n500,1,a,con\n600,1,a,inc\n700,1,b,inc\n", "--condition"),
    ],
)
def test_two_candidates_are_listed(read, content, message):
    with pytest.raises(ns.DataError, match=message):
        read(content)


def test_exact_names_win_and_other_columns_keep_their_types(table):
    trials = table(
        latency=[1.5, "NA"], RT=[0.5, 0.6], acc=[0, 1], correct=[1, 0], Item=[3, 4], word=["a", "1"]
    )
    assert list(trials) == ["condition", "correct", "rt", "latency", "acc", "item", "word"]
    assert trials.rt.tolist() == [0.5, 0.6]
    assert trials.correct.tolist() == [True, False]
    assert [dtype.kind for dtype in trials.dtypes[3:]] == ["f", "i", "i", "O"]


@pytest.mark.parametrize(
    ("options", "suggestion"),
    [
        ({"rt": "latncy"}, "latency"),
        ({"units": "s"}, "unit"),
        ({"where": {"part": "tset"}}, "test"),
    ],
)
def test_a_misspelling_gets_a_suggestion(table, options, suggestion):
    with pytest.raises(ns.UnknownNameError, match=f"Did you mean '{suggestion}'"):
        table(options, latency=[0.5], acc=[1], part=["test"])
