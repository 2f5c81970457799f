"""A dense network of logistic units as plain numbers, for every side to step.

Each step, x += RATE * (inputs + sigmoid(x) @ weights + noise * N(0, 1) - x), from x = 0.
"""

from typing import Any

import numpy as np

STEP, STEPS, RATE = 0.01, 200, 0.1

# Units, trials, noise, and the target against the faster of NumPy and JAX.
RACES = [(10, 8192, 0.1, 8), (100, 1024, 0.1, 2), (1000, 128, 0.1, 0.9), (1000, 1, 0.0, 1)]


def weights_and_inputs(units: int) -> tuple[Any, Any]:
    rng = np.random.default_rng(1)
    return rng.normal(0, units**-0.5, (units, units)), rng.normal(size=units)
