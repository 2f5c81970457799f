"""What a reader of a hierarchical fit should know, in plain words."""

from collections.abc import Iterator

import numpy as np

from ..remarks import Remark, on_cuts
from .diagnostics import MOST_RHAT, Sample, has_converged
from .setup import Setup

UNCONVERGED = "unconverged"

_LITTLE_LEARNT = (
    0.7  # The posterior's SD as a share of the prior's: half of what is known is prior.
)
_FAR_FROM_PRIOR = 3.0  # In the prior's SDs.
_MANY_CONTAMINANTS = 0.1


def remarks_on(setup: Setup, found: Sample, ess: int) -> list[Remark]:
    """If the chains have not converged, the first says so."""
    texts = [*_on_convergence(found, ess), *_on_priors(setup, found), *_on_trials(setup, found)]
    return [Remark(kind, text, text) for kind, text in texts]


def _on_convergence(found: Sample, ess: int) -> Iterator[tuple[str, str]]:
    if has_converged(found.diagnostics, ess):
        return
    names = [f"the {term} of {name}" for name, term in found.figures]
    names += [f"the correlation of {one} and {other}" for one, other in found.correlations]
    (rhat, effective), faults = found.diagnostics, []
    if not rhat.max() <= MOST_RHAT:
        faults += [f"R-hat is {rhat.max():.3f} for {names[rhat.argmax()]}, above {MOST_RHAT}"]
    if not effective.min() >= ess:
        worst = names[effective.argmin()]
        faults += [f"{worst} has {effective.min():.0f} effective draws of the {ess} needed"]
    yield UNCONVERGED, (
        f"The chains have not converged in {found.iterations:,} iterations, so do not report these "
        f"figures: {', and '.join(faults)}. Raise max_iterations, or fix that parameter or narrow "
        "its prior."
    )  # fmt: skip


def _on_priors(setup: Setup, found: Sample) -> Iterator[tuple[str, str]]:
    population, centres = setup.population, found.draws.coefficients[:, :, 0]
    names, sds = np.array(population.names), np.array([prior.sd for prior in population.priors])
    if vague := ", ".join(names[centres.std(axis=(0, 1)) > _LITTLE_LEARNT * sds]):
        yield "vague", f"The centre of {vague} owes as much to the prior as to the data."
    gaps = abs(centres.mean(axis=(0, 1)) - population.mean[0])
    if far := ", ".join(names[gaps > _FAR_FROM_PRIOR * sds]):
        yield "far from the prior", (
            f"The centre of {far} is far from where the prior expected it, which may have held it "
            "back. Set another with priors=."
        )  # fmt: skip


def _on_trials(setup: Setup, found: Sample) -> Iterator[tuple[str, str]]:
    shares = found.draws.shares.mean(axis=(0, 1)).sum(axis=-1)
    people = np.unique(setup.cohort.person_of[shares > _MANY_CONTAMINANTS])
    if len(people) and found.draws.contamination.size:
        yield "contaminants", (
            f"Over {_MANY_CONTAMINANTS:.0%} of the trials are put down to contaminants for "
            f"{len(people)} of the subjects, such as {setup.subjects[people[0]]}. See .people()."
        )  # fmt: skip
    for task in (task for task in setup.tasks if task.cuts):
        for remark in on_cuts(task.problem.cut(task.cuts)):
            yield "cut", f"{task.label}: " * bool(task.label) + remark.text
