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

from .subjects import CONFLICT
from .tables import Row, attempt, heading, verdict

PEOPLE, TRIALS, ITERATIONS = 8, 100, 400
LEVEL = 0.01
# Studies from the prior, and studies of sham groups.
STUDIES = {"ddm": (24, 12), "spotlight": (10, 5), "lba": (12, 6)}
# The default priors reach people who make no errors or take minutes. These keep to likely ones.
CENTRE_SD, SPREAD = 0.2, 0.12
SEED = 2027
SHAM_DRAWS = 2000  # Sham studies use the draws of the prior from this one on.
NOTE = f"""\
Each study has {PEOPLE} people with {TRIALS} trials, and its chains stop at {ITERATIONS} iterations.
The effective draws are the least of a typical study.
"Inside" is how often the central intervals of the group's quantities and of one person's values
hold the truth. p is from a Kolmogorov-Smirnov test of each quantity's ranks: the least, times their
number. "Left" is the posterior's SD as a share of the prior's, for the median centre. Sham groups
are halves of one population, and differ if an effect's 95% interval leaves out 0."""


def main(quick: bool) -> None:
    columns = (
        "Model",
        "Studies",
        "Effective draws",
        "Inside 50%",
        "Inside 95%",
        "p",
        "Left",
        "Holds",
    )
    heading("Calibration of hierarchical fits", NOTE, *columns, "Sham effects found")
    for name, counts in list(STUDIES.items())[: 1 if quick else None]:
        attempt(name, functools.partial(rows, name, *((2, 1) if quick else counts)))


def rows(name: str, studies: int, shams: int) -> Iterator[Row]:
    yield row(name, _mapped(ranked, name, range(studies)), _mapped(sham, name, range(shams)))


def row(name: str, studies: list[pd.DataFrame], shams: list[np.ndarray]) -> Row:
    found, differ = pd.concat(studies), np.concatenate(shams)
    p = found.groupby("quantity")["rank"].agg(lambda own: scipy.stats.kstest(own, "uniform").pvalue)
    least = min(p.min() * len(p), 1)
    inside = [f"{(abs(found['rank'] - 0.5) < share / 2).mean():.1%}" for share in (0.5, 0.95)]
    left = found.loc[found["quantity"].str.endswith("centre"), "left"].median()
    return (
        f"`{name}`", len(studies), f"{found['ess'].median():.0f}", *inside, f"{least:.2g}",
        f"{left:.2f}", verdict(least > LEVEL),
        f"{differ.sum()} of {len(differ)} ({differ.mean():.1%})",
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
    design = pd.concat(one.assign(subject=k, sham="ab"[k % 2]) for k in range(PEOPLE))
    # Contaminants have a range of their own, as their default shapes depend on the data.
    options: dict[str, Any] = {"contaminant_range": (0, 2), "max_rt": np.inf}
    options |= {"fix": "s_t"} if name == "lba" else {}
    default = ns.hierarchical(model, design, prior_only=True, **options)
    priors = {}
    for parameter, scale in default.priors()[["parameter", "scale"]].to_numpy():
        if (value := model.params.get(parameter)) is not None:
            unit = abs(value) if scale == "linear" else 1
            priors[parameter] = ns.Prior(centre=(value, CENTRE_SD * unit), spread=SPREAD * unit)
    options["priors"] = priors
    return model, options, ns.hierarchical(model, design, prior_only=True, seed=SEED, **options)


def ranked(name: str, study: int) -> pd.DataFrame:
    model, options, prior = prior_of(name)
    fit = ns.hierarchical(
        model, prior.simulate(study, SEED + study), max_iterations=ITERATIONS, seed=study, **options
    )
    truths, draws, ess = _quantities(prior), _quantities(fit), fit.table()["ess"].min()
    return pd.DataFrame(
        {"quantity": key, "ess": ess}
        | {"rank": (values < truths[key][study]).mean(), "left": values.std() / truths[key].std()}
        for key, values in draws.items()
    )


def _quantities(fit: ns.GroupFit) -> dict[str, np.ndarray]:
    found = {}
    for table in (fit.draws(), fit.draws(correlations=True)):
        for key, own in table.groupby(list(table.columns[2:4])):
            found[" ".join(key)] = own["value"].to_numpy()
    person = fit.values()[:, :, 0].reshape(-1, len(fit.names))
    return found | {
        f"{name} of one person": own for name, own in zip(fit.names, person.T, strict=True)
    }


def sham(name: str, study: int) -> np.ndarray:
    """Whether each effect's interval leaves out 0. The effects have their default prior."""
    model, options, prior = prior_of(name)
    trials = prior.simulate(SHAM_DRAWS + study, SEED + SHAM_DRAWS + study)
    table = ns.hierarchical(
        model, trials, between="sham", max_iterations=ITERATIONS, seed=study, **options
    ).table()
    effects = table[table["term"] == "sham[b]"]
    return np.asarray((effects["low"] > 0) | (effects["high"] < 0))
