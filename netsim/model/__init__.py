"""Declaring a model: expressions, parts, and the builder that joins them."""

from .diffusion import diffusion
from .expressions.definitions import definer, names_read
from .expressions.functions import clip, cos, exp, floor, log, maximum, minimum, sqrt, where
from .expressions.nodes import (
    ACCUMULATOR,
    ACTIVATION,
    AFTER,
    COMPARISONS,
    DRAW,
    ELEMENT,
    NOISE,
    TIME,
    Expr,
    Value,
    as_expr,
    is_affine,
    rewriter,
    substitute,
)
from .expressions.outcomes import BEHAVIOUR
from .expressions.symbols import Factor, Param, dt, gamma, noise, normal, t, uniform
from .expressions.traversal import find, walk
from .frozen import FrozenModel
from .network import Network
from .parts.accumulators import Accumulator, EvidenceNode, Runner
from .parts.citations import Citation, Reference, checked_references
from .parts.conditions import DEFAULT, Condition, Stimulus
from .parts.events import FurtherResponse
from .parts.memories import Memory
from .parts.modules import Elements, Module, WeightedSum, as_group, finite_array
from .parts.part import declared_in, formulas, rewritten
from .parts.responses import Bounds, Passage, Race, Response, Sampling, Settling, Threshold
from .starting import starting_states
from .structure import Structure
from .symmetry import response_classes

__all__ = [
    "ACCUMULATOR",
    "ACTIVATION",
    "AFTER",
    "BEHAVIOUR",
    "COMPARISONS",
    "DEFAULT",
    "DRAW",
    "ELEMENT",
    "NOISE",
    "TIME",
    "Accumulator",
    "Bounds",
    "Citation",
    "Condition",
    "Elements",
    "EvidenceNode",
    "Expr",
    "Factor",
    "FrozenModel",
    "FurtherResponse",
    "Memory",
    "Module",
    "Network",
    "Param",
    "Passage",
    "Race",
    "Reference",
    "Response",
    "Runner",
    "Sampling",
    "Settling",
    "Stimulus",
    "Structure",
    "Threshold",
    "Value",
    "WeightedSum",
    "as_expr",
    "as_group",
    "checked_references",
    "clip",
    "cos",
    "declared_in",
    "definer",
    "diffusion",
    "dt",
    "exp",
    "find",
    "finite_array",
    "floor",
    "formulas",
    "gamma",
    "is_affine",
    "log",
    "maximum",
    "minimum",
    "names_read",
    "noise",
    "normal",
    "response_classes",
    "rewriter",
    "rewritten",
    "sqrt",
    "starting_states",
    "substitute",
    "t",
    "uniform",
    "walk",
    "where",
]
