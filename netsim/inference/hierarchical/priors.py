"""Priors: what a user may write, and the defaults that follow from each `Param`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from ...errors import ModelError, unknown
from ...likelihood.slots import Slot
from .scales import Scale, ScaleName

CONTAMINANTS = "contaminants"

# As shares of the SD of the centre's prior, which is about 0.8 on a log scale. So people are
# expected to differ by some 30%, and groups by up to a factor of 2.
_SPREAD, _EFFECT = 0.4, 0.5
# Of each kind of contaminant: the mean share, and the SD of its logit. 95% lies from 0.03% to 9%.
USUAL_SHARE = 0.005, 1.5
_SHARE_EFFECT = 1.0  # In logits. One group may well lapse three times as often, or even ten.
_SDS_IN_95 = 1.96


@dataclass(frozen=True)
class Prior:
    """What is believed of one parameter before the data. Whatever is left out keeps its default.

    Every SD is on the parameter's `scale`. On a log scale, 0.1 means about 10%.

    Attributes:
        centre: The likeliest value for the typical person, in the parameter's own units, and the
            SD of a normal around it.
        spread: The scale of a half-t prior on the SD between people.
        effect: The SD of a normal prior on the difference between two groups, or on the change
            over one SD of a covariate.
        contrast: The same for the difference between two levels that the parameter varies by.
            For `vary` it is by default as for `effect`. Levels that the model itself tells apart,
            such as the DDM's drifts, are by default independent.
        scale: On which people are normal: "linear", "log" or "probit".
    """

    centre: tuple[float, float] | None = None
    spread: float | None = None
    effect: float | None = None
    contrast: float | None = None
    scale: ScaleName | None = None

    def __post_init__(self) -> None:
        if self.scale not in (None, *get_args(ScaleName)):
            raise unknown("scale", self.scale, get_args(ScaleName))
        sds = {"spread": self.spread, "effect": self.effect, "contrast": self.contrast}
        if self.centre is not None:
            if np.shape(self.centre) != (2,) or not _is_finite(self.centre[0]):
                raise ModelError(f"A prior's centre must be (value, SD), not {self.centre!r}.")
            sds["SD of the centre"] = self.centre[1]
        for name, sd in sds.items():
            if sd is not None and not (_is_finite(sd) and sd > 0):
                raise ModelError(f"A prior's {name} must be a number above 0, not {sd!r}.")

    def given(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}


def _is_finite(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


class SlotPrior(NamedTuple):
    """A slot's prior in full, on its scale."""

    scale: Scale
    mean: float
    sd: float
    spread: float
    effect: float
    contrast: float | None


def prefixed(task: str, name: str) -> str:
    return f"{task}.{name}" if task else name


def keys_of(task: str, param: str, name: str) -> list[str]:
    """The names under which a slot's prior may be given, the most particular last."""
    return [param, prefixed(task, param), name, prefixed(task, name)]


def checked_priors(priors: object, known: Sequence[str]) -> dict[str, Prior]:
    if priors is None:
        return {}
    if not isinstance(priors, Mapping) or not all(isinstance(p, Prior) for p in priors.values()):
        raise ModelError("Write priors={'a': ns.Prior(centre=(0.1, 0.5), spread=0.3), ...}.")
    for name in priors.keys() - set(known):
        raise unknown("estimated parameter", name, dict.fromkeys(known))
    return dict(priors)


def merged(priors: Mapping[str, Prior], keys: Sequence[str]) -> Prior:
    return Prior(**{k: v for key in keys for k, v in priors.get(key, Prior()).given().items()})


def slot_prior(slot: Slot, given: Prior, is_varied: bool) -> SlotPrior:
    """By default the centre is in the range that a fit searches, with a chance of 95%.

    `is_varied` says that the user, and not the model, gave the parameter several levels.
    """
    scale = Scale.of(slot, given.scale)
    mean, sd = scale.covering(slot.low, slot.high)
    spread, effect = given.spread or _SPREAD * sd, given.effect or _EFFECT * sd
    contrast = _EFFECT * sd if is_varied else None
    if given.centre is not None:
        value, sd = given.centre
        low, high = max(scale.floor, slot.floor), min(scale.ceiling, slot.ceiling)
        if not low < value < high:
            raise ModelError(
                f"The prior's centre for {slot.param} must lie between {low:g} and {high:g}, in "
                f"the parameter's own units, not at {value:g}."
            )
        mean = scale.to_latent(value)
    if given.contrast is not None and given.contrast > math.sqrt(2) * sd:
        raise ModelError(
            f"The prior's contrast for {slot.param} can be at most {math.sqrt(2) * sd:.3g}, which "
            "is that of independent levels. Widen the SD of its centre too."
        )
    contrast = given.contrast or (contrast and min(contrast, math.sqrt(2) * sd))
    return SlotPrior(scale, mean, sd, spread, effect, contrast)


def share_prior(given: Prior) -> tuple[float, float, float]:
    """The mean and SD of the logit of each kind of contaminant's mean share, and an effect's SD."""
    for name in given.given().keys() - {"centre", "effect"}:
        raise ModelError(f"The prior for contaminants takes a centre and an effect, but no {name}.")
    share, sd = given.centre or USUAL_SHARE
    if not 0 < share < 0.5:
        raise ModelError(f"The prior's centre for contaminants must be 0 to 0.5, not {share:g}.")
    return math.log(share / (1 - share)), sd, given.effect or _SHARE_EFFECT


def priors_table(
    slots: Mapping[str, SlotPrior], given: Mapping[str, Prior], contaminated: list[str],
    has_effects: bool,
) -> pd.DataFrame:  # fmt: skip
    """`contaminated` are the tasks whose contaminants are estimated."""
    rows, places = [], np.array([0, -_SDS_IN_95, _SDS_IN_95])
    for name, (scale, mean, sd, spread, effect, contrast) in slots.items():
        own = sd, spread, effect if has_effects else math.nan, contrast or math.nan
        rows.append((name, scale.name, *scale.to_values(mean + sd * places), *own))
    for task in contaminated:
        mean, sd, effect = share_prior(merged(given, keys_of(task, CONTAMINANTS, CONTAMINANTS)))
        shares = 1 / (1 + np.exp(-mean - sd * places))
        own = sd, math.nan, effect if has_effects else math.nan, math.nan
        rows.append((prefixed(task, CONTAMINANTS), "logit", *shares, *own))
    columns = ["parameter", "scale", "centre", "low", "high", "sd", "spread", "effect", "contrast"]
    return pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all")
