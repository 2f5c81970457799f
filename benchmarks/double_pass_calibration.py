"""The bias, interval coverage and false-positive rate of `ns.double_pass`, on simulated subjects.

    python benchmarks/double_pass_calibration.py [subjects] [scenario ...]

It prints the table in docs/double-pass.md.
"""

import math
import sys
import time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import netsim as ns

DRIFTS = {"hard": 0.039, "medium": 0.132, "easy": 0.194}
ETA = 0.148


class Scenario(NamedTuple):
    external: float
    pairs: int = 800
    contaminants: float = 0
    s_t_shared: float = 0
    drift_bias: float = 0
    has_responses: bool = False


SCENARIOS = {
    "none": Scenario(0),
    "typical": Scenario(0.1),
    "typical-contaminated": Scenario(0.1, contaminants=0.05),
    "none-shared-delay": Scenario(0, s_t_shared=0.5),
    "none-biased": Scenario(0, drift_bias=0.07, has_responses=True),
    "none-biased-no-responses": Scenario(0, drift_bias=0.07),
    "typical-200": Scenario(0.1, pairs=200),
}


def simulated(scenario: Scenario, seed: int) -> pd.DataFrame:
    model = ns.load("ddm", a=0.144, ter=0.311, s_z=0.032, s_t=0.1, s_t_shared=scenario.s_t_shared)
    for name, drift in DRIFTS.items():
        model.condition(f"{name} left", v=drift + scenario.drift_bias)
        model.condition(f"{name} right", v=drift - scenario.drift_bias)
    model = ns.split_eta(model, scenario.external, math.sqrt(ETA**2 - scenario.external**2))
    trials = ns.simulate(model, math.ceil(scenario.pairs / 6), seed, passes=2)
    rng = np.random.default_rng(seed)
    trials = trials[rng.permutation(trials["item"].max())[trials["item"] - 1] < scenario.pairs]

    is_stray = rng.random(len(trials)) < scenario.contaminants
    trials["rt"] = np.where(is_stray, rng.uniform(0.05, 4, len(trials)), trials["rt"])
    trials["correct"] = np.where(is_stray, rng.random(len(trials)) < 0.5, trials["correct"])
    trials[["condition", "side"]] = trials["condition"].astype(str).str.split(expand=True)
    trials["response"] = np.where(trials["correct"] == (trials["side"] == "left"), "left", "right")
    return trials if scenario.has_responses else trials.drop(columns="response")


def analysed(scenario: Scenario, seed: int) -> dict[str, Any]:
    trials, began = simulated(scenario, seed), time.process_time()
    row: dict[str, Any] = ns.double_pass(trials).table().iloc[0].to_dict()
    return row | {"seconds": time.process_time() - began}


def calibration(name: str, subjects: int) -> dict[str, Any]:
    scenario = SCENARIOS[name]
    rows = ns.Study().map(analysed, [(scenario, seed) for seed in range(subjects)], name)
    for failure in (row for row in rows if isinstance(row, ns.Failure)):
        raise failure.error
    table = pd.DataFrame(rows)
    truths = {"external": scenario.external, "internal": math.sqrt(ETA**2 - scenario.external**2)}
    summary: dict[str, Any] = {"scenario": name, "fitted": table["eta_external"].count()}
    for source, truth in truths.items():
        value, low, high = (table[f"eta_{source}{end}"] for end in ("", "_low", "_high"))
        summary |= {
            f"{source}_bias": value.mean() - truth,
            f"{source}_sd": value.std(),
            f"{source}_coverage": ((low <= truth) & (truth <= high)).mean(),
        }
    return summary | {
        "significant": (table["p_external"] < 0.05).mean(),
        "curves_bias": table["eta_from_curves"].mean() - scenario.external,
        "cpu_seconds": table["seconds"].median(),
    }


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    results = pd.DataFrame(calibration(name, count) for name in sys.argv[2:] or SCENARIOS)
    print(results.to_string(index=False, float_format="%.3f"))
