"""The time of model files, races, groups, sequences, training, power and the explorer."""

import functools
import itertools
from collections.abc import Iterator

import netsim as ns

from . import examples
from .subjects import CONFLICT, TRIALS
from .tables import Row, attempt, heading
from .workbench import NOTE, Call, Workbench

Job = tuple[str, Call | None, str]
"""What is done, the call that does it, and any command that does."""


def features(bench: Workbench) -> None:
    note = f"A command's time includes starting its process.\n{NOTE}"
    heading("Files, races, groups and sequences", note, "Work", "Python", "Command")
    for jobs in (
        _model_files,
        _replications,
        _races,
        _groups,
        _sequences,
        _training,
        _power,
        _explorer,
    ):
        attempt(jobs.__name__.strip("_"), functools.partial(_rows, bench, jobs(bench)))


def _rows(bench: Workbench, jobs: Iterator[Job]) -> Iterator[Row]:
    for work, call, line in itertools.islice(jobs, 1 if bench.quick else None):
        yield work, bench.time(call), bench.time(bench.command(line) if line else None)


def _model_files(bench: Workbench) -> Iterator[Job]:
    path = bench.folder / "model.json"
    for name, net in {
        "`slam-stroop`": ns.load("slam-stroop"),
        "`word-superiority`": ns.load("word-superiority"),
        "a sparse 10,000-unit net": examples.random_network(10_000, is_dense=False),
        "a dense 1,000-unit net": examples.random_network(1000, is_dense=True),
    }.items():
        yield f"Save {name}", functools.partial(net.save, path, overwrite=True), ""
        yield "Load it", functools.partial(ns.load, path), "list model.json" * ("net" in name)


def _replications(bench: Workbench) -> Iterator[Job]:
    count = 1 if bench.quick else 20
    yield (
        f"Replicate the Hopfield design {count} times (the aim is 50 ms each)",
        lambda: ns.run("hopfield-stroop", replications=count),
        "",
    )


def _races(bench: Workbench) -> Iterator[Job]:
    for name, choices in (("lba", 2), ("racing-diffusion", 8)):
        model = ns.load(name, choices=choices, s_t=0.1)
        trials = bench.file("race.csv", model, TRIALS // len(model.select(None)))
        fit = functools.partial(ns.fit, model, ns.read_trials(trials, quiet=True))
        yield (
            f"Fit `{name}`, {choices} choices",
            fit,
            f"fit {name} race.csv --set choices={choices}",
        )


def _groups(bench: Workbench) -> Iterator[Job]:
    trials, groups = examples.people(4 if bench.quick else 12), []
    trials.to_csv(bench.folder / "people.csv", index=False)
    yield "Fit a DDM to each of 12 people", lambda: ns.fit("ddm", trials), "fit ddm people.csv"
    yield (
        "Fit it to them hierarchically",
        lambda: groups.append(ns.hierarchical("ddm", trials, seed=1)),
        "hierarchical ddm people.csv --seed 1",
    )
    group, path = groups[-1], bench.folder / "group.json"
    yield "Save that fit", lambda: group.save(path, overwrite=True), ""
    yield "Load it", lambda: ns.load_fit(path), ""
    yield "Write its report", lambda: ns.report(group, trials).write(bench.folder / "group"), ""


def _sequences(bench: Workbench) -> Iterator[Job]:
    layout = ns.sequence(CONFLICT, 500, seed=1)
    layout.to_csv(bench.folder / "layout.csv", index=False)
    for subjects in (1, 1000):
        yield (
            f"Run `conflict-adaptation` through 500 trials, with `subjects={subjects}`",
            functools.partial(
                ns.simulate, "conflict-adaptation", sequence=layout, subjects=subjects, seed=1
            ),
            f"simulate conflict-adaptation --sequence layout.csv --subjects {subjects}",
        )
    model = examples.cautious_after_errors()
    trials = ns.simulate(model, TRIALS, seed=1)[["trial", "condition", "correct", "rt"]]
    model.save(bench.folder / "cautious.json")
    trials.to_csv(bench.folder / "in_order.csv", index=False)
    fit = functools.partial(ns.fit, model, trials)
    fit()  # So that its time does not include compiling
    yield f"Fit a DDM with a memory to {TRIALS} trials", fit, "fit cautious.json in_order.csv"


def _training(bench: Workbench) -> Iterator[Job]:
    for sizes, count, epochs in (((8, 3, 8), 8, 1000), ((400, 100, 400), 1000, 5)):
        train = functools.partial(ns.train, *examples.layered(sizes, count), epochs)
        layers = "-".join(map(str, sizes))
        yield f"Train {layers} units on {count:,} patterns, for {epochs:,} epochs", train, ""


def _power(bench: Workbench) -> Iterator[Job]:
    model, pool = ns.load("ddm", s_t=0.1), 24 if bench.quick else 48
    yield (
        f"Power for a change in a DDM, from {pool} people",
        lambda: ns.power(model, {"a": 0.02}, trials=200, pool=pool),
        f"power ddm --set s_t=0.1 --change a=0.02 --trials 200 --pool {pool}",
    )


def _explorer(bench: Workbench) -> Iterator[Job]:
    def start(model: str | ns.Network) -> None:
        with ns.explore(model, browser=False):
            pass

    for name in ("spotlight", "slam-stroop", "eriksen", "word-superiority"):
        yield f"Start the explorer on `{name}`", functools.partial(start, name), ""
    yield "On a dense 300-unit net", lambda: start(examples.random_network(300, is_dense=True)), ""
