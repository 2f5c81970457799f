"""The report of a double pass."""

import pandas as pd

from ..analyses.doublepass.pairs import MEASURES, averaged
from ..analyses.doublepass.result import ESTIMATES, DoublePass
from .figures import later
from .report import Report

_LEVEL = 0.05


def double_pass_report(result: DoublePass, trials: None = None) -> Report:
    table, report = result.table(), Report(f"Double pass ({result.model_name})")
    observed = table[["subject", "pairs", "unpaired", "over_twice", *MEASURES]]
    report.text(_summary(table))
    report.table("conditions", result.by_condition(), "Agreement by condition.")
    report.table("agreement", observed, "Agreement by subject.")
    report.table(
        "sources",
        table[["subject", *ESTIMATES, "note"]],
        "Drift variability from the joint likelihood of the pairs, with 95% limits. "
        "eta_from_curves is the reading from the accuracy-agreement curves, which is too "
        "low when there is internal variability.",
    )
    if table["eta_external"].isna().all():
        return report
    report.table("parameters", result.parameters(), "The other fitted parameters.")
    report.figure(
        "sources",
        later("variability_sources", table),
        "Each subject's estimates, with 95% intervals.",
    )
    return report.figure(
        "curves",
        lambda: later("accuracy_agreement", result.curves(), result.by_condition(True))(),
        "Each subject's conditions, on the curves of a constant drift with the median a and "
        "s_z. Each curve is labelled with its external eta.",
    )


def _summary(table: pd.DataFrame) -> str:
    counts, overall = table[["pairs", "unpaired", "over_twice"]].sum(), averaged(table)
    sentences = [
        f"Of {counts['pairs']:,} pairs, {overall['agreement']:.3f} agree, against "
        f"{overall['chance_agreement']:.3f} by chance.",
        f"Items with only one response: {counts['unpaired']:,}. With more than two: "
        f"{counts['over_twice']:,}. The fits use every response, and agreement the first two.",
        f"External variability is above zero (p < {_LEVEL}) in "
        f"{(table['p_external'] < _LEVEL).sum()} of {table['p_external'].count()} fitted subjects.",
    ]
    for note, count in table["note"][table["note"] != ""].value_counts().items():
        sentences.append(f"Marked “{note}”: {count} of {len(table)}.")
    return " ".join(sentences)
