"""A flanker study, written in each format and in the manner of each program that netsim reads."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import netsim as ns

from .subjects import CONFLICT

Writer = Callable[[pd.DataFrame, Path], object]
_LOGGED = 30  # Further columns, such as times of onsets, that the programs save on every row


def study(people: int, trials: int) -> pd.DataFrame:
    """Each person's trials, with RTs in ms."""
    table = ns.simulate("spotlight", people * trials // 2, 1, CONFLICT).sample(
        frac=1, random_state=1
    )
    person, trial = np.divmod(np.arange(len(table)), trials)
    is_left = np.random.default_rng(1).random(len(table)) < 0.5
    correct = table["correct"].to_numpy()
    columns = {"subject": person + 1, "trial": trial + 1, "correct": correct.astype(int)}
    return pd.DataFrame(columns).assign(
        condition=table["condition"].to_numpy(str),
        key=np.where(is_left == correct, "f", "j"),
        answer=np.where(is_left, "f", "j"),
        rt=(1000 * table["rt"].to_numpy()).round(1),
    )


def _plain(trials: pd.DataFrame) -> pd.DataFrame:
    return trials[["subject", "trial", "condition", "correct", "rt"]]


def _saved(trials: pd.DataFrame, names: dict[str, str], **constants: object) -> pd.DataFrame:
    """Under a program's own names, with its other columns."""
    onsets = (trials["trial"] * 2.1).round(3)
    logged = {f"screen{k}.started": onsets + k for k in range(_LOGGED)}
    return trials[list(names)].rename(columns=names).assign(**constants, **logged)


def _by_person(rows: pd.DataFrame, trials: pd.DataFrame, folder: Path, name: str) -> None:
    for person, own in rows.groupby(trials["subject"]):
        path = folder / name.format(person)
        path.parent.mkdir(parents=True, exist_ok=True)
        own.to_csv(path, index=False, sep="," if name.endswith(".csv") else "\t")


def _psychopy(trials: pd.DataFrame, path: Path) -> None:
    names = {"condition": "condition", "answer": "corrAns", "trial": "trials.thisN"}
    names |= {"key": "resp.keys", "correct": "resp.corr", "rt": "resp.rt", "subject": "participant"}
    _by_person(_saved(trials.eval("rt = rt / 1000"), names), trials, path, "{}_flanker.csv")


def _zipped(trials: pd.DataFrame, path: Path) -> None:
    _psychopy(trials, path.with_suffix(""))
    shutil.make_archive(str(path.with_suffix("")), "zip", path.with_suffix(""))


def _opensesame(trials: pd.DataFrame, path: Path) -> None:
    names = {"subject": "subject_nr", "condition": "cond", "answer": "correct_response"}
    names |= {"key": "response", "correct": "correct", "rt": "response_time"}
    _by_person(_saved(trials, names), trials, path, "subject-{}.csv")


def _inquisit(trials: pd.DataFrame, path: Path) -> None:
    names = {"subject": "subject", "condition": "trialcode", "key": "response"}
    rows = _saved(trials, names | {"correct": "correct", "rt": "latency"})
    _by_person(rows, trials, path, "flanker_raw_{}.iqdat")


def _bids(trials: pd.DataFrame, path: Path) -> None:
    rows = pd.DataFrame({"onset": 2 * trials["trial"], "duration": 1}).assign(
        trial_type=trials["condition"], response_time=trials["rt"] / 1000, correct=trials["correct"]
    )
    _by_person(rows, trials, path, "sub-{0}/func/sub-{0}_task-flanker_events.tsv")
    (path / "dataset_description.json").write_text('{"Name": "flanker"}')


def _eprime(trials: pd.DataFrame, path: Path) -> None:
    names = {"subject": "Subject", "condition": "Congruency", "correct": "Stim.ACC"}
    names |= {"answer": "Stim.CRESP", "key": "Stim.RESP", "rt": "Stim.RT"}
    _saved(trials, names, Session=1).to_csv(path, index=False, sep="\t", encoding="utf-16")


def _with_fixations(targets: pd.DataFrame, **fixation: object) -> pd.DataFrame:
    return pd.concat([targets.assign(**fixation), targets]).sort_index(kind="stable")


def _gorilla(trials: pd.DataFrame, path: Path) -> None:
    names = {"subject": "Participant Private ID", "trial": "Trial Number", "key": "Response"}
    names |= {"rt": "Reaction Time", "correct": "Correct", "condition": "congruency"}
    rows = _saved(trials, names, **{"Zone Type": "response_keyboard", "Screen Name": "target"})
    cross = {"Zone Type": "timelimit_screen", "Screen Name": "cross", "Reaction Time": 500}
    _with_fixations(rows, Response=None, Correct=0, **cross).to_csv(path, index=False)


def _jatos(trials: pd.DataFrame, path: Path) -> None:
    names = {"condition": "condition", "key": "response", "correct": "correct", "rt": "rt"}
    rows = trials[list(names)].rename(columns=names).assign(stimulus="<p>&lt;&lt;&gt;</p>")
    rows = rows.assign(correct=rows["correct"] == 1, trial_type="html-keyboard-response")
    rows = _with_fixations(rows, stimulus="+", **dict.fromkeys(names.values()))
    runs = (
        own.assign(trial_index=range(len(own)), time_elapsed=900 * np.arange(len(own)))
        for _, own in rows.groupby(trials["subject"][rows.index].to_numpy())
    )
    path.write_text("\n".join(run.to_json(orient="records") for run in runs))


def _spss(trials: pd.DataFrame, path: Path) -> None:
    import pyreadstat

    pyreadstat.write_sav(_plain(trials), path)


def _r(trials: pd.DataFrame, path: Path) -> None:
    import rdata

    rdata.write_rds(path, _plain(trials).astype({"condition": "category", "correct": "int32"}))


WRITERS: dict[str, tuple[str, Writer]] = {
    "CSV": ("study.csv", lambda t, path: _plain(t).to_csv(path, index=False)),
    "CSV with decimal commas, gzipped": (
        "study.csv.gz",
        lambda t, path: _plain(t).to_csv(path, index=False, sep=";", decimal=","),
    ),
    "JSON": ("study.json", lambda t, path: _plain(t).to_json(path, orient="records")),
    "Excel": ("study.xlsx", lambda t, path: _plain(t).to_excel(path, index=False)),
    "Parquet": ("study.parquet", lambda t, path: _plain(t).to_parquet(path)),
    "R": ("study.rds", _r),
    "SPSS": ("study.sav", _spss),
    "Stata": ("study.dta", lambda t, path: _plain(t).to_stata(path, write_index=False)),
    "PsychoPy": ("psychopy", _psychopy),
    "PsychoPy, zipped": ("zipped.zip", _zipped),
    "OpenSesame": ("opensesame", _opensesame),
    "Inquisit": ("inquisit", _inquisit),
    "E-Prime": ("export.txt", _eprime),
    "Gorilla": ("gorilla.csv", _gorilla),
    "jsPsych, from JATOS": ("results.txt", _jatos),
    "BIDS": ("bids", _bids),
}
"""By the kind of export, its file or folder and what writes it."""
