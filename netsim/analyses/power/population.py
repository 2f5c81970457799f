"""The people whom a planned study would sample."""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import ModelError, unknown
from ...inference.hierarchical.result import GroupFit
from ...inference.intervals.quantities import Quantities
from ...inference.options import Options
from ...inference.parameters import free_parameters
from ...likelihood.design import Design
from ...model import Network
from ..models import Models

# As a share of the typical value. In the DDM of Ulrich et al.'s (2015) flanker task, people's
# bounds and non-decision times differ by 17%, and their drifts by 27%.
_USUAL_SPREAD = 0.2
_USUAL_CHANGE_SPREAD = 0.5  # As a share of the change. One person in 44 then changes the other way.


class Pilot(NamedTuple):
    """What is known of the people beforehand."""

    models: Models
    spread: dict[str, float]
    options: Options


def pilot_of(group: GroupFit) -> Pilot:
    """The typical person of a hierarchical fit, its spreads, and what it estimated."""
    (_, fitted), *others = group.request.tasks.values()
    if others or group.is_prior or any(set(own) - {"condition"} for own in fitted.vary.values()):
        raise ModelError(
            "A pilot must be a fit of one task, whose parameters vary only by condition. "
            "Otherwise give a model and its spread=."
        )
    spreads = group.table().query("term == 'spread'").set_index("parameter")["mean"]
    options = Options(free=fitted.free, fix=dict.fromkeys(fitted.fix), vary=fitted.vary)
    return Pilot(group.model_of(), spreads.to_dict(), options)


class Population:
    """Each free parameter is normal over people, or log-normal if it cannot be negative.

    Parameters are independent, but the levels of one, such as `v[easy]` and `v[hard]`, move as one.

    Args:
        model: The typical person.
        options: They say which parameters are free.
        conditions: Those of the study.
        spread: SDs between people, by parameter or by level.
        known: More of them, by level, where `spread` is silent.
    """

    def __init__(
        self, model: Network, options: Options, conditions: list[str], spread: Mapping[str, float],
        known: Mapping[str, float] | None = None,
    ) -> None:  # fmt: skip
        self.model, self.options, self.conditions = model, options, conditions
        fitted, self.free = free_parameters(model, options)
        cells = [{"condition": name} for name in conditions]
        self._design = Design(
            fitted, self.free, {}, cells, "accuracy", 1, 0, varying=fitted.structure.remembered
        )
        self.slots, self.quantities = self._design.slots.slots, Quantities(self._design)
        self._limits = np.array([[s.floor for s in self.slots], [s.ceiling for s in self.slots]])
        self.centre = np.array([model.params.get(slot.name, slot.start) for slot in self.slots])
        self._is_log = (self._limits[0] >= 0) & (self.centre > 0)
        self._param_of = pd.factorize(np.array([slot.param for slot in self.slots]))[0]
        usual = dict(zip(self._design.slots.names, _USUAL_SPREAD * abs(self.centre), strict=True))
        usual = {name: (known or {}).get(name, sd) for name, sd in usual.items()}
        self.spread = self._by_slot("spread", spread, np.array(list(usual.values())))
        self.change = self.change_spread = np.zeros(len(self.slots))

    @property
    def typical(self) -> Network:
        """The typical person's model, with any values that the options fix."""
        return self._design.model_at(self.centre)

    def set_change(self, change: Mapping[str, float], spread: Mapping[str, float] | None) -> None:
        """What is added to the typical person, and within people, the SD of that."""
        self.change = self._by_slot("change", change, self.change, least=-np.inf)
        for slot, value in zip(self.slots, self.centre + self.change, strict=True):
            if not slot.floor <= value <= slot.ceiling:
                raise ModelError(
                    f"That change takes {slot.name} to {value:g}, outside its range of "
                    f"{slot.floor:g} to {slot.ceiling:g}. Give the amount to add."
                )
        self._is_log &= self.centre + self.change > 0
        if spread is not None:
            usual = _USUAL_CHANGE_SPREAD * np.abs(self.change)
            self.change_spread = self._by_slot("change_spread", spread, usual)

    def _by_slot(
        self, option: str, given: Mapping[str, float], usual: Floats, least: float = 0.0
    ) -> Floats:
        known = {each: slot for slot in self.slots for each in (slot.param, slot.name)}
        for name, value in given.items():
            if name not in known:
                raise unknown("free parameter", name, known)
            if not (isinstance(value, Real) and np.isfinite(value) and value >= least):
                kind = "a number" + " from 0 up" * (least == 0)
                raise ModelError(f"The {option} of {name} must be {kind}, not {value!r}.")
            if abs(value) > (width := known[name].ceiling - known[name].floor):
                raise ModelError(
                    f"The {option} of {name} is {value:g}, but its whole range is {width:g} wide. "
                    "Give times in seconds."
                )
        own = [given.get(slot.name, given.get(slot.param, np.nan)) for slot in self.slots]
        return np.where(np.isnan(own), usual, own)

    def person(self, scores: Floats, is_changed: bool = False) -> Network:
        """From two rows of standard normal scores: for the person's values, and for the change."""
        own, of_change = scores[:, self._param_of]
        centre = self.centre + is_changed * self.change
        offset = own * self._sd_on_scale(self.centre, self.spread)
        offset += is_changed * of_change * self._sd_on_scale(centre, self.change_spread)
        values = np.where(self._is_log, centre * np.exp(offset * self._is_log), centre + offset)
        return self._design.model_at(np.clip(values, *self._limits))

    def _sd_on_scale(self, median: Floats, sd: Floats) -> Floats:
        """A log-normal's variance is median² u (u - 1), where log u is that of its log."""
        ratio = sd / np.where(self._is_log, median, 1)
        return np.where(self._is_log, np.sqrt(np.log(0.5 + np.sqrt(0.25 + ratio**2))), sd)

    def true_changes(self) -> dict[str, float]:
        """Of the typical person's parameters, and of the formulas that the model reports."""
        before, after = self.quantities(np.array([self.centre, self.centre + self.change]))
        return dict(zip(self.quantities.names, (after - before).tolist(), strict=True))

    def table(self) -> pd.DataFrame:
        columns = {"centre": self.centre, "spread": self.spread}
        columns |= {k: v for k in ("change", "change_spread") if (v := getattr(self, k)).any()}
        return pd.DataFrame({"parameter": [slot.name for slot in self.slots]} | columns)
