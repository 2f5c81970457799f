"""Refitting SLAM's weights to the tables of Phaf, van der Heijden & Hudson (1990)."""

import pandas as pd

import netsim as ns

from . import slam_tables as tables

WEIGHTS = [
    "decay",
    *(f"{level}_rivalry" for level in ("mapping", "feature", "motor")),
    *(f"{x}_{sign}" for x in ("up", "down", "motor", "word") for sign in ("excite", "inhibit")),
]
_PINNED_DOWN = 0.1  # The largest standard error, as a share of the estimate.


def calibration() -> ns.Report:
    """SLAM: refit the 12 weights to the published tables, and predict each table from the rest."""
    models = [tables.model_for(1), tables.model_for(tables.STROOP_TABLE)]
    cells = targets()
    whole = ns.calibrate(models, cells, WEIGHTS)
    weights = whole.estimates.rename(columns={"start": "default"})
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
            f"default weights, and ends at a chi-square of {whole.chi_square:.1f}. The defaults "
            "stay as they are."
        )
        .table("weights", weights, "Pinned down: the standard error is under a tenth of the value.")
        .text("The standard errors come from local slopes, and are rough: the surface has kinks.")
        .heading("Each table predicted from the others")
        .text(
            "Every search is local and starts from the defaults, which have seen all the tables, "
            "so these predictions are optimistic. Only Table 14 has words: held out, it keeps the "
            "default word weights. Conditions with conflict lie near a tipping "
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
