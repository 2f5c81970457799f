import networkx
import numpy as np
import pytest

import netsim as ns

COLOURS = ["red", "blue", "green", "yellow"]


def plain_sequence(pairs, graph, p):
    """Steps to a threshold of 0.1, and each trial's traces. `graph` has SLAM's own links."""
    weights, at = networkx.to_numpy_array(graph), {name: k for k, name in enumerate(graph)}
    names, pretrial = [at[f"motor:{x}"] for x in COLOURS], at["motor:pretrial"]
    places = [[at[f"colour-position:{x} {side}"] for side in ("left", "right")] for x in COLOURS]
    traces, rows = np.zeros(4), []
    for pair in pairs:
        steady, flash = np.zeros((2, len(at)))
        steady[[at[f"colour:{x}"] for x in COLOURS]] = p["attribute_set"]
        steady[at["form:square"]], steady[names] = p["cue"], -0.006 * traces
        for x, form, side in zip(pair, ("square", "circle"), ("left", "right"), strict=True):
            shown = f"colour-position:{x} {side}", f"form-colour:{form} {x}"
            flash[[at[each] for each in (*shown, f"form-position:{form} {side}")]] = p["stimulus"]
        a, seen, steps = np.eye(len(at))[pretrial], 0, 0
        while a[names].max() < 0.1:
            net = a @ weights + steady + flash * (steps < 6)
            a = np.clip(a * (1 - p["decay"]) + net * np.where(net > 0, 1 - a, a), 0, 1)
            seen, steps = seen + a[places].sum(axis=1), steps + 1
        rows.append([steps, *traces])
        traces = seen * (np.arange(4) != a[names].argmax())
    return rows


def test_a_noiseless_sequence_is_that_of_a_plain_loop():
    model, rng = ns.load("negative-priming"), np.random.default_rng(0)
    model.respond(ns.threshold(model.modules["motor"][COLOURS], 0.1))
    pairs = [rng.choice(COLOURS, 2, replace=False) for _ in range(30)]
    ours = ns.simulate(model, sequence=[" beside ".join(pair) for pair in pairs])
    expected = plain_sequence(pairs, ns.load("slam", colours=COLOURS).graph(), model.params)
    assert ours["rt"].nunique() > 1
    ours = ours.assign(rt=ours["rt"] / 0.025)[["rt", *(f"ignored_{x}" for x in COLOURS)]]
    np.testing.assert_allclose(ours, expected, atol=1e-8)


def test_only_an_ignored_colour_is_slower_and_only_with_memory():
    ignored, *others = ns.results_of(ns.run("negative-priming"))["model"]
    assert ignored == pytest.approx(20, abs=5)
    assert np.abs(others).max() < 3
