"""What a double-pass analysis found."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from ...inference.display import Block, Displayed
from ...inference.procedure import Procedure
from ...model import Network, diffusion
from .curves import agreement_curves
from .pairs import Pairs, averaged

_ETAS = [
    f"eta_{source}{end}" for source in ("external", "internal") for end in ("", "_low", "_high")
]
ESTIMATES = [*_ETAS, "p_external", "eta_from_curves"]


@dataclass(frozen=True)
class Subject:
    """One subject's results. If there are no estimates, the note says why."""

    pairs: Pairs
    note: str
    estimates: dict[str, float] = field(default_factory=dict)
    params: dict[str, float] = field(default_factory=dict)
    shape: dict[str, float] = field(default_factory=dict)  # The parameters of the curves.
    procedure: Procedure | None = None


class DoublePass(Displayed):
    """The result of `ns.double_pass`.

    Attributes:
        model: As it was given.
        fitted_model: With the biases that the analysis adds, before any subject's estimates.
        procedures: How each subject with estimates was fitted.
    """

    def __init__(self, subjects: Mapping[str, Subject], model: Network, fitted: Network) -> None:
        self._subjects, self.model, self.fitted_model = dict(subjects), model, fitted
        self.model_name = model.name
        self.procedures = [each.procedure for each in subjects.values() if each.procedure]

    def table(self) -> pd.DataFrame:
        """A row for each subject.

        It has the counts of items, the observed agreement, `eta_external` and `eta_internal` with
        their 95% limits, `p_external` for the test against no external variability,
        `eta_from_curves`, and a `note` where the estimates are missing or weak.
        """
        rows = [
            {"subject": name, **each.pairs.counts, **averaged(each.pairs.by_condition)}
            | {column: each.estimates.get(column, float("nan")) for column in ESTIMATES}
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

    def curves(self) -> pd.DataFrame:
        """The accuracy-agreement curves of a constant drift with the median `a` and `s_z`."""
        shapes = pd.DataFrame(each.shape for each in self._subjects.values() if each.shape)
        return agreement_curves(diffusion(0).set(**shapes.median()))

    def _blocks(self) -> list[Block]:
        return [self.table()]
