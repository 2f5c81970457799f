"""The time of every experiment and every model that comes with netsim."""

import functools
import subprocess
import tempfile
from collections.abc import Iterator
from importlib.metadata import entry_points
from pathlib import Path

import netsim as ns

from .processes import ask
from .subjects import TRIALS, VARIABILITY, simulated
from .tables import Row, attempt, duration, failure, heading, show
from .workbench import NOTE, Workbench

FIT_LIMIT = 10


def main(quick: bool) -> None:
    with tempfile.TemporaryDirectory() as name:
        for table in (experiments, models):
            table(Workbench(Path(name), quick))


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
