"""What leak and inhibition do in the leaky competing accumulator (Usher & McClelland, 2001)."""

from typing import Any

import netsim as ns

from .behaviour import behaviour

VARIANTS: dict[str, dict[str, Any]] = {
    "default": {},
    "no leak or inhibition": {"leak": 0, "inhibition": 0},
    "strong leak": {"leak": 2},
    "strong inhibition": {"inhibition": 2},
}


def lca(trials: int = 5000, seed: int | None = 0) -> ns.Report:
    """The leaky competing accumulator: three choices, as leak and inhibition vary."""
    model = ns.load("lca")
    shown = model.conditions["default"]
    for name, values in VARIANTS.items():
        model.condition(name, *shown.stimuli, correct=shown.correct, **values)
    prediction = ns.predict(model, trials=trials, seed=seed)

    report = ns.Report("The leaky competing accumulator (Usher & McClelland, 2001)")
    report.text(
        f"{trials:,} trials a condition. The values are an illustration, so there are no published "
        "numbers to meet. By default leak and inhibition are both 0.5; a strong one is 2."
    )
    report.table("lca", ns.results_table("lca", behaviour(prediction, {})))
    report.table("lca-responses", prediction.by_response(), "Each response, with times in seconds.")
    report.figure(
        "lca-trial",
        lambda: ns.plots.time_courses(ns.record(model, "units", "default", until=1, seed=seed)),
        "One trial, continued past the threshold of 1.",
    )
    return report.figure("lca-distributions", lambda: ns.plots.distributions(prediction))
