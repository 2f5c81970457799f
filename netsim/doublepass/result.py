"""What a double-pass analysis found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd

import netsim as ns

from ..describe.diffusion import diffusion
from .curves import agreement_curves
from .pairs import MEASURES, Pairs, averaged

if TYPE_CHECKING:
    from ..reports import Report

_ETAS = [
    f"eta_{source}{end}" for source in ("external", "internal") for end in ("", "_low", "_high")
]
_ESTIMATES = [*_ETAS, "p_external", "eta_from_curves"]
_LEVEL = 0.05


@dataclass(frozen=True)
class Subject:
    """One subject's results. If there are no estimates, the note says why."""

    pairs: Pairs
    note: str
    estimates: dict[str, float] = field(default_factory=dict)
    params: dict[str, float] = field(default_factory=dict)
    shape: dict[str, float] = field(default_factory=dict)  # The parameters of the curves.


class DoublePass:
    """The result of `ns.double_pass`."""

    def __init__(self, subjects: Mapping[str, Subject], model_name: str) -> None:
        self._subjects, self._model_name = dict(subjects), model_name

    def table(self) -> pd.DataFrame:
        """A row for each subject.

        It has the counts of items, the observed agreement, `eta_external` and `eta_internal` with
        their 95% limits, `p_external` for the test against no external variability,
        `eta_from_curves`, and a `note` where the estimates are missing or weak.
        """
        rows = [
            {"subject": name, **each.pairs.counts, **averaged(each.pairs.by_condition)}
            | {column: each.estimates.get(column, float("nan")) for column in _ESTIMATES}
            | {"note": each.note}
            for name, each in self._subjects.items()
        ]
        return pd.DataFrame(rows)

    def by_condition(self, by_subject: bool = False) -> pd.DataFrame:
        """The observed `accuracy`, `agreement`, `chance_agreement` and `rt_correlation`.

        Each is worked out within a subject. Unless `by_subject`, subjects are then averaged in
        proportion to their pairs.
        """
        table = pd.DataFrame(
            {"subject": name, **row}
            for name, each in self._subjects.items()
            for row in each.pairs.by_condition.to_dict("records")
        )
        if by_subject:
            return table
        return pd.DataFrame(
            {"condition": name, "pairs": part["pairs"].sum(), **averaged(part)}
            for name, part in table.groupby("condition", sort=False)
        )

    def parameters(self) -> pd.DataFrame:
        """Each subject's other fitted parameters, share of contaminants and log likelihood."""
        return pd.DataFrame({"subject": k, **each.params} for k, each in self._subjects.items())

    def report(self) -> Report:
        """The tables, a summary in words, and figures."""
        table, report = self.table(), ns.Report(f"Double pass ({self._model_name})")
        observed = table[["subject", "pairs", "unpaired", "over_twice", *MEASURES]]
        report.text(_summary(table))
        report.table("conditions", self.by_condition(), "Agreement by condition.")
        report.table("agreement", observed, "Agreement by subject.")
        report.table(
            "sources",
            table[["subject", *_ESTIMATES, "note"]],
            "Drift variability from the joint likelihood of the pairs, with 95% limits. "
            "eta_from_curves is the reading from the accuracy-agreement curves, which is too "
            "low when there is internal variability.",
        )
        if table["eta_external"].isna().all():
            return report
        report.table("parameters", self.parameters(), "The other fitted parameters.")
        report.figure(
            "sources",
            lambda: ns.plots.variability_sources(table),
            "Each subject's estimates, with 95% intervals.",
        )
        return report.figure(
            "curves",
            self._draw_curves,
            "Each subject's conditions, on the curves of a constant drift with the median a and "
            "s_z. Each curve is labelled with its external eta.",
        )

    def _draw_curves(self) -> Any:
        shapes = pd.DataFrame(each.shape for each in self._subjects.values() if each.shape)
        curves = agreement_curves(diffusion(0).set(**shapes.median()))
        return ns.plots.accuracy_agreement(curves, self.by_condition(by_subject=True))

    def __repr__(self) -> str:
        return str(self.table().to_string(index=False, float_format="%.3f", na_rep=""))

    def _repr_html_(self) -> str:
        return str(self.table().to_html(index=False, float_format="%.3f", na_rep=""))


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
