"""SLAM's two sets of weights. Both are recalibrated: neither is the published one."""

from math import inf

import netsim as ns

SETS = ("robust", "tables")

# Each weight's value in each of the sets, and the range in which a fit looks for it. "tables" is
# fitted to the paper's tables alone, and ties each of the word modules' weights to an ordinary one.
# "robust" must also meet the demands in experiments/slam_robustness.py.
_WEIGHTS: dict[str, tuple[float, float | str, tuple[float, float]]] = {
    "decay": (0.154, 0.39, (0.05, 0.95)),
    "mapping_rivalry": (0.349, 0.82, (0, 3)),
    "feature_rivalry": (1.68, 1.40, (0, 3)),
    "motor_rivalry": (0.604, 1.50, (0.003, 3)),
    "up_excite": (0.035, 0.17, (0.01, 1)),
    "up_inhibit": (0.040, 0.03, (0, 1)),
    "down_excite": (0.185, 0.37, (0, 1)),
    "down_inhibit": (0.517, 0.57, (0, 2)),
    "motor_excite": (0.334, 0.23, (0.01, 1.5)),
    "motor_inhibit": (0.078, 0.03, (0, 1)),
    "word_excite": (0.054, 0.15, (0, 1)),
    "word_inhibit": (0.045, 0.09, (0, 1)),
    "word_down_excite": (1.78, "down_excite", (0, 3)),
    "word_down_inhibit": (0.959, "down_inhibit", (0, 2)),
    "word_rivalry": (1.49, "mapping_rivalry", (0, 4)),
}
# The word's links, recalibrated for a network whose word modules get no top-down links.
WITHOUT_TOP_DOWN = {
    "robust": {"word_excite": 0.065, "word_inhibit": 0.052},
    "tables": {"word_excite": 0.18, "word_inhibit": 0.50},
}


def checked_set(name: str) -> str:
    if name not in SETS:
        raise ns.ModelError(f"weights must be one of {list(SETS)}, not {name!r}.")
    return name


def weight_params(chosen: str, noise: float, **defaults: float) -> dict[str, ns.Value]:
    """One set of weights as parameters, with other `defaults` for some, and the noise."""
    column = SETS.index(checked_set(chosen))
    params: dict[str, ns.Value] = {}
    for name, (robust, tables, search) in _WEIGHTS.items():
        value = defaults.get(name, (robust, tables)[column])
        default = params[value] if isinstance(value, str) else value
        params[name] = ns.Param(name, default, search, free=False, valid=(0, inf), widens=True)
    # With no noise there is no such parameter, so that the network is still solved exactly.
    level = ns.Param("noise", noise, (0, 0.2), free=False, valid=(0, inf), widens=True)
    return params | {"noise": level if noise else 0}
