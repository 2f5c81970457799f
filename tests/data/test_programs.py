"""Random studies, written as each program saves them, must read back as the same trials."""

import csv
import json
import random
import tempfile
import zipfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import netsim as ns

DEADLINE = 1500
OTHER_KEY = {"f": "j", "j": "f"}


class Trial(NamedTuple):
    condition: str
    answer: str | None  # None on a no-go trial
    key: str | None
    ms: int | None

    @property
    def correct(self):
        return self.key == self.answer

    @property
    def seconds(self):
        return None if self.ms is None else self.ms / 1000


def random_study(rng, no_go):
    """Each person's trials. The first two are correct responses, one with each key."""
    misses, errors = rng.choice([0, 0.05, 0.3]), rng.choice([0, 0.1, 0.35])

    def trial(number):
        condition = ["congruent", "incongruent"][number % 2 if number < 2 else rng.randrange(2)]
        answer, ms = "fj"[number % 2], round(rng.triangular(250, DEADLINE - 50, 450))
        if number < 2:
            return Trial(condition, answer, answer, ms)
        if no_go and rng.random() < 0.25:
            return Trial("nogo", None, *(("f", ms) if rng.random() < errors else (None, None)))
        if rng.random() < misses:
            return Trial(condition, answer, None, None)
        return Trial(condition, answer, OTHER_KEY[answer] if rng.random() < errors else answer, ms)

    return [[trial(n) for n in range(rng.randint(12, 40))] for _ in range(rng.randint(1, 4))]


def write(path, rows, delimiter=",", encoding="utf-8", title="", blank=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding=encoding) as file:
        file.write(title)
        names = list(dict.fromkeys(name for row in rows for name in row))
        writer = csv.DictWriter(file, names, restval=blank, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def gorilla(builder):
    kind, screen, condition = {
        1: ("Zone Type", "Screen Name", "congruency"),
        2: ("Response Type", "Screen", "Spreadsheet: congruency"),
    }[builder]
    response, pause, timeout, sound = {
        1: ("response_keyboard", "timelimit_screen", "timelimit_screen", "content_web_audio"),
        2: ("response", "continue", "timedOut", "info"),
    }[builder]

    def save(study, folder, rng):
        rows, rated, flags = [], rng.random() < 0.5, rng.random() < 0.7

        def row(person, number, display, where, what, ms, key=None, trial=None, late=None):
            right = int(bool(trial and where == "target" and what != sound and trial.correct))
            rows.append(
                {"Event Index": len(rows), "Task Name": "flanker"}
                | {"Participant Public ID": "BLINDED", "Participant Private ID": 7000 + person}
                | {"Trial Number": number, "Display": display, screen: where, kind: what}
                | {"Reaction Time": ms, "Absolute Reaction Time": ms and ms + 9, "Response": key}
                | {"Correct": right, "Incorrect": 1 - right, "Timed Out": late}
                | {condition: trial and trial.condition}
            )

        for person, trials in enumerate(study):
            row(person, "BEGIN TASK", None, None, None, None)
            row(person, 1, "instructions", "target", response, 9000, "space")
            for n, t in enumerate(trials, 1):
                row(person, n, "trial", "cross", pause, 500.2, None, t)
                row(person, n, "trial", "target", sound, 20, "AUDIO STARTED", t)
                if t.key is None:
                    row(person, n, "trial", "target", timeout, DEADLINE, None, t, flags or None)
                else:
                    row(person, n, "trial", "target", response, t.ms, t.key, t)
                    if rng.random() < 0.1:
                        row(person, n, "trial", "target", response, t.ms + 40, t.key, t)
                if rated:
                    row(person, n, "trial", "rating", response, 800, "sure", t)
            row(person, "END TASK", None, None, None, 99000)
        rows.append({"Event Index": "END OF FILE"})
        write(folder / "data_exp_1-v2_task-ab12.csv", rows, encoding="utf-8-sig")
        asked = {"Event Index": 1, "Participant Private ID": 7000, "Question Key": "age"}
        write(folder / "data_exp_1-v2_questionnaire-cd34.csv", [asked | {"Response": 20}])
        return folder

    return save


def jspsych_runs(study, rng):
    """Scripts differ in what they add to fixations, and in whether they score timeouts."""
    labels_all, scores = rng.random() < 0.5, rng.choice(["responses", "trials", "screens"])
    if any(t.answer is None for trials in study for t in trials) and scores == "responses":
        scores = "trials"
    runs = []
    for trials in study:
        rows = [{"rt": 5120, "stimulus": "<p>Press f or j,\nand be quick.</p>", "response": " "}]
        for t in trials:
            shared = {"condition": t.condition} if labels_all else {}
            shared |= {"correct": False} if scores == "screens" else {}
            scored = {"correct": t.correct} if t.key or scores != "responses" else {}
            rows += [
                {"rt": None, "stimulus": "+", "response": None} | shared,
                {"rt": t.ms, "stimulus": f"<b>{t.condition}</b>", "response": t.key}
                | {"condition": t.condition}
                | scored,
                {"rt": None, "stimulus": "", "response": None} | shared,
            ]
        common = {"trial_type": "html-keyboard-response"}
        runs.append(
            [r | common | {"trial_index": n, "time_elapsed": 900 * n} for n, r in enumerate(rows)]
        )
    return runs


def jspsych_csv(study, folder, rng):
    return write(folder / "all.csv", [row for run in jspsych_runs(study, rng) for row in run])


def jatos_lines(study, folder, rng):
    runs = jspsych_runs(study, rng)
    if rng.random() < 0.5:  # saved in two parts, each on its line
        runs = [part for run in runs for part in (run[:10], run[10:])]
    (folder / "results.txt").write_text("\n".join(map(json.dumps, runs)))
    return folder / "results.txt"


def jatos_archive(study, folder, rng):
    consent = [{"rt": 800, "trial_type": "html-button-response", "time_elapsed": 800}]
    with zipfile.ZipFile(folder / "results.jrzip", "w") as archive:
        archive.writestr("metadata.json", '{"data": [{"studyId": 1}]}')
        for n, run in enumerate(jspsych_runs(study, rng)):
            for part, rows in enumerate([consent, run]):
                name = f"study_result_{n}/comp-result_{2 * n + part}/data.txt"
                archive.writestr(name, json.dumps(rows))
    return folder / "results.jrzip"


def psychopy(study, folder, rng):
    prefixes = rng.choice([[""], ["{}."], ["", "{}."]])
    for person, trials in enumerate(study):
        rows = [{"instr.keys": "space", "instr.rt": 4.2}]
        for loop, part in [("practice", trials[:3]), ("first", trials[:6]), ("last", trials[6:])]:
            for n, t in enumerate(part):
                values = {"keys": str(t.key), "corr": int(t.correct), "rt": t.seconds}
                rows.append(
                    {"condition": t.condition, "corrAns": str(t.answer), f"{loop}.thisN": n}
                    | {f"{p.format(loop)}resp.{k}": v for p in prefixes for k, v in values.items()}
                )
            rows.append({"condition": t.condition, "pause.keys": "space", "pause.rt": rng.random()})
        rows = [row | {"participant": f"{person:03}", "": None} for row in rows]
        write(folder / f"{person:03}_flanker.csv", rows, encoding="utf-8-sig")
    return folder


def opensesame(study, folder, rng):
    paged = rng.random() < 0.5  # A key press after each trial overwrites the plain variables.
    for person, trials in enumerate(study):
        rows = []
        for n, t in enumerate(trials):
            own = {
                "response": str(t.key),
                "response_time": t.ms or DEADLINE + rng.random(),
                "correct": int(t.correct),
            }
            last = {"response": "space", "response_time": 300 + n, "correct": "undefined"}
            rows.append(
                {"acc": 90, "avg_rt": 500 + n, "cond": t.condition, "subject_nr": person}
                | {"correct_response": str(t.answer), "response_time_welcome": 3000}
                | {f"{name}_target": value for name, value in own.items()}
                | (last if paged else own)
            )
        write(folder / f"subject-{person}.csv", rows)
    return folder


def inquisit(study, folder, rng):
    for person, trials in enumerate(study):
        rows = [("instructions", 57, 1, 7000)]
        for t in trials:
            code = {"f": 33, "j": 36, None: 0}[t.key]
            rows += [("cross", 0, 1, 500), (t.condition, code, int(t.correct), t.ms or DEADLINE)]
        names, shared = ("trialcode", "response", "correct", "latency"), {"subject": person}
        rows = [shared | {"group": 1} | dict(zip(names, row, strict=True)) for row in rows]
        write(folder / f"flanker_raw_{person}.iqdat", rows, "\t")
        means = shared | {"expressions.propCorrect": 0.9}
        write(folder / f"flanker_summary_{person}.iqdat", [means], "\t")
    return folder


def eprime(study, folder, rng):
    rows = []
    for person, trials in enumerate(study):
        shared = {"ExperimentName": "flanker", "Subject": person + 1, "Session": 1}
        shared |= {"Welcome.RT": 4000, "Welcome.ACC": 0}
        for name, part in [("PracStim", trials[:3]), ("Stim", trials)]:
            for t in part:
                values = {"ACC": int(t.correct), "CRESP": t.answer, "RESP": t.key, "RT": t.ms or 0}
                values |= {"RTTime": 91000, "Duration": DEADLINE}
                logged = {f"{name}.{attribute}": value for attribute, value in values.items()}
                rows.append(shared | {"Congruency": t.condition} | logged)
    title = rng.choice(["", "C:\\My Experiments\\flanker, merged.emrg3\r\n"])
    return write(folder / "export.txt", rows, "\t", "utf-16", title, rng.choice(["", "NULL"]))


def bids(study, folder, rng):
    codes = {"congruent": 1, "incongruent": 2, "nogo": "nogo"}
    levels = {"trial_type": {"Levels": {"1": "Congruent trial", "2": "Incongruent trial"}}}
    (folder / "task-flanker_events.json").write_text(json.dumps(levels))
    (folder / "dataset_description.json").write_text('{"Name": "flanker"}')
    people = [{"participant_id": f"sub-{n}", "age": 20 + n} for n in range(len(study))]
    write(folder / "participants.tsv", people, "\t")
    for person, trials in enumerate(study):
        for run, part in enumerate([trials[:6], trials[6:]], 1):
            rows = []
            for t in part:
                timing = {"onset": len(rows), "duration": 1}
                rows += [
                    timing | {"trial_type": "cue"},
                    timing
                    | {"trial_type": codes[t.condition], "response_time": t.seconds or "n/a"}
                    | {"accuracy": int(t.correct)},
                ]
            name = f"sub-{person}/func/sub-{person}_task-flanker_run-{run}_events.tsv"
            for root in (folder, folder / "derivatives"):
                write(root / name, rows, "\t", blank="n/a")
    return folder


def hddm(study, folder, rng):
    sign = rng.choice([1, -1])
    rows = [
        {"subj_idx": person, "condition": t.condition, "response": int(t.correct)}
        | {"rt": (t.seconds or 999) * (1 if t.correct else sign)}
        for person, trials in enumerate(study)
        for t in trials
    ]
    return write(folder / "data.csv", rows)


def emc2(study, folder, rng):
    none = rng.choice(["NA", "Inf"])
    rows = [
        {"subjects": f"s{person}", "CI": t.condition, "S": t.answer or "nogo"}
        | {"R": t.key or "NA", "rt": t.seconds or none, "UC": DEADLINE / 1000}
        for person, trials in enumerate(study)
        for t in trials
    ]
    return write(folder / "data.csv", rows)


LAYOUTS = {"gorilla_1": gorilla(1), "gorilla_2": gorilla(2)} | {
    each.__name__: each
    for each in (
        *(jspsych_csv, jatos_lines, jatos_archive, psychopy, opensesame),
        *(inquisit, eprime, bids, hddm, emc2),
    )
}
SHOW_DEADLINES = ("gorilla_1", "gorilla_2", "opensesame", "inquisit", "eprime", "emc2")


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=6, derandomize=True, deadline=None, database=None)
@given(seed=st.integers(0, 10**6), no_go=st.booleans())
def test_a_random_study_reads_back(layout, seed, no_go):
    rng = random.Random(seed)
    study = random_study(rng, no_go and layout != "hddm")
    options = {"upper": 1} if layout == "hddm" else {}
    with tempfile.TemporaryDirectory() as folder:
        trials = ns.read_trials(LAYOUTS[layout](study, Path(folder), rng), **options)
        trials.to_csv(Path(folder) / "saved.csv", index=False)
        again = ns.read_trials(Path(folder) / "saved.csv")

    people = pd.factorize(trials.get("subject", pd.Series(0, trials.index)))[0]
    assert people.tolist() == [n for n, each in enumerate(study) for _ in each]
    written = [t for each in study for t in each]
    assert trials.condition.tolist() == [t.condition for t in written]
    assert trials.correct.tolist() == [t.correct for t in written]
    np.testing.assert_array_equal(trials.rt, np.array([t.seconds for t in written], float))
    if layout in SHOW_DEADLINES and trials.rt.isna().any():
        missed = trials.response_deadline[trials.rt.isna()]
        np.testing.assert_allclose(missed, DEADLINE / 1000, atol=1e-3)
    kept = trials.columns.intersection(
        ["subject", "condition", "correct", "rt", "response_deadline"]
    )
    pd.testing.assert_frame_equal(again[kept], trials[kept])
