"""How often the default fit finds the optimum, and how well models can be told apart."""

import functools
import math
from collections.abc import Iterator

import numpy as np

import netsim as ns
from netsim.analyses.selection import select

from .subjects import (
    CLOSE_ENOUGH,
    CONFLICT_MODELS,
    TRIALS,
    VARIABILITY,
    best_loglik,
    fit_one,
    full_ddm,
    simulated,
)
from .tables import Row, attempt, duration, heading
from .timing import timed

SUBJECTS = 20
_COMMON = {"a": (0.08, 0.2), "ter": (0.2, 0.45)}
_DISPLAY = {"p": (0.2, 0.7), "sd_a": (0.8, 3)}
RANGES = {
    "spotlight": _DISPLAY | {"r_d": (8, 45)},
    "dual-process": _DISPLAY | {"t_s": (0.03, 0.2)},
    "dstp": {
        "c": (0.1, 0.25),
        "mu_ss": (0.3, 1.2),
        "mu_rs2": (0.3, 1.2),
        "mu_tar": (0.03, 0.2),
        "mu_fl": (0.05, 0.3),
    },
    "dmc": {
        "mu_c": (0.2, 0.7),
        "amplitude": (0.008, 0.03),
        "tau": (0.02, 0.2),
        "sd_t": (0.015, 0.05),
    },
    "ddm": {"drift_scale": (0.5, 1.8), "eta": (0.02, 0.2), "s_z": (0, 0.06), "s_t": (0.03, 0.25)},
}
_SLAM = {"ter": (0.1, 0.35), "motor_gain": (0.05, 1), "readiness": (0, 0.4), "sd_t": (0.015, 0.08)}
SLAM_RANGES = {
    "slam": _SLAM | {"cue": (0.03, 0.15)},
    "slam-stroop": _SLAM | {"word_strength": (0.1, 1.5)},
}
_RACE = {"ter": (0.15, 0.35)}
_DIFFUSING = _RACE | {"v": (2, 6), "v_error": (-1, 1), "B": (0.6, 1.6)}
RACE_RANGES = {
    "lba": _RACE
    | {"v": (3, 6), "v_error": (-2, 1.5), "A": (0.2, 2), "B": (0.4, 1.5), "sv_error": (1, 3)},
    "racing-diffusion": _DIFFUSING,
    "lognormal-race": _RACE
    | {"m": (-1.8, -0.7), "m_error": (0, 1), "s": (0.3, 0.7), "s_error": (0.6, 1.5)},
    "racing-conflict": _DIFFUSING | {"amplitude": (0.1, 0.5), "tau": (0.04, 0.3)},
}
# As published. Half the subjects get one.
_WITHOUT_SPREAD = "spotlight", "dual-process", "dstp", *RACE_RANGES
CONFUSED = ["ddm", "spotlight", "slam-stroop"]
MIMICS, MANY_SUBJECTS = ["spotlight", "dual-process"], 200
SPREADS = 0.08, 0.2  # About the range of `s_t` in the spotlight's fits to people.


def main(quick: bool) -> None:
    note = (
        f"Simulated subjects of {TRIALS} trials, with parameters drawn widely. The default fit is "
        "set against 36\nstarts under three other seeds, and for the dual-process model a profile "
        "over `t_s` as well."
    )
    columns = "Model", f"Within {CLOSE_ENOUGH}", "Worst shortfall", "Failed", "Median time"
    heading("Finding the optimum", note, *columns)
    for name in (*CONFLICT_MODELS, "ddm", *SLAM_RANGES, *RACE_RANGES):
        attempt(name, functools.partial(reliability, name, quick))


def reliability(name: str, quick: bool) -> Iterator[Row]:
    tasks = [(name, seed, quick) for seed in range(1 if quick else SUBJECTS)]
    outcomes = ns.Study().map(shortfall, tasks, name)
    failures = [each for each in outcomes if isinstance(each, ns.Failure)]
    if len(failures) == len(tasks):
        raise RuntimeError(failures[0].message)
    short, seconds = np.array([each for each in outcomes if isinstance(each, tuple)]).T
    hits = f"{(short <= CLOSE_ENOUGH).sum()} of {len(tasks)}"
    label = "full ddm" if name == "ddm" else name
    yield label, hits, f"{max(short.max(), 0):.3f}", len(failures), duration(np.median(seconds))


def shortfall(name: str, seed: int, quick: bool) -> tuple[float, float]:
    """How far the default fit of one subject falls below the long search, and its time."""
    rng = np.random.default_rng(seed)
    ranges = (SLAM_RANGES | RACE_RANGES).get(name) or _COMMON | RANGES[name]
    truth = {param: rng.uniform(*ends) for param, ends in ranges.items()}
    if seed % 2 and name in _WITHOUT_SPREAD:
        truth["s_t"] = rng.uniform(*SPREADS)
    model = full_ddm(**truth) if name == "ddm" else ns.continuous(name).set(**truth)
    trials = simulated(model, seed)
    # A fit that took the data for trimmed would have another likelihood, and seem better.
    options = {"free": list(VARIABILITY) if name == "ddm" else [], "max_rt": math.inf}
    options["min_rt"] = 0
    best = best_loglik(name, trials, quick, **options)
    seconds, fit = timed(lambda: fit_one(name, trials, **options))
    return best - fit.loglik, seconds


def confusion(quick: bool) -> None:
    subjects = 1 if quick else SUBJECTS
    note = (
        f"The share of each generator's {subjects} subjects, of {TRIALS} trials, on whom each "
        "model has the best BIC. In every generator the non-decision time varies over a width of "
        f"{SPREADS[0]} to {SPREADS[1]} s."
    )
    heading("Telling models apart", note, "Generator", *CONFUSED, "Failed fits")

    def rows() -> Iterator[Row]:
        recovery = ns.recover(CONFUSED, TRIALS, subjects, ranges={"s_t": SPREADS})
        failed = recovery.criteria["bic"].isna().groupby(recovery.criteria["generator"]).sum()
        for generator, *shares in recovery.confusion().itertuples(index=False):
            yield generator, *(f"{share:.0%}" for share in shares), failed[generator]

    attempt("recover", rows)
    note = (
        "Two models that mimic each other, with the same design. A lead is in log likelihood, and "
        "is the spotlight's.\nA verdict needs a protected exceedance above .95."
    )
    heading("Mimics", note, "Generator", "Subjects", "Lead", "Ties", "Protected exceedance")
    attempt("mimics", functools.partial(mimics, 2 if quick else MANY_SUBJECTS))


def mimics(subjects: int) -> Iterator[Row]:
    recovery = ns.recover(MIMICS, TRIALS, subjects, ranges={"s_t": SPREADS})
    for generator, own in recovery.criteria.groupby("generator", sort=False):
        bics = own.pivot(index="subject", columns="model", values="bic")[MIMICS].dropna()
        leads, chances = (bics @ [-0.5, 0.5]), select(-bics.to_numpy() / 2).protected_exceedance
        lead, ties = f"{leads.mean():.2f} (SD {leads.std():.2f})", f"{(abs(leads) < 1).mean():.0%}"
        yield generator, len(bics), lead, ties, f"{chances[0]:.2f} against {chances[1]:.2f}"
