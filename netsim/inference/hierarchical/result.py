"""The result of a hierarchical fit."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import DataError, ModelError, unknown
from ...model import Network
from ...results.checks import checked_count, checked_seed
from ..display import Block, Displayed
from ..procedure import Procedure
from ..remarks import Remark
from . import people as each_person
from .accuracy import refine
from .diagnostics import CHAINS, Sample, sample_of, table_of
from .population import Draws
from .prior_draws import prior_draws
from .priors import SlotPrior, priors_table
from .replicates import replicate
from .scales import to_values
from .setup import Request, Setup, Sources, with_trials

_PRIOR_DRAWS = 4000


@dataclass(frozen=True, repr=False, eq=False)
class GroupFit(Displayed):
    """The posterior of a group and of its people. Figures are in the parameters' own units.

    Attributes:
        subjects: Their labels, in the order of any array over people.
        converged: Whether every group quantity has enough effective draws, and an R-hat of at
            most 1.01.
        remarks: What to know when reading the table.
        is_prior: Whether these are draws from the prior.
        data_digest: Equal for fits of the same trials in the same order.
        procedures: How each task's likelihood was made, for `ns.methods`.
        reference: The levels and values of `between` at which the centres lie, in words.
        strides: For each covariate, a round amount near its SD, over which figures show its effect.
    """

    request: Request
    sample: Sample
    slot_priors: dict[str, SlotPrior]
    subjects: list[str]
    typical: dict[str, Network]
    trial_count: int
    data_digest: str
    design_digest: str
    converged: bool
    remarks: list[Remark]
    procedures: dict[str, Procedure]
    reference: str
    strides: dict[str, float]
    is_prior: bool = False
    _setup: Setup | None = None  # It holds the trials, which a file does not.
    _people: pd.DataFrame | None = None

    @property
    def name(self) -> str:
        """Of the model, or models."""
        return " and ".join(dict.fromkeys(model.name for model in self.typical.values()))

    @property
    def names(self) -> list[str]:
        """The parameters that each person has, in the order of any array over them."""
        return list(self.slot_priors)

    @property
    def posterior(self) -> Draws:
        """The sampler's own arrays, on the scales where people are normal."""
        return self.sample.draws

    @property
    def has_trials(self) -> bool:
        """False for a saved fit, until `with_trials` gives them back."""
        return self._setup is not None

    @property
    def setup(self) -> Setup:
        """The likelihood and the prior."""
        if self._setup is None:
            raise DataError("A saved fit holds no trials. First call .with_trials(trials).")
        return self._setup

    @property
    def trials(self) -> pd.DataFrame:
        """The trials that were fitted, person by person. Several tasks have a column `task`."""
        return each_person.fitted_trials(self.setup)

    def table(self) -> pd.DataFrame:
        """Each parameter's `centre`, `spread` and effects, with 95% intervals and diagnostics."""
        figures = self.sample.figures
        return table_of(figures, ["parameter", "term"], self.sample.diagnostics[:, : len(figures)])

    def correlations(self) -> pd.DataFrame:
        """Between people, for each pair of parameters, on their scales and net of any effects."""
        diagnostics = self.sample.diagnostics[:, len(self.sample.figures) :]
        return table_of(self.sample.correlations, ["first", "second"], diagnostics)

    def draws(self, correlations: bool = False) -> pd.DataFrame:
        """A row for each draw of each row of `table`, or of `correlations`."""
        figures = self.sample.correlations if correlations else self.sample.figures
        values = np.reshape(list(figures.values()), (-1, *self.posterior.people.shape[:2]))
        row, chain, draw = np.indices(values.shape).reshape(3, -1)
        names = ["first", "second"] if correlations else ["parameter", "term"]
        keys = pd.DataFrame(list(figures), columns=names).iloc[row].reset_index(drop=True)
        return pd.DataFrame({"chain": chain, "draw": draw, **keys, "value": values.ravel()})

    def people(self) -> pd.DataFrame:
        """Each person's parameters, with 95% intervals."""
        if self._people is not None:
            return self._people.copy()
        return each_person.people_table(self.setup, self.posterior)

    def values(self) -> Floats:
        """Draws of each person's parameters, as [chain, draw, person, parameter]."""
        scales = [prior.scale for prior in self.slot_priors.values()]
        return to_values(scales, self.posterior.people.astype(float))

    def priors(self) -> pd.DataFrame:
        """Each parameter's scale and prior. The centre lies from `low` to `high` at 95%."""
        request = self.request
        tasks = list(request.tasks) if request.options.contaminants is None else []
        return priors_table(self.slot_priors, request.priors, tasks, bool(request.between))

    def prior(self, draws: int = _PRIOR_DRAWS, seed: int = 0) -> GroupFit:
        """The same people and design, with draws from the prior in place of the posterior."""
        return prior_of(self.setup, checked_count("draws", draws, 4 * CHAINS), checked_seed(seed))

    def model_of(
        self, subject: object = None, draw: int | None = None, task: str | None = None
    ) -> Network:
        """The model with one person's values, or by default the typical person's.

        Args:
            subject: A subject's label.
            draw: A draw's number, counted through the chains. By default the posterior's median.
            task: Its name, if several were fitted.
        """
        labels = list(self.typical)
        if task is None and len(labels) > 1:
            raise ModelError(f"Say which task's model: task={labels[0]!r}, or another of {labels}.")
        if task is not None and task not in labels:
            raise unknown("task", task, filter(None, labels))
        if subject is None and draw is None:
            return self.typical[task or labels[0]].copy()
        if subject is not None and str(subject) not in self.subjects:
            raise unknown("subject", subject, self.subjects)
        person = None if subject is None else self.subjects.index(str(subject))
        draws = self.posterior if draw is None else self._only(draw)
        return each_person.model_of(self.setup, draws, person, labels.index(task or labels[0]))

    def simulate(self, draw: int, seed: int | None = None) -> pd.DataFrame:
        """The `trials` with new responses and RTs from one draw, with contaminants and limits."""
        return replicate(self.setup, self._only(draw), np.random.default_rng(checked_seed(seed)))

    def log_likelihood(self, draws: int = 1000) -> Floats:
        """Of each of `trials` as [chain, draw, trial], at about so many evenly spaced draws."""
        return each_person.log_likelihood(self.setup, self.posterior, self._spaced(draws))

    def to_arviz(self, log_likelihood: bool = False) -> Any:
        """The draws as the `DataTree` that ArviZ reads. It needs the extra `arviz`.

        Args:
            log_likelihood: Add each trial's, for `arviz.loo`. The draws are then thinned to 1,000.
        """
        from .export import to_arviz

        return to_arviz(self, self._spaced(1000) if log_likelihood else None)

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Write the models, priors and draws, but no trials, as JSON that `ns.load_fit` reads."""
        from .saving import save

        save(self, path, overwrite)

    def with_trials(self, trials: Sources) -> GroupFit:
        """A saved fit with its trials again, as what works on single people or trials needs."""
        setup = with_trials(self.request, trials)
        digests = each_person.data_digest(setup), each_person.design_digest(setup)
        if digests != (self.data_digest, self.design_digest):
            raise DataError("These are not the trials that were fitted, or not in the same order.")
        if not self.is_prior:
            refine(setup, self.posterior)
        return dataclasses.replace(self, _setup=setup)

    def _only(self, draw: int) -> Draws:
        chains, length = self.posterior.people.shape[:2]
        if checked_count("draw", draw, least=0) >= chains * length:
            raise ModelError(f"There are {chains * length} draws, so draw cannot be {draw}.")
        chain, own = divmod(int(draw), length)
        return Draws(*(each[chain : chain + 1, own : own + 1] for each in self.posterior))

    def _spaced(self, draws: int) -> np.ndarray:
        chains, length = self.posterior.people.shape[:2]
        count = min(-(-checked_count("draws", draws) // chains), length)
        return np.linspace(0, length - 1, count).astype(np.intp)

    def headline(self) -> list[str]:
        """What was fitted, and how far the sampling got."""
        rhat, ess = self.sample.diagnostics
        what = f"{self.trial_count:,} trials of {len(self.subjects):,} subjects"
        if self.is_prior:
            return [f"The prior of {self.name}, for {what}"]
        verdict = "Converged" if self.converged else "NOT CONVERGED"
        return [
            f"{self.name} fitted hierarchically to {what}",
            f"{verdict}: R-hat at most {rhat.max():.3f}, "
            f"and at least {ess.min():,.0f} effective draws, from {CHAINS} chains of "
            f"{self.sample.iterations:,} iterations",
        ]

    def footnotes(self) -> list[str]:
        """What to know when reading the table."""
        where = f" with {self.reference}" * bool(self.reference)
        key = (
            f"The centre is the typical person{where}, and the spread is the SD between people. "
            "Intervals hold 95%."
        )
        return [key, *(remark.text for remark in self.remarks)]

    def _blocks(self) -> list[Block]:
        table = self.table().round({"rhat": 3, "ess": 0})
        return [*self.headline(), table, *self.footnotes()]


def fit_of(setup: Setup, found: Sample, converged: bool, remarks: list[Remark]) -> GroupFit:
    population = setup.population
    typical = {
        task.label: each_person.model_of(setup, found.draws, None, number)
        for number, task in enumerate(setup.tasks)
    }
    return GroupFit(
        setup.request, found, dict(zip(population.names, population.priors, strict=True)),
        setup.subjects, typical, len(setup.cohort.sitting_of), each_person.data_digest(setup),
        each_person.design_digest(setup), converged, remarks,
        {task.label: task.procedure() for task in setup.tasks}, population.between.described,
        population.between.strides, _setup=setup,
    )  # fmt: skip


def prior_of(setup: Setup, draws: int = _PRIOR_DRAWS, seed: int = 0) -> GroupFit:
    found = sample_of(setup, prior_draws(setup, draws, np.random.default_rng(seed)), 0)
    return dataclasses.replace(fit_of(setup, found, True, []), is_prior=True)
