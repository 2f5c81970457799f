"""Fits that are larger than the usual one, as multiples of its time."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .processes import ask
from .subjects import CONFLICT, TRIALS, fit_one, simulated
from .tables import Row, attempt, duration, figures, heading, verdict

NOTE = """\
One thread, warm, at netsim's defaults, with intervals. Each time is set against that of a spotlight
fit with `s_t` to 768 trials."""

Job = tuple[ns.Network | str, pd.DataFrame, dict[str, Any]]
"""A model, its trials and the options of the fit."""


def _spotlight() -> ns.Network:
    return ns.load("spotlight", a=0.14, ter=0.33, p=0.33, sd_a=1.5, r_d=13, s_t=0.1)


def _covariate() -> Job:
    base, slope = ns.Param("base", 0.14, (0.05, 0.3)), ns.Param("slope", 0.02, (-0.04, 0.04))
    separation = base + slope * ns.Factor("arousal")
    model, rng = _spotlight().set(a=separation), np.random.default_rng(1)
    design = pd.DataFrame({"condition": CONFLICT * (TRIALS // 2), "arousal": rng.random(TRIALS)})
    trials = ns.simulate(model, sequence=design, seed=1)
    return ns.load("spotlight").set(a=separation), trials[[*design, "correct", "rt"]], {}


def _many_conditions(count: int = 100) -> Job:
    model = ns.load("ddm", s_t=0.1)
    for number, drift in enumerate(np.linspace(0.05, 0.4, count)):
        model.condition(f"item {number}", v=drift)
    return "ddm", ns.simulate(model, 40, 1)[["condition", "correct", "rt"]], {}


def _drift_variability() -> Job:
    model = ns.load("dstp", a=0.14, ter=0.33, c=0.15, mu_ss=0.8, mu_fl=0.2, eta=0.1)
    return "dstp", simulated(model), {"free": ["eta"]}


USUAL = "usual"
FITS: dict[str, tuple[Callable[[], Job], int]] = {
    USUAL: (lambda: ("spotlight", simulated(_spotlight()), {}), 1),
    "The spotlight with a covariate on every trial": (_covariate, 10),
    "A DDM with 100 conditions of 40 trials": (_many_conditions, 20),
    "The same with 1,000 conditions": (functools.partial(_many_conditions, 1000), 200),
    "DSTP with `eta`": (_drift_variability, 30),
    "The noisy Eriksen network": (lambda: ("eriksen", simulated(ns.load("eriksen")), {}), 30),
}


def main(quick: bool) -> None:
    heading("Larger fits", NOTE, "Fit", "Time", "Usual fit", "Multiple", "Target", "Holds")
    for name in list(FITS)[1 : 3 if quick else None]:
        attempt(name, functools.partial(_rows, name, quick))


def fitter(name: str) -> Callable[[], ns.Fit]:
    model, trials, options = FITS[name][0]()
    return lambda: fit_one(model, trials, **options)


def _rows(name: str, quick: bool) -> Iterator[Row]:
    usual = ask("netsim", "larger_fit", name=USUAL, repeats=2 if quick else 10)["seconds"]
    seconds, most = ask("netsim", "larger_fit", name=name, repeats=2)["seconds"], FITS[name][1]
    outcome = f"{figures(seconds / usual)}×", f"{most}× at most", verdict(seconds <= most * usual)
    yield name, duration(seconds), duration(usual), *outcome
