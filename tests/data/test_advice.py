"""Every message that suggests an option is followed here, and must lead to the right trials."""

# A case to a line reads best.
# ruff: noqa: E501

import ast
import json
import re
from pathlib import Path

import pandas as pd
import pytest

import netsim as ns
import netsim.data

RTS, RIGHT = [0.5, 0.6, 0.7, 0.8], [True, False, True, True]
TRIALS = {"rt": RTS, "correct": RIGHT}
MISSED = {"rt": [*RTS, None], "correct": [*RIGHT, False]}
PLAIN = {"rt": RTS, "acc": [1, 0, 1, 1]}
TWICE = {name: values * 2 for name, values in PLAIN.items()}
PILED = {"rt": [*range(400, 420), 2000, 2000, 2000], "acc": [1] * 20 + [0] * 3}
HALVES = ["a"] * 4 + ["b"] * 4


def csv(*parts, **columns):
    merged = {name: values for part in (*parts, columns) for name, values in part.items()}
    return pd.DataFrame(merged, dtype=object).to_csv(index=False, lineterminator="\n")


def more(rt, acc=0):
    return csv(rt=[*RTS, rt], acc=[1, 0, 1, 1, acc])


def lines(**shared):
    run = [shared | {"rt": rt, "acc": acc} for rt, acc in zip(RTS, RIGHT, strict=True)]
    return json.dumps(run) + "\n" + json.dumps(run)


SORTED_JSPSYCH = csv(
    {"rt": [500] * 12, "acc": [1] * 12, "trial_type": ["x"] * 12, "time_elapsed": [1] * 12},
    trial_index=[5, 5, 4, 4, 3, 3, 2, 2, 1, 1, 0, 0],
    tag=["a", "b"] * 6,
)
PRACTISED = csv({"resp.rt": RTS, "resp.corr": [1, 0, 1, 1], "practice.thisN": [0, 1, None, None]})
TWO_TASKS = {
    "sub-1/sub-1_task-a_events.tsv": csv(PLAIN),
    "sub-1/sub-1_task-b_events.tsv": csv(rt=[0.9], acc=[1], other=[1]),
}

# What is said, the files, the options that were given, those that are suggested, and the result.
CASES = [
    ("It has no header. Name its", "0.5,1\n0.6,0\n0.7,1\n0.8,1\n", {}, {"columns": ["rt", "acc"]}, TRIALS),
    ("names too few of its", csv(PLAIN, n=[1] * 4), {"columns": ["rt", "acc"]}, {"columns": ["rt", "acc", "n"]}, TRIALS),
    ("columns of", csv(PLAIN), {"columns": ["rt", "acc", "n"]}, {"columns": ["rt", "acc"]}, TRIALS),
    ("has more cells than the header has names. Quote any decimal commas, or name all", "rt,acc\n0.5,1,7\n0.6,0,7\n0.7,1,7\n0.8,1,7\n", {}, {"columns": ["rt", "acc", "n"]}, TRIALS),
    ("takes one character, not", csv(PLAIN), {"separator": "comma"}, {"separator": ","}, TRIALS),
    ("Mend that line, or name the separator with", "rt;acc;n\n" + "0.5;1;a\n" * 50 + "0.5;1;a,b\n", {"separator": ","}, {"separator": ";"}, {"rt": [0.5] * 51}),
    ("has too few cells, and spaces do not show which is missing. Write NA in its place, or name the separator with", "n\tword\trt\tacc\n1\t\t0.5\t1\n", {"separator": " "}, {"separator": "\t"}, {"rt": [0.5]}),
    ("If labels look wrong, give", csv(PLAIN, condition=["да", "нет"] * 2).encode("cp1251"), {}, {"encoding": "cp1251"}, {"condition": ["да", "нет"] * 2}),
    ("Name it with rt=", csv(zeit=RTS, acc=RIGHT), {}, {"rt": "zeit"}, TRIALS),
    ("could be any of these columns:", csv(latency=RTS, resp_time=RTS[::-1], acc=RIGHT), {}, {"rt": "latency"}, TRIALS),
    ("could be any of these columns:", csv(PLAIN, corr=[0] * 4), {}, {"correct": "acc"}, TRIALS),
    ("could be any of these columns:", csv(PLAIN, cond=list("aabb"), coh=[1, 2, 1, 2]), {}, {"condition": "coh"}, {"condition": list("1212")}),
    ("could be any of these columns:", csv(PLAIN, pid=list("aabb"), vp=[1, 2, 1, 2]), {}, {"subject": "pid"}, {"subject": list("aabb")}),
    ("could be any of these columns:", csv(rt=RTS, resp=list("abaa"), choice=list("bbaa")), {"upper": "a"}, {"response": "resp"}, TRIALS),
    ("is preferred to", csv(PLAIN, condition=list("aabb"), coh=[1, 2, 1, 2]), {}, {"condition": "coh"}, {"condition": list("1212")}),
    ("Name it with response=", csv(rt=RTS, side=list("abaa")), {"upper": "a"}, {"response": "side"}, TRIALS),
    ("Found no accuracy", csv(rt=RTS, ok=RIGHT), {}, {"correct": "ok"}, TRIALS),
    ("Found no accuracy", csv(rt=RTS, fehler=[0, 1, 0, 0]), {}, {"error": "fehler"}, TRIALS),
    ("Found no accuracy", csv(rt=RTS, S=list("abba"), R=list("aaba")), {}, {"answer": "S", "response": "R"}, TRIALS),
    ("To code trials by their response instead, give the one at the upper bound as", csv(rt=RTS, response=list("abaa")), {}, {"upper": "a"}, TRIALS),
    ("is coded by bound, as for HDDM, and has no accuracy. To count the upper bound as correct, give", csv(subj_idx=[0] * 4, rt=[0.5, -0.6, 0.7, 0.8], response=[1, 0, 1, 1]), {}, {"upper": 1}, TRIALS),
    ("is coded by bound", csv(subj_idx=[0] * 4, rt=[-0.5, -0.6, 0.7, 0.8], response=[0, 0, 1, 1], stim=[0, 1, 1, 1]), {}, {"answer": "stim"}, TRIALS),
    ("Spell them alike, or name other columns with", csv(rt=RTS, S=list("abba"), R=list("ffjf"), side=list("aaba")), {"answer": "S", "response": "R"}, {"response": "side"}, TRIALS),
    ("Give the values that mean correct as", csv(rt=RTS, acc=[1, 2, 1, 1]), {}, {"correct_value": 1}, TRIALS),
    ("is no usual code for accuracy. The column holds", csv(rt=RTS, correct=list("abba"), response=list("aaba")), {}, {"answer": "correct"}, TRIALS),
    ("leaves a response unscored, and the scored ones are all alike, so the blank may be a code. Fill it in, or leave such rows out with", csv(rt=RTS, acc=[1, None, 1, 1]), {}, {"exclude": {"acc": ""}}, {"rt": [0.5, 0.7, 0.8]}),
    ("Most responses are wrong. If the column counts errors, use", csv(rt=RTS, acc=[0, 1, 0, 0]), {}, {"error": "acc"}, TRIALS),
    ("is not a time. Mend it, or leave it out with", more("late"), {}, {"exclude": {"rt": "late"}}, TRIALS),
    ("is not a time", more("late"), {}, {"no_response": "late"}, MISSED),
    ("is a negative RT. If it is a code for a timeout, give it as", more(-2), {}, {"no_response": -2}, MISSED),
    ("If it is a response before the stimulus, leave it out with", more(-0.05), {}, {"min_rt": 0}, TRIALS),
    ("is a negative RT, and so many are that the sign may code the response. Name the column that it follows with", csv(rt=[-0.5, -0.6, -0.7, -0.8, -0.9, 0.5], acc=[1, 0, 1, 1, 1, 1], side=list("lllllr")), {}, {"response": "side"}, {"rt": [*RTS, 0.9, 0.5]}),
    ("looks like a code for no response. Give it as", more(999), {}, {"no_response": 999}, MISSED),
    ("is unlike the other RTs. If it is a code, give it as", csv(rt=RTS + [5000] * 3, acc=RIGHT + [False] * 3), {}, {"no_response": 5000}, {"rt": RTS + [None] * 3}),
    ("seems to be in another unit than the rest. Convert such rows or, if all are in one unit, give s or ms as", csv(rt=[500, 600, 700, 1.25], acc=RIGHT), {}, {"unit": "ms"}, {"rt": [0.5, 0.6, 0.7, 0.00125]}),
    ("which cannot be in", csv(PLAIN), {"unit": "ms"}, {"unit": "s"}, TRIALS),
    ("which leaves its unit unclear. Give s or ms as", csv(rt=[30, 40], acc=[1, 1]), {}, {"unit": "s"}, {"rt": [30, 40]}),
    ("leaves its unit unclear", csv(PLAIN, rt=[30] * 4, time=RTS), {}, {"rt": "time"}, TRIALS),
    ("is in seconds, and", csv(PLAIN), {"max_rt": 750}, {"max_rt": 0.75}, {"rt": RTS[:3]}),
    ("takes a number of seconds, not", csv(PLAIN), {"max_rt": "slow"}, {"max_rt": 0.75}, {"rt": RTS[:3]}),
    ("at a deadline near", csv(PILED), {}, {"no_response": 0}, {"rt": [ms / 1000 for ms in PILED["rt"]]}),
    ("flagged as timed out;", csv(PLAIN, timed_out=[0, 0, 0, 1]), {}, {"no_response": 0}, TRIALS),
    ("No column gives a condition;", csv(PLAIN, gap=list("aabb")), {}, {"condition": "gap"}, {"condition": list("aabb")}),
    ("has none. Read these files apart, or name a column that all of them have with", {"a.csv": csv(PLAIN, cond=list("xxyy"), gap=["a"] * 4), "b.csv": csv(PLAIN, gap=["b"] * 4)}, {}, {"condition": "gap"}, {"condition": HALVES}),
    ("marks as practice;", csv(PLAIN, phase=["practice", "test", "test", "test"]), {}, {"exclude": {"phase": "practice"}}, {"rt": RTS[1:]}),
    ("of the practice loop", PRACTISED, {}, {"keep_practice": True}, TRIALS),
    ("These trials are from several tasks:", TWO_TASKS, {}, {"where": {"task": "a"}}, TRIALS),
    ("If they are different people, give", {f"{n}.csv": csv(PLAIN, pid=[1] * 4) for n in "ab"}, {}, {"subject": "file"}, {"subject": HALVES}),
    ("names no subject. Fill it in, or leave such rows out with", csv(PLAIN, pid=["a", None, "b", "b"]), {}, {"exclude": {"pid": ""}}, {"subject": list("abb")}),
    ("If it does, give", csv(TWICE, person=HALVES), {}, {"subject": "person"}, {"subject": HALVES}),
    ("If not, give", csv(TWICE, person=HALVES), {}, {"subject": ""}, {"rt": RTS * 2}),
    ("If those are different people, give", csv(TWICE, id=[1] * 8, group=HALVES), {}, {"subject": ["group", "id"]}, {"subject": [f"{g}/1" for g in HALVES]}),
    ("If an ID always means one person, give", csv(TWICE, id=[1] * 8, group=HALVES), {}, {"subject": "id"}, {"subject": ["1"] * 8}),
    ("is the same in all of them. If they are different people, give", lines(subject=0), {}, {"subject": "result_number"}, {"subject": list("11112222")}),
    ("repeats, and they are out of order. Name the column that tells them apart with", SORTED_JSPSYCH, {}, {"subject": "tag"}, {"subject": ["a", "b"] * 6}),
]  # fmt: skip
# These take more than a text file, and have tests of their own below.
SHEETS, MODELS = (
    "The trials could be in any of",
    "The model's conditions could be in any of the columns",
)


@pytest.mark.parametrize(
    ("said", "files", "given", "advised", "result"), CASES, ids=[c[0][:40] for c in CASES]
)
def test_following_the_advice(save, tmp_path, capsys, said, files, given, advised, result):
    several = isinstance(files, dict)
    paths = [save(text, name) for name, text in files.items()] if several else [save(files)]
    source = tmp_path if several else paths[0]
    try:
        ns.read_trials(source, **given)
        message = capsys.readouterr().err
    except ns.DataError as error:
        message = str(error)
    assert said in message
    for name, value in advised.items():
        # Where the message gives a value, it is that value which is followed.
        assert f"{name}= (--" in message or f"{name}={value!r} (--" in message
    trials = ns.read_trials(source, **given | advised)
    for name, values in result.items():
        assert [None if pd.isna(each) else each for each in trials[name]] == values


def test_naming_the_sheet(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "study.xlsx") as book:
        pd.DataFrame(PILED).to_excel(book, sheet_name="pilot", index=False)
        pd.DataFrame(PLAIN).to_excel(book, sheet_name="main", index=False)
    with pytest.raises(ns.DataError, match=f"{SHEETS}.*--sheet"):
        ns.read_trials(path)
    assert ns.read_trials(path, sheet="main").rt.tolist() == RTS


def test_naming_the_column_that_a_model_knows(read):
    text = csv(PLAIN, condition=["quiet"] * 4, flank=["con", "inc"] * 2, simon=["inc", "con"] * 2)
    known = ["congruent", "incongruent"]
    with pytest.raises(ns.DataError, match=f"{MODELS}.*--condition"):
        netsim.data.with_conditions(read(text), known)
    trials = netsim.data.with_conditions(read(text, condition="flank"), known)
    assert trials.condition.tolist() == known * 2


def test_no_advice_is_left_out_of_these_tests():
    """Each message that calls `option` must share a phrase with one of the cases."""
    phrases = [case[0] for case in CASES] + [SHEETS, MODELS]
    untested = []
    for path in Path(netsim.data.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.JoinedStr) and re.search(
                r"\{(option\(|advice)", ast.unparse(node)
            ):
                parts = [p.value.strip(" .,)") for p in node.values if isinstance(p, ast.Constant)]
                if not any(part in each for part in parts if len(part) > 9 for each in phrases):
                    untested.append(f"{path.name}:{node.lineno}")
    assert untested == []
