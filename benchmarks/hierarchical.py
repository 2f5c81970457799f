"""A hierarchical DDM beside HSSM's, and the reliability of parameters over two sittings."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .processes import CHECKOUT, ask, title_of
from .sides import Answer
from .subjects import CONFLICT
from .tables import Row, attempt, duration, figures, heading, verdict

DATA = CHECKOUT.parent / "shared" / "data"
TARGET = 20
# Of each person's two drifts, log a and log ter in Ulrich et al.'s flanker task, with noise 1.
MEANS, SDS = np.array([4.068, 2.950, 0.238, -1.410]), np.array([1.129, 0.738, 0.173, 0.169])
_LOGS = {name: {name: 1} for name in ("p", "sd_a", "r_d")}
_LOGS |= {"sd_a_over_r_d": {"sd_a": 1, "r_d": -1}, "a": {"a": 1}, "ter": {"ter": 1}}
_LEAST = 1e-3  # Stands in for an estimate of 0, which has no log.
SPEED = """\
16 people with about 336 trials each: {source}. Both sides run four chains on one thread, with the
same priors on the four means and SDs. Only netsim estimates correlations. Times are CPU times with
warm-up and without compiling. The effective draws are the least over the means and SDs, and the gap
is the largest between the two sides' posterior means."""
RETEST = """\
The spotlight on the congruent and incongruent trials of Hedge et al.'s (2018) 47 people. Each
figure is the correlation of a parameter's log between two sittings: from the joint fit, with its
95% interval, and from the estimates of separate fits."""


def main(quick: bool) -> None:
    path = DATA / "flanker_ulrich2015.csv"
    source = "Ulrich et al.'s (2015) flanker task" if path.exists() else "simulated stand-ins"
    columns = "Side", "Time", "Effective draws", "R-hat", "A second", "Gap", "Ratio", "Target"
    heading("A hierarchical DDM", SPEED.format(source=source), *columns, "Holds")
    trials = pd.read_csv(path).query("rt >= 0.2") if path.exists() else _stand_ins()
    attempt("hssm", functools.partial(beside_hssm, trials, quick))


def _stand_ins() -> pd.DataFrame:
    people = np.random.default_rng(1).normal(MEANS, SDS, (16, 4))
    return pd.concat(
        ns.simulate(ns.load("ddm", s=1, v=v, a=np.exp(a), ter=np.exp(ter)), 168, 2 * person + k)
        .assign(subject=person, condition=CONFLICT[k])
        for person, (*drifts, a, ter) in enumerate(people)
        for k, v in enumerate(drifts)
    )  # fmt: skip


def beside_hssm(trials: pd.DataFrame, quick: bool) -> Iterator[Row]:
    columns = trials[["subject", "condition", "correct", "rt"]].to_dict("list")
    ours = ask("netsim", "hierarchical_ddm", trials=columns, ess=100 if quick else 400)
    theirs = ask("hssm", "hierarchical_ddm", trials=columns, draws=40 if quick else 1000)
    (our_rate, *our_cells), (their_rate, *their_cells) = _judged(ours), _judged(theirs)
    means = [np.mean(each["draws"], axis=(0, 1)) for each in (ours, theirs)]
    gap = (abs(means[0] - means[1]) / np.std(ours["draws"], axis=(0, 1))).max()
    ratio = our_rate / their_rate
    outcome = f"{figures(ratio)}×", f"{TARGET}×", verdict(ratio >= TARGET)
    yield "netsim", *our_cells, figures(our_rate), f"{gap:.2f} SD", *outcome
    yield f"{title_of('hssm')}, nutpie", *their_cells, figures(their_rate), *[""] * 4


def _judged(answer: Answer) -> tuple[float, str, str, str]:
    from arviz_stats.base import array_stats

    draws, axes = np.array(answer["draws"]), {"chain_axis": 0, "draw_axis": 1}
    ess, rhat = array_stats.ess(draws, **axes).min(), array_stats.rhat(draws, **axes).max()
    return ess / answer["seconds"], duration(answer["seconds"]), figures(ess), f"{rhat:.3f}"


def retest(quick: bool) -> None:
    heading("Retest correlations", RETEST, "Parameter", "Joint", "Pearson", "Spearman")
    attempt("retest", functools.partial(retest_rows, quick))


def retest_rows(quick: bool) -> Iterator[Row]:
    trials = ns.read_trials(DATA / "flanker_hedge2018.csv", where={"condition": CONFLICT})
    trials = trials[trials["subject"].isin(trials["subject"].unique()[: 4 if quick else None])]
    sittings = {str(name): part for name, part in trials.groupby("session")}
    effort: dict[str, Any] = {"max_iterations": 60} if quick else {}
    joint = ns.hierarchical("spotlight", sittings, seed=1, **effort)
    separate = [ns.fit("spotlight", part).table() for part in sittings.values()]
    for name, powers in _LOGS.items():
        # The log of each quantity is a weighted sum of the sampler's own coordinates.
        weights = np.array(
            [[powers.get(n.removeprefix(f"{task}."), 0) for n in joint.names] for task in sittings]
        )
        covariance = weights @ joint.posterior.covariance @ weights.T
        draws = covariance[..., 0, 1] / np.sqrt(covariance[..., 0, 0] * covariance[..., 1, 1])
        low, high = np.quantile(draws, [0.025, 0.975])
        first, second = (np.log(own.set_index("subject")[name].clip(_LEAST)) for own in separate)
        apart = [f"{first.corr(second, how):.2f}" for how in ("pearson", "spearman")]
        yield f"`{name}`", f"{draws.mean():.2f} ({low:.2f} to {high:.2f})", *apart
    yield joint.headline()[1], "", "", ""
