"""ssm-simulators, with its full output: in 0.15 the minimal one raises a KeyError."""

from typing import Any

from ssms.basic_simulators.simulator import simulator

from ..timing import best_of
from . import SCALE, Answer, Params, of_trials, serve


def step(params: Params, times: list[float], trials: int, repeats: int) -> Answer:
    p = params["p"] * SCALE
    theta = {"v": 0, "a": params["a"] * SCALE / 2, "z": params["z"], "t": params["ter"]}
    theta |= {"ptarget": p, "pouter": -p, "r": params["r_d"], "sda": params["sd_a"]}

    def run() -> Any:
        return simulator(
            theta, "shrink_spot_simple", trials, delta_t=0.001, max_t=5, smooth_unif=False,
            random_state=1,
        )  # fmt: skip

    seconds, drawn = best_of(repeats, run)
    rts, is_correct = drawn["rts"].ravel(), drawn["choices"].ravel() == 1
    return {"seconds": seconds} | of_trials(rts[is_correct], rts[~is_correct], times)


if __name__ == "__main__":
    serve(step)
