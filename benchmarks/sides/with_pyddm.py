"""PyDDM's C solver, with its checks off, no mixture, and a drift in plain `math`."""

import math
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import paranoid
import pyddm

from ..timing import best_of, timed
from . import SCALE, Answer, Columns, Params, of_trials, serve

paranoid.settings.Settings.set(enabled=False)

DT, DX, LONGEST = 0.001, 0.005, 1.5


class Spotlight(pyddm.Drift):  # type: ignore[misc]
    name = "spotlight"
    required_parameters: ClassVar = ["p", "sd_a", "r_d"]
    required_conditions: ClassVar = ["flanker"]

    def get_drift(self, t: float, conditions: Params, **_: Any) -> Any:
        target = math.erf(0.5 / math.sqrt(2) / max(self.sd_a - self.r_d * t, 0.001))
        return self.p * (target + conditions["flanker"] * (1 - target))


def _model(bound: Any, ter: Any, longest: float = LONGEST, **drift: Any) -> Any:
    return pyddm.Model(
        drift=Spotlight(**drift),
        bound=pyddm.BoundConstant(B=bound),
        overlay=pyddm.OverlayNonDecision(nondectime=ter),
        dt=DT,
        dx=DX,
        T_dur=longest,
    )


def _incongruent(params: Params, longest: float = LONGEST) -> Any:
    drift = {"p": params["p"] * SCALE, "sd_a": params["sd_a"], "r_d": params["r_d"]}
    return _model(params["a"] * SCALE / 2, params["ter"], longest, **drift)


def distribution(params: Params, times: list[float], repeats: int) -> Answer:
    model = _incongruent(params)
    grid = model.t_domain()

    def solve() -> list[Any]:
        solution = model.solve({"flanker": -1})
        return [np.interp(times, grid, solution.cdf(choice)) for choice in ("correct", "error")]

    seconds, cdfs = best_of(repeats, solve, patience=4)
    return {"seconds": seconds, "cdfs": cdfs}


def sample(params: Params, times: list[float], trials: int, repeats: int) -> Answer:
    model = _incongruent(params, longest=2.5)  # Room for the tail, which the mean RT needs.
    seconds, drawn = best_of(repeats, lambda: model.solve({"flanker": -1}).sample(trials, seed=1))
    return {"seconds": seconds} | of_trials(drawn.choice_upper, drawn.choice_lower, times)


def fit_spotlight(trials: Columns, quick: bool) -> Answer:
    """Its ranges are narrower than netsim's, which saves it time."""
    table = pd.DataFrame(trials)
    table["flanker"] = np.where(table.pop("condition") == "congruent", 1, -1)
    data = pyddm.Sample.from_pandas_dataframe(table, "rt", "correct")
    ranges = {
        "bound": (0.3, 1.2),
        "ter": (0.15, table["rt"].min()),
        "p": (1, 8),
        "sd_a": (0.5, 4),
        "r_d": (5, 60),
    }
    free = {name: pyddm.Fittable(minval=low, maxval=high) for name, (low, high) in ranges.items()}
    model = _model(**free, longest=max(LONGEST, round(table["rt"].max() + 0.01, 2)))
    search = {"seed": 1} | ({"maxiter": 1, "popsize": 2, "polish": False} if quick else {})
    seconds, _ = timed(
        lambda: pyddm.fit_adjust_model(
            data, model, search, lossfunction=pyddm.LossRobustLikelihood, verbose=False
        )
    )
    found = dict(zip(model.get_model_parameter_names(), model.get_model_parameters(), strict=True))
    params = {"a": 2 * found["B"] / SCALE, "ter": found["nondectime"], "p": found["p"] / SCALE}
    params |= {"sd_a": found["sd_a"], "r_d": found["r_d"]}
    return {"seconds": seconds, "params": {name: float(value) for name, value in params.items()}}


if __name__ == "__main__":
    serve(distribution, sample, fit_spotlight)
