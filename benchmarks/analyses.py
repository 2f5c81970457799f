"""The time of each analysis, through Python and through the command line."""

import functools
import itertools
from collections.abc import Iterator
from typing import Literal

import numpy as np

import netsim as ns

from .subjects import CONFLICT, CONFLICT_MODELS, TRIALS, full_ddm
from .tables import Row, attempt, heading
from .workbench import NOTE, Call, Workbench

_METHODS: dict[Literal["auto", "steps"], str] = {"auto": "Sample", "steps": "Step"}


def analyses(bench: Workbench) -> None:
    note = f"A command's time includes starting its process.\n{NOTE}"
    heading("Analyses", note, "Work", "Python", "Command")

    def rows() -> Iterator[Row]:
        for work, call, line in itertools.chain(_fits(bench), _large_tables(bench)):
            skipped = not line or (bench.quick and "--out" not in line)
            yield work, bench.time(call), bench.time(None if skipped else bench.command(line))

    attempt("analyses", rows)


def _fits(bench: Workbench) -> Iterator[tuple[str, Call, str]]:
    model = ns.load("spotlight")
    draws, subjects, items = (2, 1, 50) if bench.quick else (200, 20, 270)
    one = bench.file("one.csv", model, TRIALS // 2, conditions=CONFLICT)
    twice = bench.file("twice.csv", full_ddm(eta_shared=0.5), items, passes=2)
    trials, rivals = ns.read_trials(one), bench.some(CONFLICT_MODELS[:3])
    fit, fitting = functools.partial(ns.fit, model, trials), "fit spotlight one.csv"
    grid = {"decay": np.linspace(0.12, 0.18, 2 if bench.quick else 10)}

    yield "Predict the spotlight", lambda: ns.predict(model).summary(), "predict spotlight"
    yield f"Fit it to {TRIALS} trials", fit, fitting
    yield "By G²", lambda: fit(method="g2"), f"{fitting} --method g2"
    yield "By χ²", lambda: fit(method="chi2"), f"{fitting} --method chi2"
    yield (
        f"With {draws} resamplings",
        lambda: fit(bootstrap=draws),
        f"{fitting} --bootstrap {draws}",
    )
    yield (
        "With a report and its figures",
        lambda: ns.report(fit(), trials).write(bench.folder / "report"),
        f"{fitting} --out report",
    )
    yield (
        f"Recover {subjects} subjects",
        lambda: ns.recover(model, subjects=subjects),
        f"recover spotlight --subjects {subjects}",
    )
    yield (
        f"Compare {len(rivals)} models, with cross-validation",
        lambda: ns.compare(rivals, trials),
        f"compare {' '.join(rivals)} --data one.csv",
    )
    yield (
        "Compare them as mimics of SLAM",
        lambda: ns.compare(rivals, ns.load("slam")),
        f"compare {' '.join(rivals)} --network slam",
    )
    yield (
        f"Sweep SLAM over {len(grid['decay'])} points, with a DDM fitted at each",
        lambda: ns.sweep(ns.load("slam"), grid, "ddm"),
        "",
    )
    yield f"Double pass, {3 * items} pairs", lambda: ns.double_pass(twice), "double-pass twice.csv"


def _large_tables(bench: Workbench) -> Iterator[tuple[str, Call, str]]:
    model, condition = ns.load("spotlight"), "incongruent"
    for rows in [10_000] if bench.quick else [100_000, 1_000_000]:
        path = bench.file("large.csv", model, rows, conditions=condition)
        yield f"Read {rows:,} rows", functools.partial(ns.read_trials, path), "summary large.csv"
    for trials in [10_000] if bench.quick else [1_000_000, 10_000_000]:
        for method, verb in _METHODS.items():
            call = functools.partial(ns.simulate, model, trials, 1, condition, method)
            line = (
                f"simulate spotlight --conditions {condition} --trials {trials} --method {method}"
            )
            yield f"{verb} {trials:,} trials", call, line
