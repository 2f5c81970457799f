"""Models with memory: the cost of running and fitting in order, and what they find in people.

`python -m benchmarks.memory FILE [PEOPLE]` fits the flanker data of Hedge, Powell and Sumner
(2018), with the columns subject, condition, correct, rt, session, block and trial.
"""

import sys
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import netsim as ns

from .subjects import CONFLICT, fit_one
from .tables import Row, attempt, duration, figures, heading, show, verdict
from .timing import best_of

NOTE = "Against the same work with no memory or covariate. One thread, warm, best of three."
PEOPLE_NOTE = """\
Default fits to each person's trials, with memory starting anew in each block. The Gratton effect is
that of `ns.sequential_effects` on RTs of 0.2 to 2 s, with its SE over people. A model's comes from
running each person's fit through their own trials. Times are CPU seconds for the median person
(and the slowest)."""
FIT_NOTE = "Default fits, with their intervals, to simulated trials. One thread, warm."
SUBJECTS, RUNS = 200, 20
PERSON, MOST_SECONDS = 1440, 5  # The trials of one of Hedge's people, and the target for a fit


def adaptive_spotlight() -> ns.Network:
    """The spotlight starts narrower after incongruent trials."""
    net = ns.load("spotlight")
    net.name = "adaptive spotlight"
    control, keep = net.memory("control", start=1 / 3), _keep()
    net.after_trial(control=keep * control + (1 - keep) * (ns.Factor("near_1") < 0))
    width = ns.Param("width", 1.9, (0.2, 5), valid=(1e-3, np.inf), widens=True)
    return net.set(sd_a=width * ns.exp(-_gain() * (control - 1 / 3)))


def adaptive_network() -> ns.Network:
    """Conflict between two responses speeds the focusing of attention on the next trial.

    The network has no noise. The difference between its responses drives a diffusion.
    """
    net = ns.Network("adaptive network", step=0.01, duration=2)
    control, keep = net.memory("control", start=0.1), _keep()
    speed = ns.Param("focusing", 10, (1, 60), valid=(0, np.inf)) * ns.exp(_gain() * (control - 0.1))
    focus = net.module("focus", ["target"], lambda x, _: 1 - (1 - x) * ns.exp(-speed * ns.dt))
    response = net.module("response", ["right", "wrong"], ns.leaky(40))
    right, wrong = response
    flankers = 40 * ns.Param("flankers", 1, (0, 10), widens=True) * (1 - focus["target"])
    shown = (
        ns.stimulus(right, 40 + ns.Factor("helping", 0) * flankers),
        ns.stimulus(wrong, ns.Factor("hindering", 0) * flankers),
    )
    net.condition("congruent", *shown, helping=1)
    net.condition("incongruent", *shown, hindering=1)
    net.condition("neutral", *shown)
    conflict = ns.tanh(30 * ns.dt * ns.summed(right * wrong))
    net.after_trial(control=keep * control + (1 - keep) * conflict)
    return ns.diffusion(ns.Param("v", 0.4, (0.05, 1.5), widens=True) * (right - wrong), net)


def adaptive_hazards() -> ns.Network:
    """Conflict weakens the flankers on the next trial. Each response's chance grows with it."""
    net = ns.Network("adaptive hazards", step=0.01, duration=1.5)
    control, keep = net.memory("control", start=0.2), _keep()
    right, wrong = net.module("response", ["right", "wrong"], ns.leaky(10))
    flankers = 10 * ns.exp(-ns.Param("gain", 4, (0, 10)) * control)
    net.condition("congruent", ns.stimulus(right, 8), correct="right")
    net.condition(
        "incongruent", ns.stimulus(right, 6), ns.stimulus(wrong, flankers), correct="right"
    )
    net.after_trial(control=keep * control + (1 - keep) * ns.summed(right * wrong) / 5)
    chances = {"right": 0.3 * right**2, "wrong": 0.3 * wrong**2}
    net.respond(ns.hazards(chances), ns.Param("ter", 0.25, (0, 1)))
    return ns.continuous(net)


def _keep() -> ns.Param:
    return ns.Param("keep", 0.3, (0, 0.95), valid=(0, 1))


def _gain() -> ns.Param:
    return ns.Param("gain", 0.3, (-2, 2), widens=True)


def main(quick: bool) -> None:
    heading("Trials in order", NOTE, "Work", "Time", "Without", "Ratio", "Target", "Met")
    attempt("sequences", lambda: _sequences(20 if quick else 1000))
    attempt("covariate", lambda: map(_covariate, [100] if quick else [768, 12_000]))
    heading("One person's fit in trial order", FIT_NOTE, "Model", "Time", "Target", "Met")
    models = adaptive_spotlight().set(s_t=0.1), adaptive_network().set(s_t=0.1), adaptive_hazards()
    attempt("fits", lambda: (_person(model, 100 if quick else PERSON) for model in models))


def _person(model: ns.Network, size: int) -> Row:
    trials = ns.simulate(model, sequence=ns.sequence(CONFLICT, size, seed=1), seed=1)
    ns.loglik(model, trials)  # So that no time includes compiling
    seconds, _ = best_of(2, lambda: fit_one(model, trials), patience=MOST_SECONDS)
    work = f"{model.name.capitalize()}, {size:,} trials"
    return work, duration(seconds), duration(MOST_SECONDS), verdict(seconds <= MOST_SECONDS)


def _row(work: str, ours: float, plain: float, target: float) -> Row:
    ratio = ours / plain
    return work, duration(ours), duration(plain), figures(ratio), target, verdict(ratio <= target)


def _sequences(trials: int) -> Iterator[Row]:
    net = ns.load("eriksen")
    control, (one, other) = net.memory("control", start=0.23), net.modules["response"]
    conflict = ns.summed(ns.maximum(one, 0) * ns.maximum(other, 0))
    net.after_trial(control=0.5 * control + 0.1 + conflict)
    model, layout = net.set(centre_input=control), ns.sequence(CONFLICT, trials, seed=1)
    plain, _ = best_of(3, lambda: ns.simulate("eriksen", SUBJECTS * trials // 2, 1, CONFLICT))
    # The built-in model goes on for 14 cycles past its response, which doubles a trial's length.
    models = {"the Eriksen network": model, "conflict-adaptation": ns.load("conflict-adaptation")}
    for name, each in models.items():
        ours, _ = best_of(3, partial(ns.simulate, each, sequence=layout, subjects=SUBJECTS, seed=1))
        yield _row(f"Simulate {name}, {SUBJECTS} subjects of {trials:,} trials", ours, plain, 2)


def _covariate(size: int) -> Row:
    static, slope = ns.load("spotlight", s_t=0.1), ns.Param("p_x", 0.04, (-0.2, 0.2))
    model = static.set(p=ns.Param("p_0", 0.38, (0.1, 1)) + slope * ns.Factor("x"))
    layout = ns.sequence(CONFLICT, size, seed=1).assign(
        x=np.random.default_rng(1).normal(size=size)
    )
    trials = ns.simulate(model, sequence=layout, seed=1)
    ours, _ = best_of(3, lambda: fit_one(model, trials))
    plain, _ = best_of(3, lambda: fit_one(static, trials))
    return _row(f"Fit the spotlight with a covariate on each of {size:,} trials", ours, plain, 10)


def people(path: str, count: int | None) -> None:
    trials = ns.read_trials(path, quiet=True)
    subjects = [own for _, own in trials.groupby("subject", sort=False)][:count]
    columns = "Fit", "Log likelihood", "Wins by AIC", "Wins by BIC", "Gain above 0", "Gratton, ms"
    heading(f"{len(subjects)} people's flanker trials", PEOPLE_NOTE, "", *columns)
    show(["people", *[""] * 5, _gratton(pd.concat(subjects))])
    for build in (adaptive_spotlight, adaptive_network):
        model = build().with_reset("session", "block")
        plain, row = _fitted(model.without_memory(), subjects)
        show([model.name.replace("adaptive", "static"), *row[:2], "", "", "", row[2]])
        table, row = _fitted(model, subjects)
        wins = [(table[name] < plain[name]).sum() for name in ("aic", "bic")]
        show([model.name, *row[:2], *wins, (table["gain"] > 0).sum(), row[2]])


def _fitted(model: ns.Network, subjects: list[pd.DataFrame]) -> tuple[pd.DataFrame, Row]:
    """The fits, and their time, log likelihood and Gratton effect."""
    rows, seconds, runs = [], [], []
    fit_one(model, subjects[0], starts=1)  # So that no time includes compiling
    for seed, own in enumerate(subjects):
        began = time.process_time()
        fit = fit_one(model, own)
        seconds.append(time.process_time() - began)
        rows.append(fit.row())
        run = ns.simulate(fit.model, sequence=own, subjects=RUNS, seed=seed)
        sessions = run["session"] + own["session"].max() * run["subject"].cat.codes.astype(int)
        runs.append(run.assign(session=sessions, subject=own["subject"].iloc[0]))
    table, times = (
        pd.DataFrame(rows),
        f"{duration(float(np.median(seconds)))} ({duration(max(seconds))})",
    )
    return table, (
        times,
        f"{table['loglik'].sum():,.0f}",
        _gratton(pd.concat(runs, ignore_index=True)),
    )


def _gratton(trials: pd.DataFrame) -> str:
    effects = ns.sequential_effects(trials, min_rt=0.2, max_rt=2).set_index("effect")
    size, error = (1000 * effects[f"mean_correct_rt{end}"]["gratton"] for end in ("", "_se"))
    return f"{size:.1f} ± {error:.1f}"


if __name__ == "__main__":
    people(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else None)
