"""hddm-wfpt's likelihood under L-BFGS-B, from one sensible start.

Simpson's rule has fixed intervals: the adaptive rule is slower here at the same accuracy.
"""

from typing import Any

import numpy as np
import pandas as pd
from hddm_wfpt import wfpt
from scipy.optimize import minimize

from ..timing import best_of
from . import SCALE, Answer, Columns, serve

_IMPOSSIBLE = 1e6


def fit_ddm(trials: Columns, intervals: list[int], repeats: int) -> Answer:
    """It searches over the shortest non-decision time, so that every trial stays possible."""
    table = pd.DataFrame(trials)
    signed = table["rt"].where(table["correct"], -table["rt"])
    rts = {name: np.array(part) for name, part in signed.groupby(table["condition"])}
    fastest = table["rt"].min()
    start = [1.2, 0.9 * fastest, 1, 0.2, 0.1, *[2] * len(rts)]
    ranges = [(0.5, 3), (0.1, fastest - 0.005), (0, 4), (0, 0.9), (0, 0.5), *[(-2, 8)] * len(rts)]
    sizes = np.array([0.1, 0.01, 0.4, 0.3, 0.02, *[0.2] * len(rts)])  # Rough standard errors.
    quadrature = {"err": 1e-6, "n_st": intervals[0], "n_sz": intervals[1], "use_adaptive": False}

    def loss(values: Any) -> float:
        a, shortest, sv, sz, st, *drifts = values * sizes
        loglik = sum(
            wfpt.wiener_like(part, v, sv, a, 0.5, sz, shortest + st / 2, st, **quadrature)
            for part, v in zip(rts.values(), drifts, strict=True)
        )
        return float(-loglik) if np.isfinite(loglik) else _IMPOSSIBLE

    def search() -> Any:
        bounds = np.array(ranges) / sizes[:, None]
        return minimize(loss, start / sizes, method="L-BFGS-B", bounds=bounds).x * sizes

    seconds, (a, shortest, sv, sz, st, *drifts) = best_of(repeats, search, patience=3)
    params = {"a": a / SCALE, "ter": shortest + st / 2, "eta": sv / SCALE, "s_z": sz * a / SCALE}
    params |= {f"v[{name}]": v / SCALE for name, v in zip(rts, drifts, strict=True)}
    return {"seconds": seconds, "params": params | {"s_t": st}}


if __name__ == "__main__":
    serve(fit_ddm)
