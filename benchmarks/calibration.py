"""Whether hierarchical posteriors are calibrated, and how often sham groups differ.

If a study is simulated from the prior, the truth's rank among the posterior's draws is uniform
(Talts, Betancourt, Simpson, Vehtari & Gelman, 2018).
"""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy

import netsim as ns
from netsim.inference.hierarchical.people import log_likelihood

from .hierarchical import DATA
from .subjects import CONFLICT
from .tables import Row, attempt, heading, verdict

PEOPLE, TRIALS, ITERATIONS = 6, 60, 400
STUDIES, SHAMS = {"ddm": 100, "spotlight": 50, "lba": 50}, 60
LEVEL, SEED = 0.01, 2027
NOTE = f"""\
Each study has two groups of {PEOPLE // 2} people with {TRIALS} trials, from the default priors,
and chains stop at {ITERATIONS} iterations. The effective draws are the least of a typical study.
"Inside" is how often central intervals hold the truth, over the group's quantities, one person's
values and the log likelihood. p is from a Kolmogorov-Smirnov test of each quantity's ranks: the
least, times their number. "Left" is the posterior's SD as a share of the prior's, for the median
centre."""
SHAM_NOTE = f"""\
Ulrich et al.'s (2015) 16 people are split in half at random {SHAMS} times, and fitted by the DDM
with default priors. The halves differ if an effect's 95% interval leaves out 0. "Left" is the
effect's posterior SD as a share of its prior SD. A prior about 0 draws the interval towards it, and
"Expected" is the rate that this leaves of 5% if all is normal."""


def main(quick: bool) -> None:
    columns = "Studies", "Effective draws", "Inside 50%", "Inside 95%", "p", "Left", "Holds"
    heading("Calibration of hierarchical fits", NOTE, "Model", *columns)
    for name, studies in list(STUDIES.items())[: 1 if quick else None]:
        attempt(name, functools.partial(rows, name, 2 if quick else studies))
    heading("Sham groups", SHAM_NOTE, "Parameter", "Differ", "Left", "Expected")
    attempt("sham", functools.partial(sham_rows, 1 if quick else SHAMS))


def rows(name: str, studies: int) -> Iterator[Row]:
    yield row(name, _mapped(ranked, name, range(studies)))


def row(name: str, studies: list[pd.DataFrame]) -> Row:
    found = pd.concat(studies)
    p = found.groupby("quantity")["rank"].agg(lambda own: scipy.stats.kstest(own, "uniform").pvalue)
    least = min(p.min() * len(p), 1)
    inside = [f"{(abs(found['rank'] - 0.5) < share / 2).mean():.1%}" for share in (0.5, 0.95)]
    left = found.loc[found["quantity"].str.endswith("centre"), "left"].median()
    return (
        f"`{name}`", len(studies), f"{found['ess'].median():.0f}", *inside, f"{least:.2g}",
        f"{left:.2f}", verdict(least > LEVEL),
    )  # fmt: skip


def _mapped(function: Any, name: str, studies: range) -> list[Any]:
    """A study that fails is no fair loss, so it stops the row."""
    outcomes = ns.Study().map(function, [(name, study) for study in studies], name)
    for outcome in outcomes:
        if isinstance(outcome, ns.Failure):
            raise outcome.error
    return outcomes


@functools.cache
def prior_of(name: str) -> tuple[ns.Network, dict[str, Any], ns.GroupFit]:
    """The model, the options that fit it, and draws from its prior."""
    model = ns.load(name, s_t=0.1) if name != "lba" else ns.load(name)
    conditions = CONFLICT if name == "spotlight" else None
    one = ns.simulate(model, TRIALS // (2 if conditions else 1), 1, conditions)
    design = pd.concat(one.assign(subject=k, group="ab"[k % 2]) for k in range(PEOPLE))
    # Contaminants have a range of their own, as their default shapes depend on the data.
    options: dict[str, Any] = {"between": "group", "contaminant_range": (0, 2), "max_rt": np.inf}
    options |= {"min_rt": 0}  # Chance gaps at either end are no cuts.
    options |= {"fix": "s_t"} if name == "lba" else {}
    return model, options, ns.hierarchical(model, design, prior_only=True, seed=SEED, **options)


def ranked(name: str, study: int) -> pd.DataFrame:
    model, options, prior = prior_of(name)
    fit = ns.hierarchical(
        model, prior.simulate(study, SEED + study), max_iterations=ITERATIONS, seed=study, **options
    )
    truths, draws, ess = _quantities(prior), _quantities(fit), fit.table()["ess"].min()
    ranks = [
        (key, (values < truths[key][study]).mean(), values.std() / truths[key].std())
        for key, values in draws.items()
    ]
    # Only this shows a sampler that ignores the data (Modrák et al., 2023).
    at_truth = log_likelihood(fit.setup, prior.posterior, np.array([study]))[0].sum()
    ranks.append(("log likelihood", (fit.log_likelihood(100).sum(axis=2) < at_truth).mean(), 0))
    return pd.DataFrame(ranks, columns=["quantity", "rank", "left"]).assign(ess=ess)


def _quantities(fit: ns.GroupFit) -> dict[str, np.ndarray]:
    found = {}
    for table in (fit.draws(), fit.draws(correlations=True)):
        for key, own in table.groupby(list(table.columns[2:4])):
            found[" ".join(key)] = own["value"].to_numpy()
    person = fit.values()[:, :, 0].reshape(-1, len(fit.names))
    return found | {
        f"{name} of one person": own for name, own in zip(fit.names, person.T, strict=True)
    }


def sham_rows(splits: int) -> Iterator[Row]:
    yield from sham_table(pd.concat(_mapped(sham, "ddm", range(splits))))


def sham_table(found: pd.DataFrame) -> Iterator[Row]:
    # With a normal prior and likelihood, a null effect's mean has an SD of √(1 - left²) of its own.
    kept = np.sqrt(1 - found["left"].clip(upper=0.999) ** 2)
    found = found.assign(expected=2 * scipy.stats.norm.sf(scipy.stats.norm.isf(0.025) / kept))
    for name, own in [*found.groupby("parameter", sort=False), ("all", found)]:
        differ = f"{own['differs'].sum()} of {len(own)} ({own['differs'].mean():.1%})"
        known = own.dropna()  # The contaminants' total has no normal prior.
        shrunk = f"{known['left'].median():.2f}", f"{known['expected'].mean():.1%}"
        yield f"`{name}`", differ, *(shrunk if len(known) else ("", ""))


@functools.cache
def _real_people() -> pd.DataFrame:
    return ns.read_trials(DATA / "flanker_ulrich2015.csv")


def sham(name: str, split: int) -> pd.DataFrame:
    trials = _real_people()
    people = np.random.default_rng([SEED, split]).permutation(trials["subject"].unique())
    halves = trials.assign(sham=trials["subject"].isin(people[::2]))
    fit = ns.hierarchical(name, halves, between="sham", max_iterations=ITERATIONS, seed=split)
    effects = fit.table().query("term == 'sham[True]'").set_index("parameter")
    sds = fit.posterior.coefficients[:, :, 1].std(axis=(0, 1))
    left = pd.Series(sds, fit.names) / fit.priors().set_index("parameter")["effect"]
    differs = (effects["low"] > 0) | (effects["high"] < 0)
    return pd.DataFrame({"differs": differs, "left": left}).reset_index(names="parameter")
