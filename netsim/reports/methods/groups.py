"""The methods of hierarchical fits, and of what is built on them."""

from collections.abc import Mapping

from ...analyses.groups.comparison import GroupComparison
from ...analyses.groups.predictive import Predictive
from ...inference.hierarchical.diagnostics import CHAINS
from ...inference.hierarchical.result import GroupFit
from ...model import Network
from . import models
from . import references as refs
from .draft import Draft, counted, listing
from .likelihood import likelihood
from .paragraph import Methods


def of_group(result: GroupFit, has_bayes_factors: bool = False, studies: int = 0) -> Methods:
    """A report adds Bayes factors, and a predictive check with so many `studies`."""
    draft = _fitted({result.name: result})
    if has_bayes_factors:
        draft.add(
            "Each effect was tested, with all others left free, by a Bayes factor from the "
            f"Savage-Dickey density ratio{draft.cite(refs.SAVAGE_DICKEY)}."
        )
    return _finished(draft, {result.name: result}, studies)


def of_loo(result: GroupComparison, studies: int = 0) -> Methods:
    draft = _fitted(result.fits)
    draft.add(
        "The models were compared by leave-one-trial-out cross-validation, with Pareto-smoothed "
        f"importance sampling{draft.cite(refs.LOO)}. Standard errors of their differences were "
        "taken both over trials and over participants."
    )
    return _finished(draft, result.fits, studies)


def of_predictive(result: Predictive) -> Methods:
    return _finished(_fitted(result.fits), result.fits, result.draws)


def _fitted(fits: Mapping[str, GroupFit]) -> Draft:
    draft, first, networks = Draft(), next(iter(fits.values())), dict[str, Network]()
    likelihoods = {}
    for label, fit in fits.items():
        for task, (model, _) in fit.request.tasks.items():
            key = (
                " ".join(filter(None, [label * (len(fits) > 1), task and f"task {task}"])) or label
            )
            networks[key], likelihoods[key] = (
                model,
                likelihood(draft, model, [fit.procedures[task]]),
            )
    what = models.introduced(draft, networks) + " jointly" * (len(first.typical) > 1)
    data = f"{first.trial_count:,} trials of {counted(len(first.subjects), 'participant')}"
    if first.is_prior:
        draft.add(f"We drew from the prior of a hierarchical version of {what}, for {data}.")
    else:
        draft.add(f"We fitted {what} to {data} by Bayesian hierarchical estimation.")
    models.add_notes(draft, networks)
    draft.add_for_each(likelihoods)
    draft.add_for_each({label: _population(draft, fit) for label, fit in fits.items()})
    draft.add_for_each({label: _sampling(draft, fit) for label, fit in fits.items()})
    return draft


def _finished(draft: Draft, fits: Mapping[str, GroupFit], studies: int) -> Methods:
    if studies:
        source = "prior" if next(iter(fits.values())).is_prior else "posterior"
        draft.add(
            f"As a predictive check, accuracy and RT quantiles were set against those of "
            f"{studies:,} studies of the same people and trials, simulated from the {source}."
        )
    return draft.finished(p.versions for fit in fits.values() for p in fit.procedures.values())


def _population(draft: Draft, fit: GroupFit) -> list[str]:
    request, by_scale = fit.request, dict[str, list[str]]()
    for name, prior in fit.slot_priors.items():
        by_scale.setdefault(prior.scale.name, []).append(name)
    scales = listing(f"a {scale} scale ({', '.join(names)})" for scale, names in by_scale.items())
    priors = "netsim's defaults"
    if request.priors:
        priors += f", except for those that we set for {listing(request.priors)}"
    return [
        f"Participants' parameters followed a multivariate normal distribution, on {scales}.",
        f"The mean of every parameter depended on {listing(request.between)}."
        if request.between
        else "",
        f"Group means{' and effects' * bool(request.between)} had normal priors, and the "
        f"covariance had a prior with half-t SDs{draft.cite(refs.COVARIANCE_PRIOR)} and "
        f"{request.correlation_df:g} degrees of freedom.",
        f"The priors' locations and widths were {priors}.",
    ]


def _sampling(draft: Draft, fit: GroupFit) -> list[str]:
    kept, seed = fit.posterior.people.shape[1] * CHAINS, fit.request.options.seed
    if fit.is_prior:
        return [f"There were {kept:,} independent draws."]
    rhat, ess = fit.sample.diagnostics
    return [
        f"The posterior was sampled by Metropolis and Gibbs steps in {CHAINS} chains of "
        f"{fit.sample.iterations:,} iterations, warm-up included (seed {seed}), and {kept:,} draws "
        "were kept.",
        f"Over all group-level quantities, the rank-normalised R-hat{draft.cite(refs.RHAT)} was at "
        f"most {rhat.max():.3f}, and the bulk effective sample size at least {ess.min():,.0f}.",
        "The chains had not converged." * (not fit.converged),
        "We report posterior means and central 95% credible intervals.",
    ]
