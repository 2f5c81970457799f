"""Estimating one subject's external and internal drift variability."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from ...arrays import Floats
from ...inference.intervals.profile import RISE, Region
from ...inference.maximise import maximise
from ...inference.optimise.descent import Optimum, descend
from ...inference.options import Options
from ...inference.problem import Problem
from ...inference.procedure import Procedure, procedure_of
from ...likelihood.slots import Slots
from ...model import Network
from .likelihood import EXTERNAL, INTERNAL, VARIANCES, PairLikelihood

_NODE_COUNTS = (5, 8, 16, 28, 48)
_QUADRATURE_ERROR = 0.1  # In the log likelihood of all the trials.
_TOLERANCE = 2e-3


class Sources(NamedTuple):
    """What the joint likelihood says about one subject."""

    estimates: dict[str, float]  # The two etas with their limits, and the test.
    params: dict[str, float]  # The other parameters that were fitted.
    model: Network  # With those parameters, and no drift variability.
    converged: bool
    procedure: Procedure


def estimate(model: Network, trials: pd.DataFrame, options: Options) -> Sources:
    """Fit independent trials first: it is cheap, a good start, and the test's null model."""
    single, null, *_ = maximise(Problem(model, trials, options))
    independent, plain = single.objective(), single.design.slots
    values = _named(plain, null.unit)
    values |= dict.fromkeys(VARIANCES, values["eta"] ** 2 / 2)
    joint, best = _fit_jointly(single, trials, values)

    slots = joint.design.slots
    if best.loss > null.loss:  # The null is a special case, so the search stopped short.
        values |= {EXTERNAL: 0, INTERNAL: values["eta"] ** 2}
        best = descend(joint, _placed(slots, values), _TOLERANCE)
    values = _named(slots, best.unit)
    values["eta"] = math.sqrt(values[EXTERNAL] + values[INTERNAL])
    # The joint fit may have found a better optimum of the other parameters. The null gets it too.
    null_loss = min(null.loss, descend(independent, _placed(plain, values), _TOLERANCE).loss)
    gain = max(null_loss - best.loss, 0) if values[EXTERNAL] > 1e-9 else 0.0

    region = Region(joint, best.unit, lambda each: each)
    region.climb([slots.names.index(name) for name in VARIANCES])
    lows, highs = region.limits()
    estimates: dict[str, float] = {}
    for column, name in {"eta_external": EXTERNAL, "eta_internal": INTERNAL}.items():
        slot, value = slots.names.index(name), values[name]
        reaches_zero = value == 0 or (name == EXTERNAL and gain < RISE)
        low, high = 0 if reaches_zero else lows[slot], highs[slot]
        variances = {"": value, "_low": min(low, value), "_high": max(high, value)}
        estimates |= {column + end: round(math.sqrt(v), 4) for end, v in variances.items()}
    # At a boundary, twice the gain is 0 half the time, and otherwise χ² with one degree of freedom.
    estimates["p_external"] = float(scipy.special.ndtr(-math.sqrt(2 * gain))) if gain else 1.0

    params = {name: round(values[name], 4) for name in plain.names if name != "eta"}
    params["contaminants"] = float(joint(slots.to_values(best.unit)[None]).shares.sum())
    fitted = single.design.model_at(plain.to_values(_placed(plain, values))).set(eta=0)
    params["loglik"] = -best.loss
    return Sources(estimates, params, fitted, best.converged, procedure_of(single))


def _fit_jointly(
    single: Problem, trials: pd.DataFrame, start: dict[str, float]
) -> tuple[PairLikelihood, Optimum]:
    """With the fewest nodes that more nodes agree with."""
    joint = PairLikelihood(single, trials, _NODE_COUNTS[0])
    slots = joint.design.slots
    best = descend(joint, _placed(slots, start), _TOLERANCE)
    for nodes in _NODE_COUNTS[1:]:
        finer = PairLikelihood(single, trials, nodes)
        if abs(finer(slots.to_values(best.unit)[None]).loss[0] - best.loss) < _QUADRATURE_ERROR:
            break
        joint, best = finer, descend(finer, best.unit, _TOLERANCE)
    return joint, best


def _named(slots: Slots, unit: Floats) -> dict[str, float]:
    return dict(zip(slots.names, slots.to_values(unit).tolist(), strict=True))


def _placed(slots: Slots, values: dict[str, float]) -> Floats:
    return slots.to_unit(np.array([values[name] for name in slots.names]))
