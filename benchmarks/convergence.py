"""How long hierarchical fits take to converge, and how that grows with the number of people."""

import functools
import re
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import netsim as ns

from .hierarchical import DATA
from .subjects import CONFLICT
from .tables import Row, attempt, duration, figures, heading, verdict
from .timing import timed

MODELS, TARGET = ("ddm", "spotlight", "dmc", "dstp", "slam-stroop"), 60
SIZES = 16, 100, 500
MODELS_NOTE = """\
Default settings on all cores, after compiling. 16 people with about 336 trials each: {source}."""
GROWTH_NOTE = """\
The default DDM on one core, for simulated people with 336 trials each. Times are CPU times, and
memory is how far the process's peak rises above where it stood."""


def main(quick: bool) -> None:
    path = DATA / "flanker_ulrich2015.csv"
    source = "Ulrich et al.'s (2015) flanker task" if path.exists() else "simulated stand-ins"
    columns = "Model", "Time", "Iterations", "R-hat", "Effective draws", "Target", "Holds"
    heading("Time to converge", MODELS_NOTE.format(source=source), *columns)
    trials = ns.read_trials(path) if path.exists() else people(16)
    for model in MODELS[: 1 if quick else None]:
        attempt(model, functools.partial(converge, model, trials, 50 if quick else 400))


def converge(model: str, trials: pd.DataFrame, ess: int) -> Iterator[Row]:
    few = trials[trials["subject"].isin(trials["subject"].unique()[:3])]
    ns.hierarchical(model, few, max_iterations=60, study=ns.Study(jobs=1))
    seconds, group = timed(lambda: ns.hierarchical(model, trials, ess=ess, seed=1))
    rhat, effective = group.sample.diagnostics
    reached = f"{group.sample.iterations:,}", f"{rhat.max():.3f}", figures(effective.min())
    holds = verdict(group.converged and seconds <= TARGET)
    yield f"`{model}`", duration(seconds), *reached, f"{TARGET} s", holds


def growth(quick: bool) -> None:
    columns = "People", "Time", "A person", "Iterations", "Converged", "Memory", "A person"
    heading("More people", GROWTH_NOTE, *columns)
    ns.hierarchical("ddm", people(3), max_iterations=60)
    for count in SIZES[: 1 if quick else None]:
        attempt(str(count), functools.partial(grow, count, 50 if quick else 400))


def grow(count: int, ess: int) -> Iterator[Row]:
    trials = people(count)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak so far.
    before, began = _peak_megabytes(), time.process_time()
    group = ns.hierarchical("ddm", trials, ess=ess, study=ns.Study(jobs=1))
    seconds, megabytes = time.process_time() - began, _peak_megabytes() - before
    times = duration(seconds), duration(seconds / count)
    sizes = f"{figures(megabytes)} MB", f"{figures(megabytes / count)} MB"
    yield count, *times, f"{group.sample.iterations:,}", verdict(group.converged), *sizes


def _peak_megabytes() -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def people(count: int) -> pd.DataFrame:
    """From a DDM, with about the centres and spreads of Ulrich et al.'s people."""
    rng, tables = np.random.default_rng(1), []
    for person in range(count):
        a, ter, s_t = rng.lognormal(np.log([0.083, 0.315, 0.105]), [0.14, 0.08, 0.3])
        drifts = np.array([0.49, 0.31]) + rng.normal(0, 0.06) + rng.normal(0, [0.08, 0.03])
        for k, v in enumerate(drifts):
            model = ns.load("ddm", v=v, a=a, ter=ter, s_t=s_t)
            own = ns.simulate(model, 168, 2 * person + k)
            tables.append(own.assign(subject=str(person), condition=CONFLICT[k]))
    return pd.concat(tables, ignore_index=True)
