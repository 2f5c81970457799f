"""Automaticity from practice, in the Stroop network of Cohen, Dunbar & McClelland (1990).

The procedure and the starting weights are recalled, not checked against the paper: stand-ins.
"""

from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

ANSWERS = ["red", "green"]
# How often an epoch shows each item of a dimension, and for how many epochs. Both are recalibrated:
# they bring the weights from hidden to output near the published 2.5 (words) and 1.3 (colours).
FREQUENCIES, EPOCHS = {"colour": 2, "word": 9}, 100
PUBLISHED = {"colour": (2.2, 1.3), "word": (2.6, 2.5)}  # Input to hidden, and hidden to output
PRACTICE = [72, 120, 216, 360, 504, 1008, 1656, 2520]  # Trials of naming shapes
DAYS = [72, 504, 2520]  # After 1, 5 and 20 days of MacLeod & Dunbar's (1988) experiment
CYCLE, TER, SETTLING_CYCLES = 0.012, 0.206, 60


def untrained() -> ns.Network:
    """Three pathways that tell their inputs apart, but have no links to the outputs."""
    net = ns.Network("cohen-training", step=CYCLE, duration=10)
    dimensions = ["colour", "word", "shape"]
    task = net.module("task", dimensions, lambda state, net: net, level=0)
    output = net.module("output", ANSWERS, ns.logistic(0.1), level=2)
    for name in dimensions:
        shown = net.module(f"{name} input", ANSWERS, lambda state, net: net, level=0)
        hidden = net.module(name, ANSWERS, ns.logistic(0.1, bias=-4), level=1)
        net.connect(shown, hidden, ns.compatible(2, 2))
        net.connect(task[name], hidden, ns.all_to_all(4))
    # Each cycle adds a tenth of the outputs' difference, and noise of SD 0.1, until 1 or -1.
    drift = 0.1 * (output["red"] - output["green"]) / CYCLE
    net.respond(ns.bounds(net.accumulator("evidence", drift, 2, noise=0.1 / CYCLE**0.5)), TER)

    def show(name: str, answer: str) -> ns.Stimulus:  # An input unit takes a step to come on.
        return ns.stimulus(net.modules[f"{name} input"][answer], onset=-CYCLE)

    for name, other in permutations(dimensions, 2):
        target = ns.stimulus(task[name], onset=-SETTLING_CYCLES * CYCLE), show(name, "red")
        net.condition(f"{name} alone", *target)
        net.condition(f"{name} with {other}", *target, show(other, "red"))
        net.condition(f"{name} against {other}", *target, show(other, "green"))
    return net


def practise(net: ns.Network, frequencies: dict[str, int], **options: Any) -> ns.Training:
    """Train on one dimension at a time. Only those dimensions' pathways learn."""
    patterns = [
        ns.Pattern({f"task:{name}": 1, f"{name} input": answer}, {"output": answer}, frequency)
        for name, frequency in frequencies.items()
        for answer in np.eye(2)
    ]
    linked = {*frequencies} | {each.source for each in net.links if each.target == "output"}
    fixed = [("task", name) for name in linked]
    for name in linked - {*frequencies}:
        fixed += [(f"{name} input", name), (name, "output")]
    add = [(name, "output") for name in frequencies]
    return ns.train(net, patterns, rate=0.1, fixed=fixed, add=add, biases=False, **options)


def mean_rt(model: ns.Network, condition: str) -> float:
    return 1000 * float(ns.predict(model, condition).mean_rt(condition, correct=True))


def cohen_training(seed: int | None = 0) -> ns.Report:
    """Training Cohen's network: practice makes a pathway fast, and then makes it interfere."""
    adult = practise(untrained(), FREQUENCIES, epochs=EPOCHS, seed=seed)
    epochs = [trials // 2 for trials in PRACTICE]
    shapes = practise(adult.model, {"shape": 1}, epochs=epochs[-1], snapshots=epochs, seed=seed)

    def row(condition: str, measure: str, unit: str, value: float, **more: float) -> dict[str, Any]:
        return {"condition": condition, "measure": measure, "unit": unit, "model": value, **more}

    weights = [
        row(name, measure, "weight", adult.weights(*link).abs().mean(axis=None), published=value)
        for name, values in PUBLISHED.items()
        for measure, link, value in zip(
            ("input_weight", "output_weight"),
            ((f"{name} input", name), (name, "output")),
            values,
            strict=True,
        )
    ]
    times = [
        row(condition, "mean_correct_rt", "ms", mean_rt(adult.model, condition))
        for name, other in permutations(FREQUENCIES)
        for condition in (f"{name} alone", f"{name} against {other}", f"{name} with {other}")
    ]
    course = pd.DataFrame(
        {
            "trials": 2 * epoch,
            "naming": name,
            "rt": (alone := mean_rt(model, f"{name} alone")),
            "interference": mean_rt(model, f"{name} against {other}") - alone,
        }
        for epoch, model in shapes.snapshots.items()
        for name, other in permutations(["shape", "colour"])
    )
    interference = [
        row(f"{each.naming}, {each.trials:,} trials", "interference", "ms", each.interference)
        for each in course[course["trials"].isin(DAYS)].itertuples()
    ]
    practice = course.query("naming == 'shape'")
    logs = np.log(practice["trials"]), np.log(practice["rt"] - 1000 * TER)
    law = [
        row("shape", "power_law_exponent", "slope", np.polyfit(*logs, 1)[0]),
        row("shape", "power_law_r2", "proportion", np.corrcoef(*logs)[0, 1] ** 2),
    ]

    def draw(column: str, label: str) -> Any:
        ax = ns.plots.curves(course, "trials", column, "naming")
        ax.set(xlabel="Trials of practice on shapes", ylabel=label, xscale="log")
        ax.set_xticks(DAYS, map(str, DAYS))
        return ax

    report = ns.Report("Training the Stroop network of Cohen, Dunbar & McClelland (1990)")
    report.text(
        "The network learns to name colours and to read words by backpropagation, one dimension "
        "at a time. The procedure, and the 12 ms a cycle + 206 ms, are recalled stand-ins. That "
        "words are 4.5 times as frequent, and the length of training, are recalibrated to the two "
        "published output weights, which come from public re-implementations."
    )
    report.table("cohen-training", ns.results_table("cohen-training", weights + times))
    report.figure("cohen-learning", lambda: ns.plots.learning_curve(adult), "Colours and words.")
    report.text(
        "It then learns to give the colours' names to shapes, as people did for MacLeod & Dunbar "
        "(1988). At first colours interfere with naming shapes, and in the end shapes interfere "
        "with naming colours. Nothing here is fitted. The power law is that of the decision time."
    )
    report.table("cohen-practice", ns.results_table("cohen-training", interference + law))
    report.figure("cohen-reversal", lambda: draw("interference", "Interference (ms)"))
    return report.figure("cohen-speeding", lambda: draw("rt", "Mean RT alone (ms)"))
