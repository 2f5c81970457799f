"""The methods of fits to each participant, and of their comparison."""

from collections.abc import Mapping, Sequence

from ...analyses.comparison import Comparison
from ...analyses.selection import BIAS
from ...errors import DataError
from ...inference.procedure import Procedure
from ...inference.result import Fit, Fits
from . import models
from . import references as refs
from .draft import Draft, counted, listing, span
from .likelihood import likelihood
from .paragraph import Methods

_STATISTICS = {"chi2": "χ²", "g2": "G²"}
_UNRECORDED = "The fit was saved by netsim 0.1.0, which did not record its other options."


def of_fit(result: Fit) -> Methods:
    return of_fits(Fits({"all": result}))


def of_fits(result: Fits) -> Methods:
    fits, draft = _fitted(result), Draft()
    draft.add(f"We fitted {models.named(draft, fits[0].model)} {_to_trials(draft, fits)}.")
    models.add_notes(draft, {"": fits[0].model})
    draft.add(*fitting(draft, fits), *intervals(draft, fits), _misfit(fits), *_failures(result))
    return draft.finished(_versions(fits))


def of_comparison(result: Comparison) -> Methods:
    by_label = {label: list(fits.values()) for label, fits in result.fits.items() if fits}
    first, draft = _fitted(max(result.fits.values(), key=len)), Draft()
    networks = {label: fits[0].model for label, fits in by_label.items()}
    draft.add(f"We fitted {models.introduced(draft, networks)} {_to_trials(draft, first)}.")
    models.add_notes(draft, networks)
    draft.add_for_each({label: fitting(draft, fits) for label, fits in by_label.items()})
    draft.add_for_each({label: _failures(fits) for label, fits in result.fits.items()})
    aic, bic = draft.cite(refs.AIC, short="AIC"), draft.cite(refs.BIC, short="BIC")
    draft.add(f"Fits were scored by Akaike's{aic} and the Bayesian information criterion{bic}.")
    validated = result.table().dropna(subset="cv_loglik")["model"].unique()
    held_out = f"Prediction of held-out trials was scored by {result.folds}-fold cross-validation."
    draft.add_for_each({label: [held_out * (label in validated)] for label in by_label})
    if result.headline():
        draft.add(
            "Across participants, the models were compared by random-effects Bayesian model "
            f"selection{draft.cite(refs.RANDOM_EFFECTS)}, with -BIC/2 as the log evidence and a "
            "uniform prior on their frequencies. As BIC only approximates the evidence, the "
            "posterior was averaged over a normal bias between any two models' log evidences, "
            f"shared by all participants (SD {BIAS:g}), and the omnibus risk was the largest under "
            "those biases. We report protected exceedance "
            f"probabilities{draft.cite(refs.PROTECTED_EXCEEDANCE)}."
        )
    draft.add(_misfit(first))
    return draft.finished(_versions([fit for fits in by_label.values() for fit in fits]))


def _fitted(result: Fits) -> list[Fit]:
    if not result:
        raise DataError(f"No subject could be fitted: {next(iter(result.failures.values()))}")
    return list(result.values())


def _procedures(fits: Sequence[Fit]) -> list[Procedure]:
    return [fit.procedure for fit in fits if fit.procedure]


def _versions(fits: Sequence[Fit]) -> list[Mapping[str, str]]:
    return [each.versions for each in _procedures(fits)]


def _to_trials(draft: Draft, fits: Sequence[Fit]) -> str:
    """Such as "to each of 20 participants (336 trials each) by maximum likelihood"."""
    first, trials = fits[0], span([fit.trials for fit in fits], ",")
    if first.procedure and first.procedure.people:
        data = (
            f"to the averaged quantiles of {first.procedure.people} participants ({trials} trials)"
        )
    elif len(fits) > 1:
        data = f"separately to each of {len(fits):,} participants ({trials} trials each)"
    else:
        data = f"to {trials} trials"
    if first.method == "ml":
        return f"{data} by maximum likelihood"
    return (
        f"{data} by minimising {_STATISTICS[first.method]} over the bins between the .1, .3, .5, "
        f".7 and .9 RT quantiles of each outcome in each condition{draft.cite(refs.QUANTILE_FITS)}"
        ", with fewer bins where responses were few"
    )


def fitting(draft: Draft, fits: Sequence[Fit]) -> list[str]:
    """One model's likelihood, and the search for its optimum."""
    if not (done := _procedures(fits)):
        return [
            f"The estimates were those of {listing(fits[0].estimates or ['none'])}.",
            _UNRECORDED,
        ]
    sentences = likelihood(draft, fits[0].model, done, fits[0].method == "ml")
    if not done[0].estimated:
        return sentences
    starts = [each.starts for each in done]
    search = f"The optimum was sought from {span(starts)} starting point{'s' * (max(starts) > 1)}"
    search += f" (seed {done[0].seed})"
    is_binnable = fits[0].method == "ml" and not (done[0].covariates or fits[0].model.has_memory)
    if done[0].intervals == "emulator" and is_binnable:
        search += ", and refined on a smooth approximation to the likelihood of narrow bins of RTs"
    elif done[0].solved == "simulated":
        search += (
            f", and refined by stochastic approximation{draft.cite(refs.STOCHASTIC_APPROXIMATION)}"
        )
    return [*sentences, search + "."]


def intervals(draft: Draft, fits: Sequence[Fit]) -> list[str]:
    """Where the confidence intervals come from."""
    if not (done := _procedures(fits)) or not done[0].estimated:
        return []
    first, start = done[0], "Confidence intervals (95%)"
    if first.resamplings:
        what = "participants" if first.people else "the trials within each condition"
        count = span([each.resamplings for each in done], ",")
        return [f"{start} are percentiles of {count} bootstrap resamplings of {what}."]
    if first.intervals == "curvature":
        source = "the curvature of the simulated likelihood"
    elif first.intervals == "emulator":
        source = "the profile of a smooth approximation to the simulated likelihood"
    else:
        profile = "likelihood" if fits[0].method == "ml" else f"of {_STATISTICS[fits[0].method]}"
        source = f"the profile {profile}{draft.cite(refs.PROFILE)}"
        if first.has_spreads:
            cited = draft.cite(refs.SMALL_VARIANCES, refs.LIMITS_NEAR_ZERO)
            source += f", with corrections for estimates of variability that lie near zero{cited}"
    widened = ", and were widened to span those of a jackknife over participants"
    return [f"{start} came from {source}{widened * bool(first.people)}."]


def _misfit(fits: Sequence[Fit]) -> str:
    if not fits[0].misfit:
        return ""
    if fits[0].procedure and fits[0].procedure.people:
        return "Absolute fit was tested by F, with errors from a jackknife over participants."
    return "Absolute fit was tested by G² on the counts between RT quantiles."


def _failures(result: Fits) -> list[str]:
    unconverged, failed = sum(not fit.converged for fit in result.values()), len(result.failures)
    whom = f" for {counted(unconverged, 'participant')}" * (len(result.outcomes) > 1)
    return [
        f"The search did not converge{whom}." * bool(unconverged),
        f"Fitting failed for {failed} of the {len(result.outcomes)} participants." * bool(failed),
    ]
