"""SLAM's published presentation schemes and results (Phaf, van der Heijden & Hudson, 1990)."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from math import hypot, nan
from pathlib import Path
from typing import Any

import pandas as pd

import netsim as ns

RECALIBRATED = (
    "The weights are recalibrated to the paper's simulation tables, as our copy lacks the "
    "published ones. Agreement with those tables is therefore in-sample."
)
TWO_SETS = (
    'The column model uses weights="tables", which were fitted to these tables alone. The column '
    "default uses the robust weights that ns.load gives, which also hold in other schemes."
)
PAPER_TRIALS = 50
LAST_IN_ITERATIONS, STROOP_TABLE = 3, 14

_INTERCEPT_SE = 20  # In ms. The paper adds this doubt about `ter` to every standard error in ms.
_RAREST_LISTED = 0.001

Row = dict[str, Any]


def read(name: str) -> pd.DataFrame:
    return pd.read_csv(Path(__file__).with_name("published") / f"slam_{name}.csv")


@functools.cache
def published(name: str) -> pd.DataFrame:
    """The "schemes" or the "published" results. A `key` tells like-named conditions apart."""
    table = read(name)
    return table.assign(key=table["table"].astype(str) + " " + table["condition"])


@functools.cache
def _with_published_schemes(name: str, network: str, weights: str) -> Any:
    schemes = published("schemes").query("network == @network")
    model = ns.load(name, weights=weights)
    return with_schemes(model, schemes, {"14 reading_incongruent": "RC2"})


def with_schemes(model: Any, schemes: pd.DataFrame, answers: Mapping[str, str]) -> Any:
    """The model with these schemes as its only conditions. RC1 is right, unless `answers` differ.

    All schemes share one set of stimuli and differ in factors, so they are solved together.
    """
    model = model.copy()
    model.conditions.clear()
    stimuli = []
    for code in schemes["element"].unique():
        module, element = model.element(code)
        level, onset, length = (ns.Factor(f"{code}_{x}", 0) for x in ("level", "onset", "length"))
        target = model.modules[module][element]
        stimuli.append(ns.stimulus(target, level, onset * model.step, length * model.step))
    factors: dict[str, dict[str, float]] = {}
    for line in schemes.itertuples():
        factors.setdefault(line.key, {}).update(
            {
                f"{line.element}_level": line.strength,
                f"{line.element}_onset": line.start - line.clock_start,
                f"{line.element}_length": line.duration,
            }
        )
    for key, values in factors.items():
        correct = model.element(answers.get(key, "RC1"))[1]
        model.condition(key, *stimuli, correct=correct, **values)
    return model


def model_for(table: int, weights: str = "tables") -> Any:
    """The table's network, with every scheme of that network as a condition like "5 single"."""
    names = ("slam-stroop", "stroop") if table == STROOP_TABLE else ("slam", "filtering")
    return _with_published_schemes(*names, weights).copy()


def keys_of(table: int) -> list[str]:
    schemes = published("schemes")
    return list(schemes["key"][schemes["table"] == table].unique())


def outcomes(
    model: ns.Network, conditions: Sequence[str], trials: int | None, seed: int | None
) -> dict[str, dict[str, Row]]:
    """By condition and response: `probability`, `mean_rt` and `sd_rt`. Exact without `trials`."""
    if trials is None:
        table = ns.predict(model, conditions).by_response()
    else:
        simulated = ns.simulate(model, trials, seed, conditions)
        rts = simulated.groupby(["condition", "response"], observed=True)["rt"]
        table = rts.agg(probability="size", mean_rt="mean", sd_rt="std").reset_index()
        table["probability"] /= trials
    found: dict[str, dict[str, Row]] = {name: {} for name in conditions}
    for row in table.to_dict("records"):
        found[row["condition"]][row["response"]] = row
    return found


def scored(given: Mapping[str, Row], correct: str, trials: int | None) -> tuple[Row, Row]:
    """One condition's mean correct RT and its accuracy, as rows of a results table."""
    right = given.get(correct, {})
    answered = sum(each["probability"] for each in given.values()) or nan
    accuracy = right.get("probability", 0) / answered
    return (
        {"measure": "mean_correct_rt", **_in_ms(right, trials)},
        {"measure": "accuracy", "unit": "proportion", "model": accuracy},
    )


def results(
    experiment: str,
    table: int,
    trials: int | None = None,
    seed: int | None = None,
    weights: str = "tables",
) -> pd.DataFrame:
    """One table rerun, beside the paper's numbers. `z` is the gap in the paper's sampling SEs."""
    model, rows = model_for(table, weights), []
    paper = {
        (row["key"], row["response"]): row for row in published("published").to_dict("records")
    }
    for key, given in outcomes(model, keys_of(table), trials, seed).items():
        printed = {response: row for (where, response), row in paper.items() if where == key}
        if table <= LAST_IN_ITERATIONS:
            found = list(_by_response(model, given, printed, trials, in_iterations=True))
        else:
            rt, accuracy = scored(given, model.conditions[key].correct, trials)
            found = _beside_paper(rt, accuracy, printed["correct"]) if printed else [rt, accuracy]
            if accuracy["model"] < 1 - _RAREST_LISTED:
                found += _by_response(model, given, {}, trials, in_iterations=False)
        rows += [{"condition": key.partition(" ")[2], "table": table, **row} for row in found]
    return ns.results_table(experiment, rows)


def beside_default(
    experiment: str, table: int, trials: int | None, seed: int | None
) -> pd.DataFrame:
    """The `results` of the table-fitted weights, with the default weights' exact values."""
    fitted, default = results(experiment, table, trials, seed), results("", table, weights="robust")
    keys = [
        name for name in ("condition", "measure", "response") if name in fitted and name in default
    ]
    default = default.drop_duplicates(keys)[[*keys, "model"]].rename(columns={"model": "default"})
    return fitted.merge(default, how="left", on=keys)


def sampling_se(printed_ms: float) -> float:
    """The part of a standard error printed in ms that comes from sampling 50 trials."""
    return float((printed_ms**2 - _INTERCEPT_SE**2) ** 0.5)


def _standard_error(outcome: Row, trials: int) -> float:
    return float(outcome["sd_rt"] / (outcome["probability"] * trials) ** 0.5) if outcome else nan


def _in_ms(outcome: Row, trials: int | None) -> Row:
    row = {"unit": "ms", "model": 1000 * outcome.get("mean_rt", nan)}
    if trials:
        row["model_se"] = hypot(1000 * _standard_error(outcome, trials), _INTERCEPT_SE)
    return row


def _in_iterations(model: ns.Network, outcome: Row, printed: Row, trials: int | None) -> Row:
    step, ter = model.params["step"], model.params["ter"]
    row = {"unit": "iterations", "model": (outcome.get("mean_rt", nan) - ter) / step}
    if trials:
        row["model_se"] = _standard_error(outcome, trials) / step
    mean, se = printed.get("rt", nan), printed.get("se", nan)
    row |= {"published": mean, "published_se": se}
    if pd.isna(se) and pd.notna(mean):  # One mean, of two trials, has none: use the model's SD.
        se = outcome.get("sd_rt", nan) / step / printed["count"] ** 0.5 or nan
    return row | {"z": (row["model"] - mean) / se}


def _beside_paper(rt: Row, accuracy: Row, printed: Row) -> list[Row]:
    z = (rt["model"] - printed["rt"]) / sampling_se(printed["se"])
    right, human = (1 - printed[name] / 100 for name in ("error_pct", "human_error_pct"))
    means = {
        "published": printed["rt"],
        "human": printed["human_rt"],
        "human_se": printed["human_se"],
    }
    return [
        rt | means | {"published_se": printed["se"], "z": z},
        accuracy | {"published": right, "human": human},
    ]


def _by_response(
    model: Any,
    given: Mapping[str, Row],
    printed: Mapping[str, Row],
    trials: int | None,
    in_iterations: bool,
) -> Iterator[Row]:
    def chance(code: str, value: float) -> Row:
        share = printed.get(code, {}).get("count", nan) / PAPER_TRIALS
        row = {"response": code, "measure": "probability", "unit": "proportion"}
        return row | {"model": value, "published": share}

    for code in ("RC1", "RC2", "RF1", "RF2", "RP1", "RP2"):
        outcome, cell = given.get(model.element(code)[1], {}), printed.get(code, {})
        is_given = outcome.get("probability", 0) >= _RAREST_LISTED
        if is_given or cell:
            yield chance(code, outcome.get("probability", 0.0))
        if is_given or cell.get("count"):
            time = (
                _in_iterations(model, outcome, cell, trials)
                if in_iterations
                else _in_ms(outcome, trials)
            )
            yield {"response": code, "measure": "mean_rt", **time}
    if "none" in printed:
        yield chance("none", max(round(1 - sum(x["probability"] for x in given.values()), 5), 0))
