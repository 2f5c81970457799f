"""Version 2 of the format of a fit. See `entries` for the rules, and `ns.Fit` for the meanings."""

import math
from typing import Literal, TypeAlias

from .entries import Entry, Kind, ModelEntry, Scalar

Number: TypeAlias = float | Literal["nan", "inf", "-inf"]
"""JSON has only finite numbers. `float` reads any of these."""


def number(value: float) -> Number:
    if math.isfinite(value):
        return float(value)
    return "nan" if math.isnan(value) else "inf" if value > 0 else "-inf"


class EstimateEntry(Entry):
    value: Number
    se: Number
    low: Number
    high: Number


class RemarkEntry(Entry):
    kind: str
    text: str
    summary: str


class MeasureEntry(Entry):
    condition: str
    measure: str
    observed: Number
    predicted: Number


class MisfitEntry(Entry):
    statistic: Number
    df: Number
    p: Number
    rows: list[MeasureEntry]


class FitEntry(Kind, tag="fit"):
    params: dict[str, float]
    estimates: dict[str, EstimateEntry]
    loglik: Number
    loglik_se: Number
    statistic: Number | None
    contaminants: float
    free: int
    trials: int
    method: Literal["ml", "chi2", "g2"]
    solver: str
    intervals: str
    converged: bool
    remarks: list[RemarkEntry]
    columns: list[str]
    responses: dict[str, str] | None
    misfit: MisfitEntry | None
    truncation: dict[str, tuple[Number, Number]]
    spread: list[str]
    data_digest: str
    traits: dict[str, Scalar]
    model: ModelEntry


class FailureEntry(Kind, tag="failure"):
    reason: str


class SubjectsEntry(Kind, tag="subjects"):
    subjects: dict[str, FitEntry | FailureEntry]


class FitFile(Entry):
    format: Literal["netsim fit"]
    version: Literal[2]
    result: FitEntry | SubjectsEntry
