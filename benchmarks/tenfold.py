"""How time and memory grow when a job is made ten times as large."""

import os
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import netsim as ns

from . import examples, exports
from .subjects import CONFLICT, TRIALS
from .tables import Row, attempt, duration, figures, heading, verdict
from .timing import best_of
from .workbench import Call

NOTE = """\
One thread and one process, warm. Memory is the peak that `tracemalloc` finds in a further run.
"Needs" is how much the job itself grows: a dense network has a hundred times the links, and the
larger LCA takes 1.8 times the steps. A row holds if neither time nor memory grows more than half as
much again."""
SLACK = 1.5
ALONE = ns.Study(jobs=1)


class Job(NamedTuple):
    work: str  # With a place for its size
    usual: int
    prepare: Callable[[int], Call]  # From a size to the call that is timed
    needs: int = 10


def main(quick: bool) -> None:
    columns = "Time", "Memory", "Ten times: time", "Memory", "Time grows", "Needs", "Holds"
    heading("Ten times the size", NOTE, "Work", *columns)
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, NETSIM_THREADS="1"):
        for job in jobs(Path(name))[: 2 if quick else None]:
            attempt(job.work.format(job.usual), partial(_rows, job))


def jobs(folder: Path) -> list[Job]:
    """In turn for people, trials, conditions, choices, units and the length of a sequence."""
    spotlight, lba = ns.load("spotlight", s_t=0.1), ns.load("lba", s_t=0.1)
    racing, cautious = (
        partial(ns.load, "racing-diffusion", s_t=0.1),
        examples.cautious_after_errors(),
    )
    return [
        Job("Read {} people's PsychoPy files", 16, lambda n: _read(folder, "PsychoPy", n, 300)),
        Job("Fit a DDM to each of {} people", 16, partial(_fit_people, ns.fit)),
        Job("Fit {} people hierarchically", 6, partial(_fit_people, ns.hierarchical)),
        Job("Power for {} people a group", 30, _power),
        Job("Run {} people through 200 trials in order", 100, lambda n: _in_order(200, n)),
        Job("Read {:,} trials", 100_000, lambda n: _read(folder, "CSV", 100, n // 100)),
        Job("Step {:,} trials of `eriksen`", 10_000, _step),
        Job("Fit the spotlight to {} trials", TRIALS, lambda n: _fit(spotlight, n, CONFLICT)),
        Job("Fit an LBA to {} trials", TRIALS, lambda n: _fit(lba, n)),
        Job("Report a fit to {} trials", TRIALS, partial(_report, folder)),
        Job("Predict {} conditions of a DDM", 100, partial(_predict, examples.graded)),
        Job("Predict {} conditions of a network", 100, partial(_predict, examples.items)),
        Job("Fit {} conditions of 100 trials", 6, lambda n: _fit(examples.graded(n), 100 * n)),
        Job("Predict an LBA with {} choices", 4, partial(_predict, partial(_choosing, "lba"))),
        Job("Predict an LCA with {} choices", 3, partial(_predict, partial(_choosing, "lca")), 18),
        Job("Fit a racing diffusion with {} choices", 2, lambda n: _fit(racing(choices=n), TRIALS)),
        Job("Build and run a sparse {:,}-unit net", 1000, partial(_run, is_dense=False)),
        Job("Build and run a dense {}-unit net", 100, partial(_run, is_dense=True), 100),
        Job("Save and load a dense {}-unit net", 100, partial(_save_and_load, folder), 100),
        Job("Build and run a {}-unit Hopfield net", 60, _hopfield, 100),
        Job("Train {} hidden units", 50, _train),
        Job("Run 100 people through {} trials in order", 200, lambda n: _in_order(n, 100)),
        Job("Fit a DDM with a memory to {} trials in order", TRIALS, lambda n: _fit(cautious, n)),
    ]


def _read(folder: Path, kind: str, people: int, trials: int) -> Call:
    name, write = exports.WRITERS[kind]
    write(exports.study(people, trials), path := folder / f"{people}-{trials}-{name}")
    return lambda: ns.read_trials(path, quiet=True)


def _fit(model: ns.Network, trials: int, conditions: list[str] | None = None) -> Call:
    table = ns.simulate(model, trials // len(model.select(conditions)), 1, conditions)
    return partial(ns.fit, model, table[["trial", "condition", "correct", "rt"]], study=ALONE)


def _fit_people(fit: Callable[..., object], people: int) -> Call:
    return partial(fit, "ddm", examples.people(people), seed=1, study=ALONE)


def _power(people: int) -> Call:
    model = ns.load("ddm", s_t=0.1)
    return lambda: ns.power(model, {"a": 0.02}, subjects=people, trials=200, pool=24, study=ALONE)


def _in_order(trials: int, people: int) -> Call:
    layout = ns.sequence(CONFLICT, trials, seed=1)
    return lambda: ns.simulate("conflict-adaptation", sequence=layout, subjects=people, seed=1)


def _step(trials: int) -> Call:
    return lambda: ns.simulate("eriksen", trials // 2, 1, CONFLICT)


def _report(folder: Path, trials: int) -> Call:
    table = ns.simulate("spotlight", trials // 2, 1, CONFLICT)
    fitted = ns.fit("spotlight", table)
    return lambda: ns.report(fitted, table).write(folder / "report")


def _predict(build: Callable[[int], ns.Network], size: int) -> Call:
    return lambda: ns.predict(build(size)).summary()


def _choosing(name: str, choices: int) -> ns.Network:
    return ns.load(name, choices=choices)


def _run(units: int, is_dense: bool) -> Call:
    return lambda: ns.simulate(examples.random_network(units, is_dense), 100, 1)


def _save_and_load(folder: Path, units: int) -> Call:
    net, path = examples.random_network(units, is_dense=True), folder / "model.json"

    def both() -> ns.Network:
        net.save(path, overwrite=True)
        return ns.load(path)

    return both


def _hopfield(units: int) -> Call:
    bits = dict.fromkeys(["attention_bits", "word_bits", "colour_bits"], units // 3)
    return lambda: ns.simulate(ns.load("hopfield-stroop", updates=5 * units, **bits), 100, 1)


def _train(units: int) -> Call:
    return partial(ns.train, *examples.layered((100, units, 20), 200), 20)


def _rows(job: Job) -> Iterator[Row]:
    usual = job.prepare(job.usual)
    usual()
    (seconds, megabytes), (longer, more) = _cost(usual), _cost(job.prepare(10 * job.usual))
    growth = longer / seconds, more / megabytes
    costs = duration(seconds), f"{figures(megabytes)} MB", duration(longer), f"{figures(more)} MB"
    outcome = f"{figures(growth[0])}×", f"{job.needs}×", verdict(max(growth) <= SLACK * job.needs)
    yield job.work.format(job.usual), *costs, *outcome


def _cost(call: Call) -> tuple[float, float]:
    """Seconds and megabytes."""
    seconds, _ = best_of(3, call, patience=0.3)
    tracemalloc.start()
    try:
        call()
        return seconds, tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
