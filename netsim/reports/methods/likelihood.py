"""Sentences about a likelihood: which trials it counted, and what it allowed for.

Each function takes the procedures of all the participants, who share their options.
"""

from collections.abc import Sequence

from ...inference.procedure import Procedure
from ...model import Network
from . import models
from . import references as refs
from .draft import Draft, counted, listing, span

_OUTCOMES = {
    "accuracy": "its accuracy",
    "response": "the response given",
    "role": "the response given (the target's, the distractor's or another)",
}


def likelihood(
    draft: Draft, model: Network, done: Sequence[Procedure], has_mixture: bool = True
) -> list[str]:
    """All that defines it. The quantile methods have no mixture with contaminants."""
    first = done[0]
    outcomes = listing(dict.fromkeys(_OUTCOMES[each.outcome] for each in done), "or")
    estimated = {name: by for each in done for name, by in each.estimated.items()}
    estimated |= {name: by for each in done for name, by in each.estimated.items() if by}
    limits = [f"{name} between {lo:g} and {hi:g}" for name, (lo, hi) in first.bounds.items()]
    return [
        f"Each trial contributed its response time (RT) and {outcomes}.",
        *models.parameters(model, estimated),
        f"Estimation kept {listing(limits)}." if limits else "",
        models.solved(draft, model, first.solved, first.simulations * (not first.particles)),
        *_trial_by_trial(model, first),
        _contaminants(draft, done) if has_mixture else "",
        *_trimming(done),
        *_unanswered(done),
    ]


def _trial_by_trial(model: Network, done: Procedure) -> list[str]:
    sentences = []
    if done.covariates:
        sentences.append(f"The model read {listing(done.covariates)} from each trial.")
    if model.has_memory:
        names = f" ({listing(model.memories)})" if model.memories else ""
        sentences.append(
            f"Trials were fitted in their order, with the model's memory{names} worked out from "
            "the trials before."
        )
    if done.particles:
        sentences.append(
            f"The likelihood came from a bootstrap particle filter, with at least "
            f"{done.particles:,} particles."
        )
    elif done.reads_course:
        sentences.append(
            "Where that memory depends on a trial's activations, they were replaced by their "
            "expectation given its response and RT."
        )
    return sentences


def _contaminants(draft: Draft, done: Sequence[Procedure]) -> str:
    share, times = done[0].contaminants, done[0].contaminant_range
    if share == 0:
        return "No trials were treated as contaminants."
    kinds = "fast guesses and slow lapses"
    if times:
        kinds = f"with RTs uniform from {times[0]:g} to {times[1]:g} s"
    if omitting := sum(each.has_omissions for each in done):
        kinds += ", and omissions" + _for_some(omitting, done)
    amount = "estimated" if share is None else f"fixed at {share * 100:g}%"
    return (
        f"The likelihood was a mixture{draft.cite(refs.QUANTILE_FITS)} of the model and "
        f"contaminant trials ({kinds}), whose share was {amount}."
    )


def _trimming(done: Sequence[Procedure]) -> list[str]:
    given, sentences = [], []
    for side, kind in (("below", "fastest"), ("above", "slowest")):
        found = [each for each in done if side in each.found_cuts]
        if ends := _ends([each for each in done if side not in each.found_cuts], side):
            given.append(f"{side} {span(ends)} s")
        if found:
            whose, at = _for_some(len(found), done), span(_ends(found, side))
            sentences.append(
                f"The {kind} RTs appeared to have been removed beforehand{whose}, so the predicted "
                f"distributions were truncated at {at} s."
            )
    if given:
        sentences.insert(
            0,
            f"Trials with RTs {listing(given, 'or')} were excluded, and the predicted "
            "distributions were truncated to match.",
        )
    # What was removed from a file before it was read cannot be known, so no more is claimed.
    return sentences or ["The fit applied no cut-off to the RTs."]


def _ends(done: Sequence[Procedure], side: str) -> list[float]:
    return [end for each in done for end in getattr(each, f"trimmed_{side}") or ()]


def _unanswered(done: Sequence[Procedure]) -> list[str]:
    count = sum(each.unanswered for each in done)
    deadlines = [end for each in done for end in each.deadlines or ()]
    sentences = []
    if any(each.is_go_nogo for each in done):
        sentences.append(
            "A decision to withhold the response produced no RT, as in a go/no-go task."
        )
    if count and deadlines:
        sentences.append(
            f"The {counted(count, 'trial')} with no response entered the likelihood as censored "
            f"at a deadline of {span(deadlines)} s."
        )
    return sentences


def _for_some(count: int, done: Sequence[Procedure]) -> str:
    return f" for {count} of the {len(done)} participants" * (count < len(done))
