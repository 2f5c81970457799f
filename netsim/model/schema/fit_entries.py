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


class ProcedureEntry(Entry, omit_defaults=True):
    solved: Literal["closed form", "numerically", "one path", "simulated"]
    simulations: int
    outcome: Literal["accuracy", "response", "role"]
    estimated: dict[str, list[str]]
    bounds: dict[str, tuple[float, float]]
    contaminants: float | None
    contaminant_range: tuple[float, float] | None
    has_omissions: bool
    trimmed_below: tuple[float, float] | None
    trimmed_above: tuple[float, float] | None
    found_cuts: list[Literal["below", "above"]]
    unanswered: int
    deadlines: tuple[float, float] | None
    is_go_nogo: bool
    covariates: list[str]
    reads_course: bool
    people: int
    has_spreads: bool
    seed: int
    versions: dict[str, str]
    starts: int
    intervals: Literal["profile", "emulator", "curvature"]
    resamplings: int
    particles: int = 0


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
    procedure: ProcedureEntry | None = None


class FailureEntry(Kind, tag="failure"):
    reason: str


class SubjectsEntry(Kind, tag="subjects"):
    subjects: dict[str, FitEntry | FailureEntry]


class ArrayEntry(Entry):
    shape: list[int]
    type: Literal["<f4", "<f8"]
    data: str  # The numbers in C order, in base 64.


class TaskEntry(Entry):
    """The model as it was fitted and as the typical person has it, and its choice of parameters."""

    model: ModelEntry
    typical: ModelEntry
    free: list[str]
    fix: list[str]
    bounds: dict[str, tuple[float, float]]
    vary: dict[str, list[str]]
    procedure: ProcedureEntry


class PriorEntry(Entry):
    centre: tuple[float, float] | None
    spread: float | None
    effect: float | None
    contrast: float | None
    scale: Literal["linear", "log", "probit"] | None


class SlotPriorEntry(Entry):
    scale: Literal["linear", "log", "probit"]
    ends: tuple[Number, Number]
    mean: float
    sd: float
    spread: float
    effect: float
    contrast: float | None


class FigureEntry(Entry):
    names: tuple[str, str]
    rhat: Number
    ess: Number
    draws: ArrayEntry


class PersonEntry(Entry):
    subject: str
    parameter: str
    summary: tuple[Number, Number, Number, Number]  # mean, SD, low, high


class GroupEntry(Kind, tag="group"):
    """See `ns.GroupFit`."""

    tasks: dict[str, TaskEntry]
    contaminants: float | None
    contaminant_range: tuple[float, float] | None
    min_rt: float | None
    max_rt: Number | None
    deadline: Number | None
    by_response: bool | dict[str, str]
    seed: int
    between: list[str]
    reference: str
    strides: dict[str, float]
    priors: dict[str, PriorEntry]
    correlation_df: float
    slots: dict[str, SlotPriorEntry]
    subjects: list[str]
    trials: int
    data_digest: str
    design_digest: str
    is_prior: bool
    converged: bool
    iterations: int
    remarks: list[RemarkEntry]
    figures: list[FigureEntry]
    correlations: list[FigureEntry]
    people: list[PersonEntry]
    draws: dict[str, ArrayEntry]


class FitFile(Entry):
    format: Literal["netsim fit"]
    version: Literal[2]
    result: FitEntry | SubjectsEntry | GroupEntry
