"""All that the page can ask for. Its requests are checked against these types."""

from dataclasses import replace

import msgspec

from ..analyses.compare import compare
from ..analyses.mimicry import timed
from ..errors import ModelError, unknown
from ..inference.fit import fit
from ..inference.result import Fit
from ..inference.spread import UNIFORM
from ..likelihood.continuous import is_in_use, spreads_of
from ..results.prediction import predict
from ..studies import Study
from .mimics import mimics_for
from .state import Fitted, Mimicked, State


class _Action(msgspec.Struct, tag_field="action", tag=True, forbid_unknown_fields=True):
    pass


class Look(_Action):
    def after(self, state: State) -> State:
        return state


class Move(_Action):
    """Move a slider, or with no value put it back."""

    name: str
    value: float | None

    def after(self, state: State) -> State:
        if self.name not in (known := [*state.base.params, *state.factors]):
            raise unknown("parameter", self.name, known)
        others = {name: value for name, value in state.changes.items() if name != self.name}
        own = {} if self.value is None else {self.name: self.value}
        return replace(state, changes=others | own)


class Reset(_Action):
    def after(self, state: State) -> State:
        return replace(state.on(state.start, None), mimicked=None)


class ChooseCondition(_Action):
    name: str

    def after(self, state: State) -> State:
        return replace(state, condition=state.base.select(self.name)[0].name)


class ChooseBefore(_Action):
    name: str | None

    def after(self, state: State) -> State:
        if not state.base.has_memory:
            raise ModelError(f"{state.base.name} has no memory of the trial before.")
        return replace(state, before=self.name and state.base.select(self.name)[0].name)


class ChooseSubject(_Action):
    name: str

    def after(self, state: State) -> State:
        if self.name not in state.subjects:
            raise unknown("subject", self.name, state.subjects)
        return replace(state, subject=self.name)


class NextTrial(_Action):
    def after(self, state: State) -> State:
        return replace(state, seed=state.seed + 1)


class Follow(_Action):
    """Follow a unit, or stop following it."""

    module: str
    unit: int

    def after(self, state: State) -> State:
        if not 0 <= self.unit < len(state.base.modules.get(self.module, ())):
            raise ModelError(f"There is no unit {self.unit} in {self.module!r}.")
        unit = self.module, self.unit
        return replace(state, followed=None if unit == state.followed else unit)


class FitTrials(_Action):
    """Fit the subject on show. Of an earlier fit, only the values carry over."""

    def after(self, state: State) -> State:
        if state.subject is None:
            raise ModelError("There are no trials to fit.")
        before, now = state.start.params, state.model.params
        model = state.start.set(**{k: now[k] for k in before if now.get(k, before[k]) != before[k]})
        result = fit(model, state.subjects[state.subject], **state.options)
        assert isinstance(result, Fit)
        return replace(state.on(result.model, Fitted(result, state.subject)), before=None)


class FitMimic(_Action):
    """Fit a diffusion model to the model as it stands, or with no name take it away."""

    name: str | None

    def after(self, state: State) -> State:
        if self.name is None:
            return replace(state, mimicked=None)
        if self.name not in (offered := mimics_for(state)):
            raise unknown("mimic", self.name, offered)
        state, study = replace(state, base=timed(state.base)), Study(jobs=1, progress=False)
        model, conditions = state.runnable, offered[self.name]
        # If the model's non-decision time varies, as a fitted one's does, so may the mimic's.
        spread = [UNIFORM] * any(is_in_use(model, draw) for draw in spreads_of(model))
        result = compare(self.name, model, conditions=conditions, study=study, free=spread)
        for reason in result.failures.values():
            raise ModelError(f"{self.name} could not be fitted: {reason}")
        (mimic,) = result.mimics.values()
        prediction = predict(mimic.model, conditions)
        return replace(state, mimicked=Mimicked(self.name, mimic, prediction, model))


Action = (
    Look | Move | Reset | ChooseCondition | ChooseBefore | ChooseSubject | NextTrial | Follow
    | FitTrials | FitMimic
)  # fmt: skip
