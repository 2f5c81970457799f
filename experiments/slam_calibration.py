"""Refitting SLAM's weights to the tables of Phaf, van der Heijden & Hudson (1990)."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy

import netsim as ns

from . import slam_robustness as demands
from . import slam_tables as tables

# The table-fitted set ties the other three weights to these.
_OWN_TO_WORDS = ("word_down_excite", "word_down_inhibit", "word_rivalry")
WEIGHTS = [name for name in demands.WEIGHTS if name not in _OWN_TO_WORDS]
_PINNED_DOWN = 0.1  # The largest standard error, as a share of the estimate.
_LEAST_WEIGHT = 0.003  # The search runs on logs, so it cannot reach 0.
_NUDGE_PAIRS = 2
_PENALTY = 1000.0  # Far above a fair chi-square, about 130, so that the demands come first.
_NEVER_GIVEN_Z = 10.0  # For the mean RT of a response that is never given.


def calibration(generations: int = 0, population: int = 60, seed: int | None = 0) -> ns.Report:
    """SLAM: refit the table-fitted weights, or with `generations`, search for robust ones."""
    if generations:
        return _search(generations, population, seed)
    models = [tables.model_for(1), tables.model_for(tables.STROOP_TABLE)]
    cells = targets()
    whole = ns.calibrate(models, cells, WEIGHTS)
    weights = whole.estimates
    weights["pinned_down"] = weights["se"] < _PINNED_DOWN * weights["estimate"]

    folds = [
        ns.calibrate(models, cells.assign(held_out=cells["table"] == number), WEIGHTS).targets
        for number in cells["table"].unique()
    ]
    held_out = pd.concat(fold[fold["held_out"]] for fold in folds)
    gaps = pd.DataFrame({"refit": whole.targets["z"], "held_out": held_out["z"]}).abs()
    by_table = gaps.groupby(cells["table"]).agg(lambda z: (z**2).mean() ** 0.5).add_suffix("_rms_z")
    by_table["held_out_largest_z"] = gaps["held_out"].groupby(cells["table"]).max()
    by_table["never_given"] = gaps["held_out"].isna().groupby(cells["table"]).sum()
    results = ns.results_table("slam-calibration", map(_as_printed, held_out.to_dict("records")))

    return (
        ns.Report("SLAM: calibrating the weights")
        .text(
            f"{tables.RECALIBRATED} This refit to {len(cells)} means and counts starts from the "
            f'set weights="tables", and ends at a chi-square of {whole.chi_square:.1f}.'
        )
        .table("weights", weights, "Pinned down: the standard error is under a tenth of the value.")
        .text("The standard errors come from local slopes, and are rough: the surface has kinks.")
        .heading("Each table predicted from the others")
        .text(
            "Every search is local and starts from that set, which has seen all the tables, "
            "so these predictions are optimistic. Only Table 14 has words: held out, it keeps the "
            "set's word weights. In this set, conditions with conflict lie near a tipping "
            "point, where a small change of weights can make the wrong colour win."
        )
        .table("by-table", by_table.reset_index(), "Gaps in the paper's sampling errors.")
        .table("held-out", results, "Model values come from the fit without that table.")
        .figure(
            "slam-held-out",
            lambda: ns.plots.against_published(results.query("unit == 'ms'"), "mean_rt"),
            "Held-out mean RTs, for the tables in ms.",
        )
    )


def _search(generations: int, population: int, seed: int | None) -> ns.Report:
    """Search all 15 weights globally, under the demands of slam.robustness."""
    for name, value, least in (("generations", generations, 1), ("population", population, 5)):
        if not isinstance(value, int) or value < least:
            raise ns.ModelError(f"{name} must be a whole number from {least} up, not {value!r}.")
    model, rng = ns.load("slam-stroop"), np.random.default_rng(seed)
    default = {name: model.params[name] for name in demands.WEIGHTS}
    ranges = [model.declared[name].search for name in default]
    low, high = np.log(np.maximum(np.array(ranges, float), _LEAST_WEIGHT)).T
    # Opposite pairs move every weight both ways. All candidates meet the same nudges.
    half = demands.nudge_factors(_NUDGE_PAIRS, rng)
    factors = np.vstack([np.ones(len(default)), half, 2 - half])

    def named(logs: Any) -> dict[str, float]:
        return dict(zip(default, np.exp(logs).tolist(), strict=True))

    found = scipy.optimize.differential_evolution(
        lambda logs: sum(costs(named(logs), factors).values()),
        list(zip(low, high, strict=True)),
        init=rng.uniform(low, high, (population, len(default))),
        x0=np.log(list(default.values())),
        maxiter=generations,
        polish=False,
        seed=rng,
    )
    sets = {"default": default, "found": named(found.x)}
    scores = pd.DataFrame({name: costs(each, factors) for name, each in sets.items()})
    return (
        ns.Report("SLAM: a global search for robust weights")
        .text(
            f"Differential evolution (Storn & Price, 1997), with generations={generations} and "
            f"population={population}. One member starts at the defaults, and the rest anywhere in "
            "the weights' ranges. A real search needs hundreds of generations of 60 or more, and "
            "takes hours. The defaults stay as they are."
        )
        .table("searched-weights", pd.DataFrame(sets).reset_index(names="parameter"))
        .table("costs", scores.reset_index(names="cost"), "The search lowers their sum.")
    )


def costs(weights: Mapping[str, float], factors: Any) -> dict[str, float]:
    """The chi-square against the paper's tables, and the penalties for demands that are unmet."""
    cells, gaps = targets(), []
    for is_stroop, part in cells.groupby(cells["table"] == tables.STROOP_TABLE):
        model = tables.model_for(tables.STROOP_TABLE if is_stroop else 1)
        own = {name: value for name, value in weights.items() if name in model.declared}
        prediction = ns.predict(model.set(**own), quiet=True)
        for cell in part.itertuples():
            value = getattr(prediction, cell.measure)(cell.condition, response=cell.response)
            gaps.append((value - cell.target) / cell.se)
    found = demands.outcomes(weights, factors)
    shortfall = (demands.LEAST_CORRECT - found["correct"]).clip(lower=0)
    disorder = ~(demands.order_gaps(found) > 0)
    return {
        "chi-square": float((np.nan_to_num(gaps, nan=_NEVER_GIVEN_Z) ** 2).sum()),
        "wrong answers": _PENALTY * float(shortfall.sum()),
        "wrong order": _PENALTY * float(disorder.sum()),
    }


def targets() -> pd.DataFrame:
    """The paper's mean RTs that have a standard error, and its counts, in seconds and shares."""
    rows: list[tables.Row] = []
    n = tables.PAPER_TRIALS
    models = {k: tables.model_for(k) for k in tables.published("published")["table"].unique()}
    for cell in tables.published("published").query("response != 'none'").to_dict("records"):
        model = models[cell["table"]]
        step, ter = model.params["step"], model.params["ter"]
        if cell["response"] == "correct":
            response, count = (
                model.conditions[cell["key"]].correct,
                n * (1 - cell["error_pct"] / 100),
            )
            rt, se = cell["rt"] / 1000, tables.sampling_se(cell["se"]) / 1000
        else:
            response, count = model.element(cell["response"])[1], cell["count"]
            rt, se = ter + step * cell["rt"], step * cell["se"]
        share = (count + 1) / (n + 2)  # Keeps a count of 0 or 50 from being certain.
        spread = (share * (1 - share) / n) ** 0.5
        common = {"table": cell["table"], "condition": cell["key"], "response": response}
        rows.append(common | {"measure": "probability", "target": count / n, "se": spread})
        rows.append(common | {"measure": "mean_rt", "target": rt, "se": se})
    return pd.DataFrame(rows).dropna(ignore_index=True)


def _as_printed(cell: tables.Row) -> tables.Row:
    unit, origin, scale = "proportion", 0.0, 1.0
    if cell["measure"] == "mean_rt" and cell["table"] > tables.LAST_IN_ITERATIONS:
        unit, scale = "ms", 0.001
    elif cell["measure"] == "mean_rt":
        params = ns.load("slam").params
        unit, origin, scale = "iterations", params["ter"], params["step"]
    model, published = ((cell[name] - origin) / scale for name in ("model", "target"))
    kept = {name: cell[name] for name in ("condition", "measure", "table", "response", "z")}
    return kept | {"unit": unit, "model": model, "published": published}
