"""The time to read each kind of export."""

import functools
from collections.abc import Iterator

import pandas as pd

import netsim as ns

from .exports import WRITERS, study
from .tables import Row, attempt, heading
from .workbench import NOTE, Workbench

PEOPLE, TRIALS = (1, 100), 500


def readers(bench: Workbench) -> None:
    studies = [study(people, TRIALS) for people in bench.some(list(PEOPLE))]
    note = (
        f"People have {TRIALS} trials each. Programs' exports have their usual further columns, "
        f"rows and files.\n{NOTE}"
    )
    heading("Reading", note, "Export", *(f"{len(each):,} trials" for each in studies))
    for kind in WRITERS:
        attempt(kind, functools.partial(_rows, bench, kind, studies))


def _rows(bench: Workbench, kind: str, studies: list[pd.DataFrame]) -> Iterator[Row]:
    name, write = WRITERS[kind]
    cells = []
    for trials in studies:
        (folder := bench.folder / f"{len(trials)} trials").mkdir(exist_ok=True)
        write(trials, folder / name)

        def read(path: str = str(folder / name), count: int = len(trials)) -> None:
            if (found := len(ns.read_trials(path, quiet=True))) != count:
                raise RuntimeError(f"it read {found} trials of {count}")

        cells.append(bench.time(read))
    yield kind, *cells
