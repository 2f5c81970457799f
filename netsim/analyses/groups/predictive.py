"""Predictive checks: the group's summaries beside those of studies simulated from its draws."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...data import column_named
from ...errors import ModelError
from ...inference.display import Block, Displayed
from ...inference.hierarchical.result import GroupFit
from ...inference.options import several
from ...likelihood.observations import cell_name, sort_into_cells
from ...results import QUANTILES
from ...results.checks import checked_count, checked_seed
from ...studies import Failure, Study
from ..models import listed, numbered
from .bayes_factors import checked_group

KEYS = ["measure", "condition", "quantile"]
CONGRUENCY = "congruent", "incongruent"
USUAL_DRAWS = 100

_MOST_LEVELS = 6  # A column with more is a covariate, or would crowd the figure.
_DRAWS_IN_A_TASK = 25
_FEWEST_DRAWS = 40  # So that one lies beyond each end of a 95% interval.
_BINS = 5


class Predictive(Displayed):
    """The data beside what each model expects of a study like this one.

    Attributes:
        is_prior: Whether the studies were simulated from priors.
        fits: The hierarchical fits, by label.
        draws: How many studies were simulated from each.
    """

    def __init__(self, table: pd.DataFrame, fits: dict[str, GroupFit], draws: int) -> None:
        self._table, self.fits, self.draws = table, fits, draws
        self.is_prior = next(iter(fits.values())).is_prior

    def table(self) -> pd.DataFrame:
        """A row for each `model`, `measure`, `condition` and `quantile`.

        `observed` is the mean over people, with its `se`. That mean is `predicted` to lie from
        `low` to `high` in 95% of simulated studies, and `p` is the share in which it is higher.
        """
        return self._table.copy()

    def misses(self) -> pd.DataFrame:
        """The rows in which the data lie outside the predicted interval."""
        table = self._table
        return table[(table["observed"] < table["low"]) | (table["observed"] > table["high"])]

    def headline(self) -> list[str]:
        """How many summaries each model misses."""
        missed, source = self.misses()["model"], "prior" if self.is_prior else "posterior"
        return [
            f"{label}: the data are outside the {source}'s 95% interval in "
            f"{(missed == label).sum()} of {len(own)} summaries."
            for label, own in self._table.groupby("model", sort=False)
        ]

    def _blocks(self) -> list[Block]:
        key = "p is the share of simulated studies in which the summary is higher than observed."
        return [*self.headline(), *[self.misses().round(3), key] * bool(len(self.misses()))]


def predictive(
    fits: GroupFit | Iterable[GroupFit] | Mapping[str, GroupFit],
    *,
    by: str | Sequence[str] | None = None,
    draws: int = USUAL_DRAWS,
    seed: int = 0,
    study: Study | None = None,
) -> Predictive:
    """Simulate the same people and trials again from a hierarchical fit, and summarise them.

    The measures are `accuracy`, `no_response`, the quantiles of correct `rt`, the median
    `error_rt`, `conditional_accuracy` in fifths of RT, and the congruency effect, `delta`.

    Args:
        fits: One fit, or several by label, such as a comparison's `fits`. For a prior predictive
            check, give `fit.prior()` or a fit with `prior_only=True`.
        by: Columns that split the conditions. By default, the factors in `between` and `vary`.
        draws: How many studies to simulate.
        seed: The same seed gives the same studies.
        study: Where they run.
    """
    given = [(label, checked_group(fit)) for label, fit in listed(fits)]
    groups = numbered((label or fit.name, fit) for label, fit in given)
    if len({fit.is_prior for fit in groups.values()}) > 1:
        raise ModelError("Check priors and posteriors in separate calls.")
    draws, seed = checked_count("draws", draws, _FEWEST_DRAWS), checked_seed(seed)
    factors = [name for fit in groups.values() for name in _factors(fit)]
    tables = {}
    for label, fit in groups.items():
        trials = fit.trials
        if by is None:
            columns = [name for name in factors if name in trials and trials[name].notna().all()]
        else:
            columns = [column_named(trials, name) for name in several(by)]
        columns = list(dict.fromkeys(["condition", *columns, *["task"] * (len(fit.typical) > 1)]))
        tables[label] = _checked(fit, Summaries(trials, columns), draws, seed, study or Study())
    table = pd.concat(tables, names=["model"]).reset_index()
    return Predictive(table, groups, draws)


def _factors(fit: GroupFit) -> list[str]:
    trials, varied = (
        fit.trials,
        [c for t in fit.setup.tasks for own in t.free.values() for c in own],
    )
    columns = [column_named(trials, name) for name in (*fit.request.between, *varied)]
    is_factor = {name: trials[name].dtype.kind not in "iuf" or name in varied for name in columns}
    return [c for c in columns if trials[c].nunique() <= (_MOST_LEVELS if is_factor[c] else 2)]


class Summaries:
    """Each person's measures, for any responses to the same trials."""

    def __init__(self, trials: pd.DataFrame, columns: list[str]) -> None:
        self.cells, levels = sort_into_cells(trials, columns)
        self.names = [cell_name(each) for each in levels]
        self.people = pd.factorize(trials["subject"])[0]
        self.pairs = {
            cell_name({k: v for k, v in own.items() if k != "condition"}): (
                levels.index(easy),
                cell,
            )
            for cell, own in enumerate(levels)
            if own["condition"] == CONGRUENCY[1]
            if (easy := own | {"condition": CONGRUENCY[0]}) in levels
        }

    def __call__(self, trials: pd.DataFrame) -> pd.DataFrame:
        """A row for each of `KEYS`, and a column for each person."""
        shape = len(self.names), self.people.max() + 1
        rt, correct = trials["rt"].reset_index(drop=True), trials["correct"].to_numpy(bool)
        keys = np.ravel_multi_index((self.cells, self.people), shape)

        def grid(values: pd.Series) -> np.ndarray:
            return np.reshape(values.reindex(range(np.prod(shape))).to_numpy(float), shape)

        scored = pd.Series(correct, dtype=float).where(correct | rt.notna())
        quantiles = rt.where(correct).groupby(keys).quantile(list(QUANTILES)).unstack()
        bins = (
            ((rt.groupby(keys).rank("first") - 0.5) / rt.groupby(keys).transform("count"))
            * _BINS
            // 1
        )
        measures = {
            ("accuracy", np.nan): grid(scored.groupby(keys).mean()),
            ("no_response", np.nan): grid(rt.isna().groupby(keys).mean()),
            ("error_rt", 0.5): grid(rt.where(~correct).groupby(keys).median()),
            **{("rt", share): grid(quantiles[share]) for share in QUANTILES},
        }
        for k in range(_BINS):
            own = scored.where(bins == k).groupby(keys).mean()
            measures["conditional_accuracy", (k + 0.5) / _BINS] = grid(own)
        rows = {
            (measure, name, share): values[cell]
            for cell, name in enumerate(self.names)
            for (measure, share), values in measures.items()
        }
        for name, (easy, hard) in self.pairs.items():
            for share in QUANTILES:
                rows["delta", name, share] = (
                    measures["rt", share][hard] - measures["rt", share][easy]
                )
        return pd.DataFrame(
            np.array(list(rows.values())), pd.MultiIndex.from_tuples(rows, names=KEYS)
        )


def _checked(
    fit: GroupFit, summaries: Summaries, draws: int, seed: int, study: Study
) -> pd.DataFrame:
    available = int(np.prod(fit.posterior.people.shape[:2]))
    seeds = np.random.default_rng(seed).integers(2**62, size=draws)
    chosen = np.column_stack([np.arange(draws) * available // draws, seeds]).tolist()
    tasks = [
        (fit, summaries, chosen[k : k + _DRAWS_IN_A_TASK])
        for k in range(0, draws, _DRAWS_IN_A_TASK)
    ]
    means = []
    for outcome in study.map(_simulated_means, tasks, f"simulating {fit.name}"):
        if isinstance(outcome, Failure):
            raise outcome.error
        means += outcome
    people = summaries(fit.trials)
    observed, simulated = people.mean(axis=1), pd.DataFrame(np.transpose(means), people.index)
    low, median, high = simulated.quantile([0.025, 0.5, 0.975], axis=1).to_numpy()
    higher = (
        np.sign(simulated.sub(observed.to_numpy(), axis=0).round(12)) + 1
    ) / 2  # A tie counts half.
    table = pd.DataFrame({"observed": observed, "se": people.sem(axis=1)})
    table = table.assign(predicted=median, low=low, high=high, p=higher.mean(axis=1).to_numpy())
    is_idle = (table.index.get_level_values("measure") == "no_response") & (observed + high == 0)
    return table[~is_idle].dropna(subset="observed")


def _simulated_means(
    fit: GroupFit, summaries: Summaries, draws: list[list[int]]
) -> list[np.ndarray]:
    return [summaries(fit.simulate(*each)).mean(axis=1).to_numpy() for each in draws]
