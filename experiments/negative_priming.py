"""Negative priming in SLAM, by a scheme of our own."""

import numpy as np

import netsim as ns


def negative_priming(subjects: int = 64, trials: int = 50, seed: int | None = 0) -> ns.Report:
    """Negative priming in SLAM: naming is slower for the colour that was just ignored."""
    model = ns.load("negative-priming")
    rows = []
    for suffix, variant in (("", model), (", no memory", model.without_memory())):
        done = ns.simulate(variant, trials, seed, subjects=subjects)
        for role in ("correct", "distractor"):
            colours = {name: getattr(each, role) for name, each in model.conditions.items()}
            done["target" if role == "correct" else role] = (
                done["condition"].map(colours).astype(str)
            )
        done = ns.with_previous(done, ["target", "distractor"]).query("correct and trial > 1")
        relations = {
            "target was ignored": done["target"] == done["previous_distractor"],
            "target was named": done["target"] == done["previous_target"],
        }
        done["relation"] = np.select(list(relations.values()), list(relations), "target is new")
        means = 1000 * done.pivot_table("rt", "subject", "relation", observed=True)
        for relation in relations:
            cost = means[relation] - means["target is new"]
            value = {"unit": "ms", "model": cost.mean(), "model_se": cost.sem()}
            rows.append({"condition": relation + suffix, "measure": "slowing", **value})
    results = ns.results_table("negative-priming", rows)

    report = ns.Report("Negative priming in SLAM")
    report.text(
        f"{subjects:,} simulated people name the colour of a square and ignore that of a circle, "
        f"{trials:,} times for each pair of four colours. SLAM has no memory, so the scheme is our "
        "own: the name of a colour that was seen but not named stays inhibited for one trial. Its "
        "strength is a stand-in, chosen to give about 20 ms. So the effect is built in, and is no "
        "prediction of SLAM. Slowing is against targets that were not on the trial before."
    )
    report.table("negative-priming", results)
    return report.figure("priming-slowing", lambda: ns.plots.against_published(results, "slowing"))
