"""netsim's own timings, across its features, through Python and the command line."""

import functools
import subprocess
import tempfile
from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path

import numpy as np
import scipy.sparse

import netsim as ns

from .analyses import analyses
from .processes import ask
from .subjects import TRIALS, VARIABILITY, simulated
from .tables import Row, attempt, duration, failure, heading, show
from .timing import timed
from .workbench import NOTE, Workbench

FIT_LIMIT = 10
DENSE_SIZES, SPARSE_SIZES, LINKS_EACH = [10, 100, 1000], [100, 1000, 10_000], 10


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        for table in (commands, experiments, models, analyses, networks):
            table(Workbench(Path(name), quick))


def commands(bench: Workbench) -> None:
    heading("Commands", "Each in a new process.", "Command", "Time", "Aim")
    aims = {"--help": "0.15 s", "list": "", "demo": "5 s", "run all": "60 s"}
    for line in bench.some(list(aims)):
        show([f"`netsim {line}`", bench.time(bench.command(line)), aims[line]])
    if not bench.quick:
        cold = bench.command("demo", NUMBA_CACHE_DIR=str(bench.folder / "empty"))
        show(["`netsim demo`, compiling from an empty cache", bench.time(cold), "30 s"])


def experiments(bench: Workbench) -> None:
    heading("Experiments", f"Text output, through Python. {NOTE}", "Experiment", "Time")
    for name in bench.some(sorted(entry_points(group="netsim.experiments").names)):
        show([f"`{name}`", bench.time(functools.partial(_as_text, name))])


def _as_text(experiment: str) -> str:
    return str(ns.run(experiment))


def models(bench: Workbench) -> None:
    note = (
        f"All of a model's conditions, and a fit to {TRIALS} trials. Variability means `eta`, "
        f"`s_z` and `s_t`,\nwhich the fit then frees. The fit has one thread.\n{NOTE}"
    )
    heading("Models", note, "Model", "Predict", "Simulate 1,000", "Step 1,000", "Fit")
    names = sorted(entry_points(group="netsim.architectures").names)
    for name in ["ddm"] if bench.quick else names:
        attempt(name, functools.partial(_model_rows, bench, name))


def _model_rows(bench: Workbench, name: str) -> Iterator[Row]:
    def row(label: str, variability: dict[str, float]) -> Row:
        model = ns.load(name, **variability)
        calls = (
            lambda: ns.predict(model).summary(),
            lambda: ns.simulate(model, 1000, seed=1),
            lambda: ns.simulate(model, 1000, seed=1, method="steps"),
        )
        return label, *map(bench.time, calls), _fit_time(name, variability)

    yield row(f"`{name}`", {})
    if VARIABILITY.keys() <= ns.load(name).params.keys():
        yield row(f"`{name}` with variability", VARIABILITY)


def _fit_time(name: str, variability: dict[str, float]) -> str:
    """In a process of its own, so that a very slow fit can be stopped."""
    trials = simulated(ns.continuous(ns.load(name, **variability))).to_dict("list")
    job = {"model": name, "trials": trials, "options": {"free": list(variability)}, "repeats": 2}
    try:
        return duration(ask("netsim", "fit", limit=FIT_LIMIT, **job)["seconds"])
    except subprocess.TimeoutExpired:
        return f"stopped at {FIT_LIMIT} s"
    except RuntimeError as error:
        return failure(error)


def networks(bench: Workbench) -> None:
    note = (
        "Noisy logistic elements with random weights, run for 100 trials of 200 steps. A sparse "
        f"network has\n{LINKS_EACH} links to an element. All cores."
    )
    heading("Networks", note, "Network", "Links", "Declare", "First run", "Warm run")
    for kind, sizes in (("dense", DENSE_SIZES), ("sparse", SPARSE_SIZES)):
        for size in bench.some(sizes):
            label = f"{size:,} elements, {kind}"
            links_each = size if kind == "dense" else LINKS_EACH
            attempt(label, functools.partial(_network_rows, bench, label, size, links_each))


def _network_rows(bench: Workbench, label: str, size: int, links_each: int) -> Iterator[Row]:
    rng = np.random.default_rng(1)
    weights = scipy.sparse.random_array((size, size), density=links_each / size, rng=rng)
    weights.data = rng.normal(0, links_each**-0.5, weights.nnz)
    given = weights.toarray() if links_each == size else weights

    def declare() -> ns.Network:
        net = ns.Network(step=0.01, duration=2)
        units = net.module("units", size, ns.logistic(0.1), noise=0.1)
        net.connect(units, units, ns.matrix(given))
        # No logistic reaches this threshold, so every trial runs to the end.
        net.respond(ns.threshold({"any": units.total() / size}, 2))
        net.condition("default", ns.stimulus(units, rng.normal(size=size)))
        return net

    declaring, net = timed(declare)
    simulate = functools.partial(ns.simulate, net, 100, seed=1)
    first = duration(timed(simulate)[0])
    yield label, f"{weights.nnz:,}", duration(declaring), first, bench.time(simulate)
