"""HSSM's hierarchical DDM under nutpie, centred by hand, which samples it fastest.

Its formulas have no correlations between parameters, and its `a` is half the separation.
"""

import math
import time
from typing import Any

import hssm
import numpy as np
import pandas as pd

from . import Answer, Columns, serve

_CHAINS, _WARM_UP = 4, 500
_STARTS = {"v_condition": (3.0, (2,)), "a_1": (math.log(0.7), ()), "t_1": (math.log(0.17), ())}


def _by_person(name: str, term: str, link: str, mean: float, sd: float, spread: float) -> Any:
    prior = {
        "name": "Normal",
        "mu": {"name": "Normal", "mu": mean, "sigma": sd},
        "sigma": {"name": "HalfStudentT", "nu": 2, "sigma": spread},
    }
    formula = f"{name} ~ 0 + ({'1' if term == '1' else '0 + ' + term}|subject)"
    return {"name": name, "formula": formula, "link": link, "prior": {f"{term}|subject": prior}}


def hierarchical_ddm(trials: Columns, draws: int) -> Answer:
    """The CPU time leaves out compiling, which a run of one draw measures."""
    table = pd.DataFrame(trials)
    table["response"] = np.where(table["correct"], 1, -1)
    parameters = [
        _by_person("v", "condition", "identity", 2, 3, 1),
        _by_person("a", "1", "log", math.log(0.5), 1, 0.3),
        _by_person("t", "1", "log", math.log(0.3), 1, 0.3),
    ]
    model = hssm.HSSM(table, "ddm", include=parameters, z=0.5, p_outlier=None, noncentered=False)
    # A chain that starts with a non-decision time above someone's fastest RT sticks on HSSM's floor
    # of the likelihood. So all start at likely values, without nutpie's jitter.
    people, starts = table["subject"].nunique(), {}
    for name, (value, shape) in _STARTS.items():
        starts[f"{name}|subject"] = np.full((people, *shape), value)
        starts[f"{name}|subject_mu"] = np.full(shape, value)
        starts[f"{name}|subject_sigma"] = np.full(shape, 0.3)

    def sample(tune: int, kept: int) -> tuple[float, Any]:
        began = time.process_time()
        traces = model.sample(
            "nutpie", initvals=starts, tune=tune, draws=kept, chains=_CHAINS, cores=1,
            random_seed=1, progressbar=False, idata_kwargs={"log_likelihood": False},
            compile_kwargs={"jitter_rvs": set()},
        )  # fmt: skip
        return time.process_time() - began, traces["posterior"]

    sample(1, 1)
    compiling, (seconds, posterior) = sample(1, 1)[0], sample(min(_WARM_UP, draws), draws)
    found = {}
    for kind, suffix in {"mean": "mu", "sd": "sigma"}.items():
        drifts, a, t = (
            posterior[f"{name}|subject_{suffix}"].to_numpy()
            for name in ("v_condition", "a_1", "t_1")
        )
        found[kind] = np.dstack([drifts, a + math.log(2) * (kind == "mean"), t])
    return {"seconds": seconds - compiling, "draws": np.dstack([found["mean"], found["sd"]])}


if __name__ == "__main__":
    serve(hierarchical_ddm)
