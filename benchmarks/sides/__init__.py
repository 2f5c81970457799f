"""Each side of a race, as a script that runs in a process and an environment of its own.

A script reads the name of a job and its arguments as JSON, and prints the answer as JSON.
Parameters come and go in netsim's units, where the noise is 0.1.
"""

import json
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

Answer = dict[str, Any]
Params = dict[str, float]
Columns = dict[str, list[Any]]

SCALE = 10  # From evidence with noise 0.1 to the peers' evidence, with noise 1.


def serve(*jobs: Callable[..., Answer]) -> None:
    name, arguments = json.load(sys.stdin)
    answer = {job.__name__: job for job in jobs}[name](**arguments)
    print(json.dumps(answer, default=lambda array: array.tolist()))


def mean_and_se(values: Any) -> tuple[float, float]:
    values = np.asarray(values, float)
    return float(values.mean()), float(values.std() / len(values) ** 0.5)


def of_trials(correct: Any, errors: Any, times: list[float]) -> Answer:
    """The mean RT, and the CDFs of correct responses and of errors, from the RTs of each."""
    rts = np.concatenate([correct, errors])
    cdfs = [np.searchsorted(np.sort(part), times) / len(rts) for part in (correct, errors)]
    return {"cdfs": cdfs, "mean_rt": mean_and_se(rts)}


def of_choices(winners: Any, steps: Any, network: dict[str, Any]) -> Answer:
    """The share of trials that each response unit won, and the mean number of steps."""
    shares = [mean_and_se(np.equal(winners, unit)) for unit in network["responses"]]
    return {"shares": shares, "steps": mean_and_se(steps)}
