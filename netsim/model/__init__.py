"""Declaring a model: expressions, parts, and the builder that joins them."""

from .diffusion import diffusion
from .expressions.functions import clip, floor, maximum, minimum, sqrt, where
from .expressions.nodes import (
    ACCUMULATOR,
    ACTIVATION,
    COMPARISONS,
    DRAW,
    ELEMENT,
    NOISE,
    TIME,
    Expr,
    Value,
    as_expr,
    find,
    is_affine,
    rewriter,
    substitute,
    walk,
)
from .expressions.symbols import Factor, Param, dt, noise, normal, t, uniform
from .network import Network
from .parts.accumulators import Accumulator
from .parts.conditions import DEFAULT, Condition, Stimulus
from .parts.modules import Elements, Module, WeightedSum, as_group, finite_array
from .parts.responses import Bounds, Response, Sampling, Settling, Threshold
from .storage import from_data, to_data
from .structure import Structure, declared_in, definer, formulas, rewritten

__all__ = [
    "ACCUMULATOR",
    "ACTIVATION",
    "COMPARISONS",
    "DEFAULT",
    "DRAW",
    "ELEMENT",
    "NOISE",
    "TIME",
    "Accumulator",
    "Bounds",
    "Condition",
    "Elements",
    "Expr",
    "Factor",
    "Module",
    "Network",
    "Param",
    "Response",
    "Sampling",
    "Settling",
    "Stimulus",
    "Structure",
    "Threshold",
    "Value",
    "WeightedSum",
    "as_expr",
    "as_group",
    "clip",
    "declared_in",
    "definer",
    "diffusion",
    "dt",
    "find",
    "finite_array",
    "floor",
    "formulas",
    "from_data",
    "is_affine",
    "maximum",
    "minimum",
    "noise",
    "normal",
    "rewriter",
    "rewritten",
    "sqrt",
    "substitute",
    "t",
    "to_data",
    "uniform",
    "walk",
    "where",
]
