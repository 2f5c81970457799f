"""Handing draws to ArviZ."""

from typing import Any

import numpy as np

from ...arrays import Integers
from ...errors import NetsimError
from .people import log_likelihood
from .quantities import CENTRE, SPREAD
from .result import GroupFit


def to_arviz(fit: GroupFit, which: Integers | None) -> Any:
    """All the draws, or some of each chain's with their log likelihoods."""
    try:
        import arviz_base
    except ImportError as error:
        raise NetsimError(
            'This needs ArviZ. Install it with: pip install "cognetsim[arviz]"'
        ) from error

    labelled: dict[str, dict[str, Any]] = {}
    for (name, term), draws in fit.sample.figures.items():
        kind, label = (term, name) if term in (CENTRE, SPREAD) else ("effect", f"{name}: {term}")
        labelled.setdefault(kind, {})[label] = draws
    for (first, second), draws in fit.sample.correlations.items():
        labelled.setdefault("correlation", {})[f"{first}, {second}"] = draws
    axes = {CENTRE: "parameter", SPREAD: "parameter", "effect": "term", "correlation": "pair"}
    arrays = {kind: np.stack(list(own.values()), axis=-1) for kind, own in labelled.items()}
    arrays["person"] = fit.values()
    groups = {"prior" if fit.is_prior else "posterior": arrays}
    if which is not None:
        arrays |= {kind: array[:, which] for kind, array in arrays.items()}
        groups["log_likelihood"] = {"response": log_likelihood(fit.setup, fit.posterior, which)}
    return arviz_base.from_dict(
        groups,
        coords={axes[kind]: list(own) for kind, own in labelled.items()}
        | {"subject": fit.subjects, "own_parameter": fit.names},
        dims={kind: [axes[kind]] for kind in labelled}
        | {"person": ["subject", "own_parameter"], "response": ["trial"]},
    )
