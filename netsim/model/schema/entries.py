"""Version 2 of the format of a model. Users' files depend on every name here.

Every key without a default is required, and no other key is allowed, so a slip is refused by
name. To change the format, raise `VERSION` and keep a reader for the old one, as `version_1` is.
"""

from typing import Annotated, Literal, TypeAlias

from msgspec import Meta, Struct

VERSION = 2

Formula: TypeAlias = float | str
"""A number, or text in the notation of `notation`."""

Scalar: TypeAlias = str | bool | int | float
Names: TypeAlias = Annotated[list[str], Meta(min_length=1)]
Numbers: TypeAlias = float | list[float]
"""One number for each of some elements or links, or one for all."""


class Entry(Struct, forbid_unknown_fields=True):
    """An object in a file."""


class Kind(Entry, tag_field="kind"):
    """One of several kinds of object, told apart by the key "kind"."""


class ParameterEntry(Kind, tag="parameter"):
    value: Formula | None  # A formula ties it to others.
    default: Formula | None
    search: tuple[Formula, Formula] | None
    widens: bool
    free: bool
    valid: tuple[float | None, float | None]  # None is no limit.
    seconds: bool
    by: str | list[str] | None


class FactorEntry(Kind, tag="factor"):
    value: Formula | None
    default: Formula | None


class GrossbergEntry(Kind, tag="grossberg"):
    decay: Formula
    rest: Formula
    floor: Formula
    ceiling: Formula


class SignEntry(Kind, tag="sign"):
    pass


class LogisticEntry(Kind, tag="logistic"):
    rate: Formula
    gain: Formula
    bias: Formula


class LeakyEntry(Kind, tag="leaky"):
    leak: Formula
    noise: Formula
    floor: Formula | None


class OwnRuleEntry(Kind, tag="formula"):
    name: str
    update: Formula
    activation: Formula
    rest: Formula


RuleEntry: TypeAlias = GrossbergEntry | SignEntry | LogisticEntry | LeakyEntry | OwnRuleEntry


class ModuleEntry(Entry):
    elements: list[Scalar | list[Scalar]]  # A list is the features that an element combines.
    rule: RuleEntry
    inhibition: Formula
    bias: Formula
    noise: Formula
    start: Formula
    sends: Formula
    level: int | None


class LinksEntry(Entry, omit_defaults=True):
    """Link k runs from `senders[k]` to `receivers[k]`, with strength `scales[k] * weight`."""

    source: str
    target: str
    weight: Formula
    senders: Names
    receivers: Names
    scales: Numbers
    learn: Formula | None = None  # The next trial's weight
    reset: tuple[str, ...] = ()


class MemoryEntry(Entry):
    """The memory is also listed among the parameters, as a factor with no value."""

    start: Formula
    update: Formula | None
    reset: list[str]


class CarryEntry(Entry):
    keep: Formula
    reset: list[str]


class AccumulatorEntry(Entry):
    drift: Formula
    separation: Formula
    start: Formula
    noise: Formula


class RunnerEntry(Entry):
    drift: Formula
    threshold: Formula
    start: Formula
    noise: Formula


class ThresholdEntry(Kind, tag="threshold"):
    scores: dict[str, Formula]
    level: Formula


class SettlingEntry(Kind, tag="settling"):
    scores: dict[str, Formula]
    tolerance: float
    max_steps: int | None


class BoundsEntry(Kind, tag="bounds"):
    accumulator: str
    upper: str
    lower: str


class RaceEntry(Kind, tag="race"):
    runners: Names


class HazardsEntry(Kind, tag="hazards"):
    hazards: dict[str, Formula]


class LuceRecoveryEntry(Kind, tag="luce_recovery"):
    activations: dict[str, Formula]


ResponseEntry: TypeAlias = (
    ThresholdEntry | SettlingEntry | BoundsEntry | RaceEntry | HazardsEntry | LuceRecoveryEntry
)


class StimulusEntry(Entry):
    module: str
    elements: list[str]
    strength: Formula
    scales: Numbers
    onset: Formula
    duration: Formula | None


class FragmentEntry(Entry):
    module: str
    elements: list[str]
    patterns: list[list[float]]
    shown: list[int]
    keep: list[float]
    keep_at_least: list[float] | None
    off: float


class ProbesEntry(Kind, tag="probes"):
    fragments: list[FragmentEntry]
    correct: list[Scalar] | None
    columns: dict[str, list[Scalar]]


class UnsavedFunctionEntry(Kind, tag="unsaved_function"):
    """Marks where a fitted model had a Python function, so that it cannot run without it."""


class FurtherResponseEntry(Entry):
    rule: ResponseEntry
    nondecision: Formula


class ConditionEntry(Entry, omit_defaults=True):
    correct: str | None
    distractor: str | None
    values: dict[str, float]
    stimuli: list[StimulusEntry]
    starts: ProbesEntry | UnsavedFunctionEntry | None
    also_correct: dict[str, str] = {}


class ReferenceEntry(Entry):
    authors: str
    year: int | None
    title: str
    journal: str
    volume: int | None
    pages: str


class CitationEntry(Entry):
    called: str
    references: list[ReferenceEntry]
    note: str
    is_adapted: bool


class ModelEntry(Entry, omit_defaults=True):
    name: str
    builder: str | None  # The `saved_as` of a subclass of Network
    unit: str
    update: Literal["synchronous", "asynchronous"]
    step: Formula
    duration: Formula | None
    deadline: float | None
    parameters: dict[str, ParameterEntry | FactorEntry]
    formulas: dict[str, str]  # Named pieces, each of which may use those before it
    modules: dict[str, ModuleEntry]
    links: list[LinksEntry]
    accumulators: dict[str, AccumulatorEntry]
    runners: dict[str, RunnerEntry]
    response: ResponseEntry | None
    nondecision: Formula
    time_scale: Formula
    conditions: dict[str, ConditionEntry]
    signals: dict[str, Formula]
    reported: dict[str, Formula]
    memories: dict[str, MemoryEntry] = {}
    carries: dict[str, CarryEntry] = {}  # By module
    further_responses: dict[str, FurtherResponseEntry] = {}
    run_on: Formula | None = None
    citation: CitationEntry | None = None
    meanings: dict[str, str] = {}


class ModelFile(Entry):
    format: Literal["netsim model"]
    version: Literal[2]
    model: ModelEntry
