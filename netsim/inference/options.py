"""The options of a fit. Every function that fits takes them from here."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np

from ..errors import ModelError, unknown
from ..likelihood.contaminants import MOST_CONTAMINANTS
from ..likelihood.slots import Range
from ..model import Expr, Network, Value, declared_in
from ..results.checks import checked_count, checked_seed

Method: TypeAlias = Literal["ml", "chi2", "g2"]
METHODS = {"ml": "maximum likelihood", "chi2": "quantile chi-square", "g2": "quantile G-squared"}

_LOOKS_LIKE_MS = 100  # No limit on RT is this many seconds.


class FitOptions(TypedDict, total=False):
    """The keyword options of `ns.fit` and `ns.compare`.

    Attributes:
        free: Parameters to estimate, besides those that the model frees.
        fix: Parameters to hold: names, or a mapping to values or formulas.
        bounds: A (low, high) range for a parameter, which also frees it. It is never widened.
        vary: For a parameter, the columns whose every level gets a value of its own.
        method: Maximum likelihood (the default), or χ² or G² on the bins between RT quantiles.
        contaminants: The share of trials that are not from the model. By default it is estimated.
        contaminant_range: Makes their times uniform over this range.
        deadline: The time by which a response had to come. By default, what the data show.
        min_rt: Leave out faster responses, and allow for their absence.
        max_rt: Likewise for slower ones. Infinity says that none is absent.
        by_response: Fit the `response` column rather than accuracy. A mapping matches its labels
            to the model's responses.
        starts: How many starts to search from. By default, until enough of them agree.
        simulations: Trials a condition, if the model has no exact solution. By default 4,000, or
            ten for each real trial of the largest condition if that is more.
        seed: The same seed gives the same fit. By default 0.
    """

    free: str | Iterable[str]
    fix: str | Iterable[str] | Mapping[str, Value | None]
    bounds: Mapping[str, Range] | None
    vary: Mapping[str, str | Sequence[str]] | None
    method: Method
    contaminants: float | None
    contaminant_range: Range | None
    deadline: float | None
    min_rt: float | None
    max_rt: float | None
    by_response: bool | Mapping[str, str]
    starts: int | None
    simulations: int
    seed: int


def several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Options:
    """`FitOptions` once they are checked, each in one form, with their defaults."""

    free: list[str] = field(default_factory=list)
    fix: dict[str, Value | None] = field(default_factory=dict)
    bounds: dict[str, Range] = field(default_factory=dict)
    vary: dict[str, list[str]] = field(default_factory=dict)
    method: Method = "ml"
    contaminants: float | None = None
    contaminant_range: Range | None = None
    deadline: float | None = None
    min_rt: float | None = None
    max_rt: float | None = None
    by_response: bool | Mapping[str, str] = False
    starts: int | None = None
    simulations: int | None = None
    seed: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Options:
        """From what a user wrote."""
        for name in given.keys() - FitOptions.__annotations__.keys():
            raise unknown("option of a fit named", name, FitOptions.__annotations__)
        free, fix = given.get("free", ()), given.get("fix", ())
        bounds, vary = given.get("bounds") or {}, given.get("vary") or {}
        if isinstance(free, Mapping):
            raise ModelError("free takes names. Give ranges as bounds, and starts by model.set.")
        if not (isinstance(bounds, Mapping) and isinstance(vary, Mapping)):
            raise ModelError("Write bounds={'a': (low, high)} and vary={'a': 'column'}.")
        tidied: dict[str, Any] = {
            "free": several(free),
            "fix": dict(fix) if isinstance(fix, Mapping) else dict.fromkeys(several(fix)),
            "bounds": dict(bounds),
            "vary": {name: several(columns) for name, columns in vary.items()},
            "simulations": checked_count("simulations", given["simulations"])
            if given.get("simulations") is not None
            else None,
            "seed": checked_seed(given.get("seed", 0)),
        }
        if given.get("starts") is not None:
            tidied["starts"] = checked_count("starts", given["starts"])
        return cls(**{**given, **tidied})

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise unknown("method", self.method, METHODS)
        share, span = self.contaminants, self.contaminant_range
        if share is not None and not (isinstance(share, Real) and 0 <= share <= MOST_CONTAMINANTS):
            raise ModelError(f"contaminants must be a share from 0 to 0.5, or None, not {share!r}.")
        if span is not None and not (np.shape(span) == (2,) and 0 <= span[0] < span[1] < np.inf):
            raise ModelError(f"contaminant_range must be (low, high) in seconds, not {span!r}.")
        if self.method != "ml" and (share or span):
            raise ModelError("The quantile methods have no contaminants: quantiles resist them.")
        if span and share == 0:
            raise ModelError("With contaminants=0, contaminant_range does nothing. Leave one out.")
        if not isinstance(self.by_response, bool | Mapping):
            raise ModelError("by_response must be True, False or a mapping of response labels.")
        for name, limit in {"min_rt": self.min_rt, "max_rt": self.max_rt}.items():
            is_time = isinstance(limit, Real) and 0 <= float(limit) < _LOOKS_LIKE_MS
            if not (limit is None or is_time or (name, limit) == ("max_rt", np.inf)):
                raise ModelError(f"{name} must be in seconds, not {limit!r}.")

    def replace(self, **changes: Any) -> Options:
        return dataclasses.replace(self, **changes)

    def seeking_no_cuts(self) -> Options:
        """For fits that will be compared, whose likelihoods must all be truncated alike."""
        return self.replace(min_rt=0, max_rt=np.inf)

    @property
    def freed(self) -> list[str]:
        """The parameters that the user asked to estimate."""
        return list(dict.fromkeys([*self.free, *self.bounds, *self.vary]))

    @property
    def named(self) -> list[str]:
        return [*self.freed, *self.fix]

    @property
    def fixed_values(self) -> dict[str, Value]:
        return {name: value for name, value in self.fix.items() if value is not None}

    def known_to(self, model: Network) -> list[str]:
        """The model's parameters, and those that formulas in `fix` would give it."""
        values = [value for name, value in self.fixed_values.items() if name in model.declared]
        added = declared_in(tuple(value for value in values if isinstance(value, Expr)))
        return [*model.declared, *(param.name for param in added)]

    def only(self, names: Iterable[str]) -> Options:
        """Without the other parameters, as when several models share the options."""
        known = set(names)
        parts: dict[str, Mapping[str, Any]] = {
            "fix": self.fix,
            "bounds": self.bounds,
            "vary": self.vary,
        }
        kept = {key: {n: v for n, v in part.items() if n in known} for key, part in parts.items()}
        return self.replace(free=[name for name in self.free if name in known], **kept)

    def under(self, own: Options) -> Options:
        """With one model's `own` choice of parameters and effort in place of the shared one."""
        rest = self.only(
            name
            for name in self.named
            if name not in own.fix and not (name in own.freed and name in self.fix)
        )
        return rest.replace(
            free=rest.free + own.free,
            fix=rest.fix | own.fix,
            bounds=rest.bounds | own.bounds,
            vary=rest.vary | own.vary,
            starts=own.starts or self.starts,
            simulations=own.simulations or self.simulations,
        )
