"""netsim, through its public names. Each timed call does the whole job afresh."""

import functools
import re
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .. import dense, fits
from ..subjects import fit_one
from ..timing import best_of
from . import Answer, Columns, Params, mean_and_se, of_choices, of_trials, serve


def distribution(params: Params, times: list[float], repeats: int) -> Answer:
    model, nudges = ns.load("spotlight"), iter(range(repeats))

    def solve() -> list[Any]:
        fresh = params | {"p": params["p"] + 1e-12 * next(nudges)}  # No answer can be reused.
        prediction = ns.predict(model.set(**fresh), "incongruent")
        return [prediction.cdf(times, correct=correct) for correct in (True, False)]

    seconds, cdfs = best_of(repeats, solve, patience=4)
    return {"seconds": seconds, "cdfs": cdfs}


def sample(params: Params, times: list[float], trials: int, repeats: int) -> Answer:
    return _simulated(params, times, trials, repeats, "auto")


def step(params: Params, times: list[float], trials: int, repeats: int) -> Answer:
    return _simulated(params, times, trials, repeats, "steps")


def _simulated(params: Params, times: list[float], trials: int, repeats: int, how: Any) -> Answer:
    model = ns.load("spotlight")
    seconds, table = best_of(
        repeats, lambda: ns.simulate(model.set(**params), trials, 1, "incongruent", how)
    )
    rts, correct = table["rt"], table["correct"]
    return {"seconds": seconds} | of_trials(rts[correct], rts[~correct], times)


def fit(model: str, trials: Columns, options: dict[str, Any], repeats: int) -> Answer:
    table = pd.DataFrame(trials)
    seconds, found = best_of(repeats, lambda: fit_one(model, table, **options), 3)
    params = {name: value for name, value in found.params.items() if name in found.estimates}
    return {"seconds": seconds, "params": params, "loglik": found.loglik}


def larger_fit(name: str, repeats: int) -> Answer:
    return {"seconds": best_of(repeats, fits.fitter(name))[0]}


def run_network(network: dict[str, Any], trials: int, repeats: int) -> Answer:
    bias, step = network["logistic_bias"], network["step"]
    rule = ns.rule(
        ns.leaky(network["leak"], noise=network["noise"], floor=None),
        activation=lambda x: ns.maximum(x, 0) if bias is None else ns.sigmoid(x + bias),
    )
    net = ns.Network(step=step)
    units = net.module("units", len(network["inputs"]), rule)
    net.connect(units, units, ns.matrix(np.array(network["weights"])))
    racing = {str(k): unit for k, unit in enumerate(units) if k in network["responses"]}
    net.respond(ns.threshold(racing, network["threshold"]))
    net.condition("default", ns.stimulus(units, network["inputs"]))

    seconds, table = best_of(repeats, lambda: ns.simulate(net, trials, seed=1))
    winners = table["response"].astype(int)
    return {"seconds": seconds} | of_choices(winners, table["rt"] / step, network)


def dense_network(units: int, trials: int, noise: float, repeats: int) -> Answer:
    weights, inputs = dense.weights_and_inputs(units)
    net = ns.Network(step=dense.STEP, duration=dense.STEPS * dense.STEP)
    layer = net.module("units", units, ns.logistic(dense.RATE), noise=noise)
    net.connect(layer, layer, ns.matrix(weights))
    net.condition("default", ns.stimulus(layer, inputs))
    # It answers at the last step, and its mean activation comes back as the non-decision time.
    end = dense.STEPS * dense.STEP
    net.respond(ns.threshold({"end": ns.t}, end - dense.STEP / 2), layer.total() / units)
    seconds, table = best_of(repeats, lambda: ns.simulate(net, trials, 1, method="steps"))
    return {"seconds": seconds, "activation": mean_and_se(table["rt"] - end)}


def read_words(rests: dict[str, float], shown: int, repeats: int) -> Answer:
    words = list(rests)[:shown]
    displays = {word: word[:-1].lower() + word[-1] for word in words}
    model = ns.load("word-superiority", displays=displays, words=rests)

    def read() -> list[float]:
        prediction = ns.predict(model)
        return [prediction.probability(word, correct=True) for word in words]

    seconds, chances = best_of(repeats, read)
    return {"seconds": seconds, "chances": chances}


def study(subjects: int, jobs: int, repeats: int) -> Answer:
    model = ns.load("spotlight")
    table = ns.simulate(model, 384 * subjects, 1, ["congruent", "incongruent"])
    table["subject"] = np.arange(len(table)) % subjects
    seconds, fits = best_of(repeats, lambda: ns.fit(model, table, study=ns.Study(jobs)))
    return {"seconds": seconds, "loglik": fits.table()["loglik"].sum()}


def memory(trials: int, method: Any) -> Answer:
    """In bytes. It reads Linux's own account of the process."""

    def used(field: str) -> int:
        return 1024 * int(
            re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]
        )

    model = ns.load("spotlight")
    ns.simulate(model, 100, 1, "incongruent", method)
    before = used("VmRSS")
    table = ns.simulate(model, trials, 1, "incongruent", method)
    return {"before": before, "peak": used("VmHWM"), "result": table.memory_usage(deep=True).sum()}


def hierarchical_ddm(trials: Columns, ess: int) -> Answer:
    """Draws of the means and SDs of two drifts, log a and log ter. A short run compiles first."""
    priors = {
        "v": ns.Prior(centre=(2, 3), spread=1),
        "a": ns.Prior(centre=(1, 1), spread=0.3),
        "ter": ns.Prior(centre=(0.3, 1), spread=0.3),
    }
    sample = functools.partial(
        ns.hierarchical, ns.load("ddm", s=1), pd.DataFrame(trials), priors=priors, fix="s_t",
        correlation_df=2, contaminants=0, study=ns.Study(jobs=1), seed=1,
    )  # fmt: skip
    sample(max_iterations=60)
    began = time.process_time()
    group = sample(ess=ess)
    seconds, draws = time.process_time() - began, group.posterior
    order = [group.names.index(name) for name in ("v[congruent]", "v[incongruent]", "a", "ter")]
    means, sds = draws.coefficients[:, :, 0], draws.covariance.diagonal(0, 2, 3) ** 0.5
    return {"seconds": seconds, "draws": np.dstack([means[..., order], sds[..., order]])}


if __name__ == "__main__":
    serve(
        distribution,
        sample,
        step,
        fit,
        larger_fit,
        run_network,
        dense_network,
        read_words,
        study,
        memory,
        hierarchical_ddm,
    )
