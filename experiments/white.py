"""The five flanker experiments of White, Ratcliff & Starns (2011), and their Fig. 6."""

from functools import partial
from typing import Any

import pandas as pd

import netsim as ns

from . import white_figures as figures
from .white_tables import MEASURES_OF_FIT, GroupFit, group_fits, human_means

# For each measure: its unit, its scale from ours, and the columns of the human mean and SD.
_MEASURES = {
    "accuracy": ("proportion", 1, "accuracy", "accuracy_sd"),
    "mean_correct_rt": ("ms", 1000, "correct_rt_ms", "correct_rt_sd"),
    "mean_error_rt": ("ms", 1000, "error_rt_ms", "error_rt_sd"),
}
_METHOD = (
    "Each fit is a published set of group parameters, solved exactly in continuous time. Nothing "
    "is refitted. The paper prints no predicted means, so the published column is empty."
)
_AS_PRINTED = (
    "The χ² and aBIC are as printed. They cannot be recomputed, because the paper does not give "
    "the human quantiles. The other columns hold each fit's largest miss, as model − human."
)
_APPENDIX = "The fits marked A1, from Table A1, "


def exp1() -> ns.Report:
    """Flanker Experiment 1: congruent and incongruent arrows."""
    return _report(1, "the standard flanker task", "All conditions share all parameters.")


def exp2() -> ns.Report:
    """Flanker Experiment 2: a bias towards or away from the correct response."""
    return _report(2, "response bias", "The start moves by z1, toward the correct bound or away.")


def exp3() -> ns.Report:
    """Flanker Experiment 3: instructions for speed or for accuracy."""
    design = f"The blocks differ in a and ter. {_APPENDIX}also let the initial focus differ."
    return _report(3, "speed and accuracy", design)


def exp4() -> ns.Report:
    """Flanker Experiment 4: blocks with 66%, 50% or 33% congruent trials."""
    design = f"The blocks differ in initial focus. {_APPENDIX}vary the rate of selection instead."
    return _report(4, "the share of congruent trials", design)


def exp5() -> ns.Report:
    """Flanker Experiment 5: only the inner or only the outer flankers conflict."""
    design = "The outer flankers have their own input. The full fits add eta, s_z and s_t."
    report = _report(5, "inner and outer flankers", design)
    errors = report.tables["white.exp5"].query("measure == 'mean_error_rt'")
    by_condition = errors.pivot(index="fit", columns="condition", values=["model", "human"])
    ours, human = (by_condition[k]["inner"] - by_condition[k]["outer"] for k in ("model", "human"))
    return report.text(
        f"The slow errors of the inner condition do not reproduce. People's errors were "
        f"{human.mean():.0f} ms slower there than in the outer condition. In these fits that "
        f"difference is {ours.min():+.0f} to {ours.max():+.0f} ms."
    )


def fig6() -> ns.Report:
    """Flanker Fig. 6: why discrete selection makes too many errors against a bias."""
    fits = group_fits(2)
    human = human_means(2).query("block == 'away' and condition == 'incongruent'")
    table = _results("white.fig6", _predictions(fits, human), human).query("measure == 'accuracy'")
    misses = ", ".join(f"{row.fit} {row.miss:+.3f}" for row in table.itertuples())
    return (
        ns.Report("White, Ratcliff & Starns (2011), Fig. 6: incongruent trials against a bias")
        .text(
            "With Experiment 2's group parameters, the spotlight's drift improves from the start, "
            "while the dual process drifts the wrong way at full speed until it selects the "
            f"target. The misses in accuracy, as model − human, are: {misses}."
            "\n\nThe paper finds that both discrete models miss by more than the spotlight. With "
            "the group parameters that holds for the dual process, but not for DSTP. The paper's "
            "plotted predictions average fits to individuals, whose parameters it does not print."
        )
        .table("white.fig6", table.reset_index(drop=True))
        .figure(
            "white.fig6",
            partial(figures.bias, fits, table),
            "A: the drift on incongruent trials. B-D: the evidence without noise, from each "
            "start. E: accuracy when biased away, with the human mean as a line.",
        )
    )


def _report(number: int, topic: str, design: str) -> ns.Report:
    name, fits, human = f"white.exp{number}", group_fits(number), human_means(number)
    predictions = _predictions(fits, human)
    table = _results(name, predictions, human)
    return (
        ns.Report(f"White, Ratcliff & Starns (2011), Experiment {number}: {topic}")
        .text(f"{design} {_METHOD}")
        .table(name, table)
        .table("fits", _fits(fits, table), _AS_PRINTED)
        .table("parameters", _parameters(fits), "As printed: times in ms, and r_d per ms.")
        .figure(
            f"{name}-means",
            partial(figures.means, table),
            "Human means with one SD over participants, and each fit's prediction.",
        )
        .figure(
            f"{name}-quantiles",
            partial(figures.quantiles, predictions),
            "Predicted quantile probability functions. The human quantiles are not published.",
        )
        .text(_largest_misses(table))
    )


def _predictions(fits: list[GroupFit], human: pd.DataFrame) -> dict[str, dict[str, ns.Prediction]]:
    """By block, then by fit."""
    return {
        block: {fit.label: ns.predict(fit.model(block), list(rows["condition"])) for fit in fits}
        for block, rows in human.groupby("block", sort=False)
    }


def _results(
    name: str, predictions: dict[str, dict[str, ns.Prediction]], human: pd.DataFrame
) -> pd.DataFrame:
    people = {(row["block"], row["condition"]): row for row in human.to_dict("records")}
    rows = [
        {"condition": ours["condition"], "measure": measure, "unit": unit}
        | {"model": ours[measure] * scale, "human": theirs[mean], "fit": label, "block": block}
        | {"human_sd": theirs[sd], "miss": ours[measure] * scale - theirs[mean]}
        for block, by_fit in predictions.items()
        for label, prediction in by_fit.items()
        for ours in prediction.summary().to_dict("records")
        for theirs in [people[block, ours["condition"]]]
        for measure, (unit, scale, mean, sd) in _MEASURES.items()
    ]
    return ns.results_table(name, rows)


def _worst(table: pd.DataFrame) -> list[Any]:
    """For each measure, the row that is furthest from the human mean."""
    furthest = table["miss"].abs().groupby(table["measure"]).idxmax()
    return list(table.loc[furthest].itertuples())


def _fits(fits: list[GroupFit], table: pd.DataFrame) -> pd.DataFrame:
    rows = [
        {"fit": fit.label, "table": fit.table}
        | {name: fit.printed[name] for name in MEASURES_OF_FIT if name in fit.printed}
        | {f"{row.measure}_miss": row.miss for row in _worst(table[table["fit"] == fit.label])}
        for fit in fits
    ]
    return pd.DataFrame(rows)


def _parameters(fits: list[GroupFit]) -> pd.DataFrame:
    """As text, so that no digit is rounded away or added."""
    table = pd.DataFrame({fit.label: fit.printed for fit in fits})
    table = table.drop(index=list(MEASURES_OF_FIT), errors="ignore").sort_index()
    return table.map("{:g}".format, na_action="ignore").reset_index(names="parameter")


def _largest_misses(table: pd.DataFrame) -> str:
    phrases = []
    for row in _worst(table):
        shown = "{:.0f} ms" if row.unit == "ms" else "{:.3f}"
        place = ", ".join(filter(None, [row.fit, row.block, row.condition]))
        phrases.append(
            f"{row.measure} {shown.format(row.model)} against {shown.format(row.human)} ({place})"
        )
    return f"The largest misses of the human means: {'; '.join(phrases)}."
