"""SLAM in schemes of our own: those missing from our copy, and those the paper could not run."""

from typing import Any

import pandas as pd

import netsim as ns

from .slam_tables import RECALIBRATED, Row, keys_of, model_for, outcomes, scored

_OURS = (
    "These schemes are our own, and there are no published numbers to set beside them. They use "
    "the default, robust weights."
)
_DISTRACTORS = {"congruent": "red", "control": None, "incongruent": "blue"}


def stroop_separated(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, our own scheme: Dyer's Stroop task, with the word beside the colour."""
    model: Any = ns.load("slam-stroop")
    flash = 4 * model.step
    for name, word in _DISTRACTORS.items():
        scheme = model.scheme(name, correct="red").name("colour")
        scheme.show(colour="red", form="square", position="left", duration=flash)
        scheme.show(word=word, form=None if word else "circle", position="right", duration=flash)
    rows = _rows(model, list(_DISTRACTORS), trials, seed)
    return _report("stroop-separated", "a word beside the colour", rows).text(
        "A coloured form and a black word appear on opposite sides for 100 ms, after Dyer (1973). "
        "The control has a black form in place of the word. People show smaller effects than with "
        "integral stimuli. So does the model, but its interference all but vanishes."
    )


def stroop_soa(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, our own scheme: the Stroop task with the distractor from 400 ms early to 400 late."""
    model: Any = ns.load("slam-stroop")
    flash, soa = 4 * model.step, ns.Param("soa", 0, seconds=True)
    overlap = {"onset": ns.maximum(soa, 0), "duration": ns.maximum(flash - abs(soa), 0)}
    names = []
    for kind, other in _DISTRACTORS.items():
        shape = {"word": other} if other else {"form": "square"}
        naming = model.scheme(f"naming_{kind}", correct="red").name("colour")
        naming.show(colour="red", position="left", duration=flash)
        naming.show(**shape, position="left", onset=soa, duration=flash)
        naming.show(**shape, colour="red", **overlap)
        reading = model.scheme(f"reading_{kind}", correct="red").read()
        reading.show(word="red", position="left", duration=flash)
        if other:
            reading.show(colour=other, position="left", onset=soa, duration=flash)
            reading.show(word="red", colour=other, **overlap)
        names += [f"naming_{kind}", f"reading_{kind}"]
    rows = [
        row | {"condition": f"{row['condition']}_soa{ms}", "soa": ms}
        for k, ms in enumerate(range(-400, 401, 100))
        for row in _rows(model.set(soa=ms / 1000), sorted(names), trials, _next(seed, k))
    ]
    report = _report("stroop-soa", "Stroop stimuli at nine SOAs", rows).text(
        "Word and colour each last 100 ms, and the SOA is the distractor's delay. At SOA 0 this is "
        "Table 13. In people (Glaser & Glaser, 1982), interference in naming peaks between 0 and "
        "+100 ms and is gone by +300 ms, and reading is flat. Their stimuli stayed on until the "
        "response, as do some of those in slam.robustness."
    )

    def curves(measure: str, label: str) -> Any:
        table = pd.DataFrame(rows).query("measure == @measure")
        table["kind"] = table["condition"].str.partition("_soa")[0]
        table = table.rename(columns={"soa": "SOA (ms)", "model": label})
        return ns.plots.curves(table, "SOA (ms)", label, by="kind")

    report.figure("stroop-soa-rt", lambda: curves("mean_correct_rt", "RT (ms)"), "Mean correct RT.")
    return report.figure("stroop-soa-accuracy", lambda: curves("accuracy", "accuracy"), "Accuracy.")


def position_words(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, our own schemes: name where LEFT or RIGHT is, and the ink of a word with a form."""
    places = ns.load("slam-stroop", words=["left", "right"])
    formed: Any = ns.load("slam-stroop")
    for name, word in _DISTRACTORS.items():
        scheme = formed.scheme(f"form_{name}", "red", word).name("colour")
        scheme.show(word=word, colour="red", form="square", position="left", duration=0.1)
    rows = [
        row | {"condition": f"position_{row['condition']}"}
        for row in _rows(places, list(places.conditions), trials, _next(seed, 0))
    ]
    rows += _rows(formed, [f"form_{name}" for name in _DISTRACTORS], trials, _next(seed, 1))
    return _report("position-words", "position words, and words with a form", rows).text(
        "The paper notes that position words interfere with naming positions, but not the reverse. "
        "Its dimensions are all alike, so the model gives the times of the colour task. A word "
        "that also has a form is held by all three word modules."
    )


def variants(trials: int | None = None, seed: int | None = None) -> ns.Report:
    """SLAM, our own schemes: a third colour, neutral reading, four-choice Stroop and a lesion."""
    asked = ["red", "blue"]
    three: Any = ns.load("slam", colours=[*asked, "green"])
    for kind, other in (("congruent", "red"), ("irrelevant", "green"), ("incongruent", "blue")):
        scheme = three.scheme(kind, correct="red").name("colour", of="square", among=asked)
        scheme.show(colour="red", form="square", position="left", duration=6 * three.step)
        scheme.show(colour=other, form="circle", position="right", duration=6 * three.step)

    inked: Any = ns.load("slam-stroop", colours=[*asked, "black"], words=asked)
    for kind, ink in (("congruent", "red"), ("neutral", "black"), ("incongruent", "blue")):
        scheme = inked.scheme(kind, correct="red").read(among=asked)
        scheme.show(word="red", colour=ink, position="left", duration=4 * inked.step)

    four = ns.load("slam-stroop", colours=[*asked, "green", "yellow"])
    runs = {
        "third_colour": (three, ["congruent", "irrelevant", "incongruent"]),
        "reading": (inked, ["congruent", "neutral", "incongruent"]),
        "four_choice": (four, ["congruent", "neutral", "incongruent"]),
        "no_down_inhibit": (model_for(12, "robust").set(down_inhibit=0), keys_of(12)),
    }
    rows = [
        row | {"condition": f"{label}_{row['condition'].removeprefix('12 ')}"}
        for k, (label, (model, conditions)) in enumerate(runs.items())
        for row in _rows(model, conditions, trials, _next(seed, k))
    ]
    return _report("variants", "larger networks and a lesion", rows).text(
        "third_colour is Table 4 with a colour outside the attribute set. reading adds black ink "
        "as the neutral condition. four_choice is colour naming with four colours and words. "
        "The inhibition that n features send is scaled by 2/n, which is our own extension. "
        "no_down_inhibit is Table 12 without the inhibition from the second level to the first, "
        "which the paper suggests may prolong interference. With these weights it hardly does."
    )


def _next(seed: int | None, run: int) -> int | None:
    """Runs whose conditions share names need seeds of their own to be independent."""
    return None if seed is None else 100 * seed + run


def _rows(model: Any, conditions: list[str], trials: int | None, seed: int | None) -> list[Row]:
    return [
        {"condition": name, **row}
        for name, given in outcomes(model, conditions, trials, seed).items()
        for row in scored(given, model.conditions[name].correct, trials)
    ]


def _report(part: str, title: str, rows: list[Row]) -> ns.Report:
    report = ns.Report(f"SLAM, our own schemes: {title}").text(f"{_OURS} {RECALIBRATED}")
    return report.table(part, ns.results_table(f"slam.{part}", rows))
