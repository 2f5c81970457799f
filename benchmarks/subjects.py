"""Simulated subjects, and the best log likelihood that a long search finds for one."""

from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

TRIALS = 768
CLOSE_ENOUGH = 0.05
CONFLICT_MODELS = ["spotlight", "dual-process", "dstp", "dmc"]
CONFLICT = ["congruent", "incongruent"]
VARIABILITY = {"eta": 0.1, "s_z": 0.03, "s_t": 0.1}
DRIFTS = {"hard": 0.1, "medium": 0.2, "easy": 0.35}


def simulated(model: ns.Network, seed: int = 1) -> pd.DataFrame:
    """One subject: congruent and incongruent trials where the model has those."""
    names = [condition.name for condition in model.select(None)]
    names = CONFLICT if set(CONFLICT) <= set(names) else names
    table = ns.simulate(model, TRIALS // len(names), seed, names)
    return table[["condition", "correct", "rt"]]


def full_ddm(drift_scale: float = 1, **params: float) -> ns.Network:
    """Three levels of difficulty, and all three kinds of across-trial variability."""
    model = ns.load("ddm", **VARIABILITY | params)
    for name, drift in DRIFTS.items():
        model.condition(name, v=drift * drift_scale)
    return model


def fit_one(model: ns.Network | str, trials: pd.DataFrame, **options: Any) -> ns.Fit:
    fit = ns.fit(model, trials, **options)
    assert isinstance(fit, ns.Fit)
    return fit


def best_loglik(name: str, trials: pd.DataFrame, quick: bool, **options: Any) -> float:
    """From many starts under several seeds, and from a profile over the time of a switch."""
    model = ns.load(name)
    seeds, starts = ([1], 2) if quick else ([1, 2, 3], 12)
    fits = [fit_one(model, trials, starts=starts, seed=seed, **options) for seed in seeds]
    if "t_s" in model.params:  # Its likelihood has a kink at every trial.
        held = options.get("fix", [])
        profile = [
            fit_one(model.set(t_s=t_s), trials, starts=1, **options | {"fix": [*held, "t_s"]})
            for t_s in np.geomspace(0.01, 0.4, 2 if quick else 25)
        ]
        peak = max(profile, key=lambda fit: fit.loglik)
        fits += [peak, fit_one(peak.model, trials, starts=1, **options)]
    return float(max(fit.loglik for fit in fits))
