"""netsim against its peers, with the accuracy of both beside each time."""

import functools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from . import networks
from .processes import CHECKOUT, ask, title_of
from .sides import Answer, Params
from .subjects import CLOSE_ENOUGH, VARIABILITY, best_loglik, full_ddm, simulated
from .tables import Row, attempt, duration, failure, figures, heading, verdict
from .timing import best_of

REFERENCES = CHECKOUT / "tests" / "reference"
SPOTLIGHT = {"a": 0.129, "ter": 0.301, "z": 0.5, "p": 0.383, "sd_a": 1.861, "r_d": 18.0}
SIMPSON_INTERVALS = [(6, 2), (10, 2), (10, 4), (20, 6)]  # Over s_t and s_z.
NOTE = """\
One thread each, warm, best of several runs (PyDDM's fit runs once). CDF errors and mean RTs are
against the independent solutions in `tests/reference`, and ± is a standard error. "Short" is how
far a fit's log likelihood falls below the best known. Both sides fit the same parameters with no
contaminants, and netsim's likelihood scores both. A default fit also estimates contaminants and
`s_t`, so it is set against the best under that likelihood. netsim's times include its intervals and
its test of misfit. hddm-wfpt gets the coarsest quadrature that comes within 0.05.
A target holds only if netsim's accuracy does too."""

COLUMNS = "Work", "netsim", "Accuracy", "Peer", "Time", "Accuracy", "Ratio", "Target", "Holds"

Judge = Callable[[Answer], tuple[str, bool]]
"""Says how accurate an answer is, and whether that is enough."""


def main(quick: bool) -> None:
    heading("Against peers", NOTE, *COLUMNS)
    for rows in (
        distribution,
        conflict_fits,
        ddm_fit,
        simulations,
        noisy_networks,
        first_result,
    ):
        attempt(rows.__name__, functools.partial(rows, quick))


def race(
    work: str, target: float, judge: Judge, ours: Answer, peer: str, theirs: Callable[[], Answer]
) -> Row:
    accuracy, is_accurate = judge(ours)
    own = work, duration(ours["seconds"]), accuracy
    try:
        answer = theirs()
    except (OSError, RuntimeError) as error:
        return *own, peer, failure(error), "", "", f"{target}×", ""
    ratio = answer["seconds"] / ours["seconds"]
    other = title_of(peer), duration(answer["seconds"]), judge(answer)[0]
    return (
        *own,
        *other,
        f"{figures(ratio)}×",
        f"{target}×",
        verdict(ratio >= target and is_accurate),
    )


def same_job(work: str, target: float, judge: Judge, peer: str, job: str, **given: Any) -> Row:
    ours = ask("netsim", job, **given)
    return race(work, target, judge, ours, peer, lambda: ask(peer, job, **given))


@functools.cache
def reference() -> pd.DataFrame:
    """The incongruent spotlight's CDFs, within the 1.5 s that PyDDM solves."""
    table, params = pd.read_csv(REFERENCES / "first_passage.csv"), SPOTLIGHT.items()
    table = table[table["params"] == " ".join(f"{name}={value}" for name, value in params)]
    return table.query("model == 'spotlight' and condition == 'incongruent' and rt < 1.5")


def spotlight_job() -> dict[str, Any]:
    return {"params": SPOTLIGHT, "times": reference()["rt"].tolist()}


def judge_cdfs(answer: Answer) -> tuple[str, bool]:
    error = np.abs(reference()[["cdf_correct", "cdf_error"]].to_numpy().T - answer["cdfs"]).max()
    return f"CDF error {error:.0e}", error <= 1e-4


def judge_mean_rt(answer: Answer) -> tuple[str, bool]:
    table = pd.read_csv(REFERENCES / "white_expected.csv", dtype={"experiment": str})
    row = table.query("experiment == '1' and model == 'spotlight' and condition == 'incongruent'")
    accuracy, right, wrong = row[["accuracy", "correct_rt_ms", "error_rt_ms"]].iloc[0]
    mean, se = np.multiply(answer["mean_rt"], 1000)
    bias = mean - (accuracy * right + (1 - accuracy) * wrong)
    return f"mean RT {bias:+.2f} ± {se:.2f} ms", abs(bias) <= 0.5


def distribution(quick: bool) -> Iterator[Row]:
    job = spotlight_job() | {"repeats": 5 if quick else 10_000}
    yield same_job("A spotlight distribution", 60, judge_cdfs, "pyddm", "distribution", **job)


def simulations(quick: bool) -> Iterator[Row]:
    trials = 20_000 if quick else 1_000_000
    job = spotlight_job() | {"trials": trials, "repeats": 2 if quick else 3}
    yield same_job(f"Step {trials:,} spotlight paths", 9, judge_mean_rt, "ssms", "step", **job)
    yield same_job(f"Sample {trials:,} trials", 2, judge_mean_rt, "pyddm", "sample", **job)


class Fitting:
    """One subject, netsim's fits to it, and the judge of any fit."""

    def __init__(self, name: str, generator: ns.Network, quick: bool, **options: Any) -> None:
        self.generator, self.trials = generator, simulated(generator)
        self.columns = self.trials.to_dict("list")
        job = {"model": name, "trials": self.columns, "repeats": 2 if quick else 5}
        plain = options | {
            "contaminants": 0,
            "fix": [] if "s_t" in options.get("free", []) else ["s_t"],
        }
        self.plain = ask("netsim", "fit", options=plain, **job)
        self.default = ask("netsim", "fit", options=options, **job)
        self.best = best_loglik(name, self.trials, quick, **plain)
        self.best_default = best_loglik(name, self.trials, quick, **options)

    def loglik(self, params: Params) -> float:
        model = ns.load(self.generator.name)
        shared, total = {name: params[name] for name in model.params if name in params}, 0.0
        for (condition, correct), part in self.trials.groupby(["condition", "correct"]):
            if f"v[{condition}]" in params:
                model.condition(condition, v=params[f"v[{condition}]"])
            density = ns.predict(model.set(**shared), condition).pdf(part["rt"], correct=correct)
            total += np.log(density).sum()
        return total

    def judge(self, answer: Answer) -> tuple[str, bool]:
        if answer is self.default:
            short = self.best_default - answer["loglik"]
        else:
            loglik = self.loglik(answer["params"])
            self.best = max(self.best, loglik)
            short = self.best - loglik
        return f"{max(short, 0):.3f} short", short <= CLOSE_ENOUGH

    def races(self, work: str, target: float, peer: str, theirs: Callable[[], Answer]) -> list[Row]:
        once = functools.cache(theirs)
        return [
            race(work, target, self.judge, self.plain, peer, once),
            race("The same, at netsim's defaults", target, self.judge, self.default, peer, once),
        ]


def conflict_fits(quick: bool) -> Iterator[Row]:
    # The subjects differ from the models' defaults, which would be too good a start.
    generator = ns.load("spotlight", a=0.14, ter=0.33, p=0.33, sd_a=1.5, r_d=13)
    spotlight = Fitting("spotlight", generator, quick)
    theirs = functools.partial(ask, "pyddm", "fit_spotlight", trials=spotlight.columns, quick=quick)
    yield from spotlight.races("Fit the spotlight to 768 trials", 200, "pyddm", theirs)

    dstp = Fitting("dstp", ns.load("dstp", a=0.14, ter=0.33, c=0.15, mu_ss=0.8, mu_fl=0.2), quick)
    for work, ours, base in (
        ("Fit DSTP to 768 trials", dstp.plain, spotlight.plain),
        ("The same, at netsim's defaults", dstp.default, spotlight.default),
    ):
        ratio, (accuracy, is_accurate) = ours["seconds"] / base["seconds"], dstp.judge(ours)
        other = "netsim's spotlight fit", duration(base["seconds"]), ""
        outcome = f"{figures(ratio)}× as long", "8× at most", verdict(ratio <= 8 and is_accurate)
        yield work, duration(ours["seconds"]), accuracy, *other, *outcome


def ddm_fit(quick: bool) -> Iterator[Row]:
    ddm = Fitting("ddm", full_ddm(a=0.14, ter=0.35), quick, free=list(VARIABILITY))

    def coarsest_accurate_fit() -> Answer:
        for intervals in SIMPSON_INTERVALS:
            repeats = 1 if quick else 3
            answer = ask(
                "hddm", "fit_ddm", trials=ddm.columns, intervals=intervals, repeats=repeats
            )
            if ddm.judge(answer)[1]:
                break
        return answer

    yield from ddm.races("Fit the full DDM to 768 trials", 20, "hddm", coarsest_accurate_fit)


def noisy_networks(quick: bool) -> Iterator[Row]:
    trials = 500 if quick else 20_000
    for name, network, target in (("LCA", networks.LCA, 15), ("Stroop net", networks.STROOP, 12)):
        plain = networks.stepped_plainly(network, trials)
        yield same_job(
            f"{trials:,} trials of a noisy {len(network['inputs'])}-unit {name} "
            f"(plain NumPy: {judge_choices(plain, plain)[0]})",
            target, functools.partial(judge_choices, plain), "psyneulink", "run_network",
            network=network, trials=trials, repeats=2 if quick else 3,
        )  # fmt: skip


def judge_choices(plain: Answer, answer: Answer) -> tuple[str, bool]:
    """Accurate means within four standard errors of the plain stepper, on every measure."""
    pairs = zip(*([*each["shares"], each["steps"]] for each in (plain, answer)), strict=True)
    agrees = all(abs(a - b) <= 4 * math.hypot(a_se, b_se) for (a, a_se), (b, b_se) in pairs)
    shares = ", ".join(f"{share:.3f}" for share, _ in answer["shares"])
    largest, (steps, se) = max(se for _, se in answer["shares"]), answer["steps"]
    return f"shares {shares} ± {largest:.3f}; {steps:.1f} ± {se:.1f} steps", agrees


def first_result(quick: bool) -> Iterator[Row]:
    def whole_process(side: str) -> Answer:
        job = functools.partial(ask, side, "run_network", network=networks.STROOP, trials=10)
        return {"seconds": best_of(1 if quick else 2, lambda: job(repeats=1))[0]}

    yield race(
        "New process to 10 trials of that net", 3, lambda _: ("", True), whole_process("netsim"),
        "psyneulink", lambda: whole_process("psyneulink"),
    )  # fmt: skip
