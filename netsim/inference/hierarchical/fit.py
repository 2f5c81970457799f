"""Fitting a model to all subjects at once."""

from collections.abc import Mapping, Sequence
from typing import Unpack

from ...errors import ModelError
from ...notes import note
from ...results.checks import checked_count
from ...studies import Study
from ..options import FitOptions
from .diagnostics import has_converged
from .priors import Prior
from .remarks import remarks_on
from .result import GroupFit, fit_of, prior_of
from .sampler import sample
from .setup import Models, Sources, requested

_ESS, _MAX_ITERATIONS = 400, 20_000
_FEWEST_ITERATIONS = 60  # The first round of warm-up, and a few draws.


def hierarchical(
    model: Models,
    trials: Sources,
    *,
    between: str | Sequence[str] = (),
    priors: Mapping[str, Prior] | None = None,
    correlation_df: float = 4,
    prior_only: bool = False,
    ess: int = _ESS,
    max_iterations: int = _MAX_ITERATIONS,
    study: Study | None = None,
    **options: Unpack[FitOptions],
) -> GroupFit:
    """Sample the posterior of a model in which people are drawn from one population.

    Args:
        model: Any model with an exact likelihood. For several tasks, one model or one by task.
        trials: A table of trials, or anything that `ns.read_trials` reads. To fit several tasks
            or sittings jointly, a mapping from each one's name to its trials.
        between: Columns in which people differ. One with more than two numbers is a covariate, and
            any other a factor. Each has an effect on every parameter.
        priors: An `ns.Prior` for any parameter whose default will not do.
        correlation_df: The prior on correlations. At 2 they are uniform, and more draws them to 0.
        prior_only: Draw from the prior, without looking at the responses.
        ess: Sampling goes on until every group quantity has this many effective draws, and an
            R-hat of at most 1.01.
        max_iterations: Of each chain, with its warm-up. The result says if they were too few.
        study: Where the chains run, and are saved so that they resume.
        **options: What to estimate, such as `free`, `fix` and `vary`, and the `seed`. See
            `ns.FitOptions`.
    """
    ess = checked_count("ess", ess)
    max_iterations = checked_count("max_iterations", max_iterations, _FEWEST_ITERATIONS)
    if not isinstance(study, Study | None):
        raise ModelError(f"study must be an ns.Study, not {study!r}.")
    if prior_only and (ess, max_iterations) != (_ESS, _MAX_ITERATIONS):
        raise ModelError("With prior_only, no chain runs. Leave out ess= and max_iterations=.")
    setup = requested(model, trials, between, priors, correlation_df, options)
    if prior_only:
        return prior_of(setup, seed=setup.request.options.seed)
    found = sample(setup, ess, max_iterations, study or Study())
    remarks, converged = remarks_on(setup, found, ess), has_converged(found.diagnostics, ess)
    if not converged:
        note(remarks[0].text)
    return fit_of(setup, found, converged, remarks)
