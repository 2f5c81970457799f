"""Choosing the methods paragraph for a result."""

from collections.abc import Callable
from typing import Any

from ...analyses.comparison import Comparison
from ...analyses.doublepass.result import DoublePass
from ...analyses.groups.comparison import GroupComparison
from ...analyses.groups.predictive import Predictive
from ...analyses.mimicry import Mimicry
from ...analyses.power.result import Power
from ...analyses.recovery import Recovery
from ...analyses.sweep import Sweep
from ...errors import ModelError
from ...inference.hierarchical.result import GroupFit
from ...inference.result import Fit, Fits
from ...inference.training.train import Training
from ...results.prediction import Prediction
from ..report import Report
from . import designs, fits, groups, simulations
from .paragraph import Methods

WRITERS: dict[type, Callable[[Any], Methods]] = {
    Prediction: simulations.of_prediction,
    Fit: fits.of_fit,
    Fits: fits.of_fits,
    Comparison: fits.of_comparison,
    Mimicry: simulations.of_mimicry,
    Sweep: simulations.of_sweep,
    Training: simulations.of_training,
    Recovery: designs.of_recovery,
    Power: designs.of_power,
    DoublePass: designs.of_double_pass,
    GroupFit: groups.of_group,
    GroupComparison: groups.of_loo,
    Predictive: groups.of_predictive,
}


def methods(result: object) -> Methods:
    """A paragraph for a paper that says how a result was made, with references and versions.

    Args:
        result: What any analysis or `run` returned, or a fit that was saved and loaded.
    """
    if isinstance(result, Report) and result.methods:
        return result.methods
    for kind, writer in WRITERS.items():
        if isinstance(result, kind):
            return writer(result)
    raise ModelError(
        f"A {type(result).__name__} does not say how it was made. Give the whole result of an "
        "analysis, such as what ns.fit, ns.compare or ns.sweep returned."
    )
