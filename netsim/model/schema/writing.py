"""From a frozen model to its entry in a file."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
import numpy as np

from ...arrays import Floats, Integers
from ...errors import ModelError
from ..expressions.nodes import Expr, Value, as_expr
from ..expressions.symbols import Factor, Param
from ..frozen import FrozenModel
from ..parts import responses, rules
from ..parts.accumulators import Accumulator, Runner
from ..parts.conditions import Condition
from ..parts.modules import Meaning, Module
from ..parts.part import formulas
from ..parts.starts import Probes
from . import entries
from .notation import FormulaWriter


def entry_of(model: FrozenModel, builder: str | None) -> entries.ModelEntry:
    """A Python function that gives starting states is only marked."""
    model.check()  # What could not be read back is not written.
    return _Writer(model).entry(builder)


class _Writer:
    def __init__(self, model: FrozenModel) -> None:
        self._model = model
        self._text = FormulaWriter(self._roots(), model.modules, model.declared)

    def _roots(self) -> Iterator[Expr]:
        model = self._model
        options = [(param.default, *(param.search or ())) for param in model.declared.values()]
        yield from (value for each in options for value in each if isinstance(value, Expr))
        yield from formulas((*model.definitions.values(), *model.parts), derived=False)

    def _formula(self, value: Value | None) -> Any:
        return None if value is None else self._text(as_expr(value))

    def _named(self, names: Iterable[str], values: Iterable[Expr]) -> dict[str, entries.Formula]:
        return dict(zip(map(str, names), map(self._text, values), strict=True))

    def _elements(self, module: str, indices: Integers) -> list[str]:
        names = self._model.modules[module].elements
        return [names[index] for index in indices.tolist()]

    def entry(self, builder: str | None) -> entries.ModelEntry:
        model, text = self._model, self._text
        links = [
            entries.LinksEntry(
                source=block.source,
                target=block.target,
                weight=text(block.weight),
                senders=self._elements(block.source, block.source_indices),
                receivers=self._elements(block.target, block.target_indices),
                scales=_numbers(block.scales),
                learn=self._formula(block.learn),
                reset=block.reset,
            )
            for block in model.links
        ]
        accumulators = {
            name: entries.AccumulatorEntry(
                text(node.drift), text(node.separation), text(node.start), text(node.noise)
            )
            for name, node in model.accumulators.items()
            if isinstance(node, Accumulator)
        }
        runners = {
            name: entries.RunnerEntry(
                text(node.drift), text(node.threshold), text(node.start), text(node.noise)
            )
            for name, node in model.accumulators.items()
            if isinstance(node, Runner)
        }
        return entries.ModelEntry(
            name=model.name,
            builder=builder,
            unit=model.unit,
            update=model.update,
            step=text(model.step),
            duration=self._formula(model.duration),
            deadline=_limit(model.deadline),
            parameters={name: self._parameter(param) for name, param in model.declared.items()},
            formulas=text.named,
            modules={name: self._module(module) for name, module in model.modules.items()},
            links=links,
            accumulators=accumulators,
            runners=runners,
            response=None if model.response is None else self._response(model.response),
            nondecision=text(model.nondecision),
            time_scale=text(model.time_scale),
            conditions={name: self._condition(each) for name, each in model.conditions.items()},
            signals=self._named(model.signals, model.signals.values()),
            reported=self._named(model.reported, model.reported.values()),
            memories={
                name: entries.MemoryEntry(text(m.start), self._formula(m.update), list(m.reset))
                for name, m in model.memories.items()
            },
            carries={
                name: entries.CarryEntry(text(carry.keep), list(carry.reset))
                for name, carry in model.carries.items()
            },
            further_responses={
                name: entries.FurtherResponseEntry(
                    self._response(each.rule), text(each.nondecision)
                )
                for name, each in model.further.items()
            },
            run_on=self._formula(model.run_on),
            citation=msgspec.convert(
                model.citation, entries.CitationEntry | None, from_attributes=True
            ),
            meanings=dict(model.meanings),
        )

    def _parameter(self, param: Param) -> entries.ParameterEntry | entries.FactorEntry:
        model, default = self._model, self._formula(param.default)
        value = self._formula(model.definitions.get(param.name, model.values.get(param.name)))
        if isinstance(param, Factor):
            return entries.FactorEntry(value, default)
        return entries.ParameterEntry(
            value=value,
            default=default,
            search=param.search and (self._end(param.search[0]), self._end(param.search[1])),
            widens=param.widens,
            free=param.free,
            valid=(_limit(param.valid[0]), _limit(param.valid[1])),
            seconds=param.seconds,
            by=list(param.by) if isinstance(param.by, tuple) else param.by,
        )

    def _end(self, end: Value) -> Any:
        return self._formula(end) if isinstance(end, Expr) or math.isfinite(end) else str(end)

    def _module(self, module: Module) -> entries.ModuleEntry:
        return entries.ModuleEntry(
            elements=[_meaning(each) for each in module.meanings],
            rule=self._rule(module.given_rule),
            inhibition=self._text(module.inhibition),
            bias=self._text(module.bias),
            noise=self._text(module.noise),
            start=self._text(module.start),
            sends=self._text(module.sends),
            level=module.level,
        )

    def _rule(self, rule: rules.Rule) -> entries.RuleEntry:
        text = self._text
        match rule:
            case rules.Grossberg():
                return entries.GrossbergEntry(
                    text(rule.decay), text(rule.rest), text(rule.floor), text(rule.ceiling)
                )
            case rules.Sign():
                return entries.SignEntry()
            case rules.Logistic():
                return entries.LogisticEntry(text(rule.rate), text(rule.gain), text(rule.bias))
            case rules.Leaky():
                floor = self._formula(rule.floor)
                return entries.LeakyEntry(text(rule.leak), text(rule.noise), floor)
        return entries.OwnRuleEntry(
            rule.name, text(rule.update), text(rule.activation), text(rule.rest)
        )

    def _response(self, rule: responses.Response) -> entries.ResponseEntry:
        match rule:
            case responses.Threshold():
                scores = self._named(rule.names, rule.scores)
                return entries.ThresholdEntry(scores, self._text(rule.level))
            case responses.Settling():
                scores = self._named(rule.names, rule.scores)
                return entries.SettlingEntry(scores, rule.tolerance, rule.max_steps)
            case responses.Bounds():
                return entries.BoundsEntry(rule.accumulator, *rule.names)
            case responses.Race():
                return entries.RaceEntry(list(rule.names))
            case responses.Hazards():
                return entries.HazardsEntry(self._named(rule.names, rule.hazards))
            case responses.LuceRecovery():
                return entries.LuceRecoveryEntry(self._named(rule.names, rule.activations))
        raise ModelError(f"A file has no form for the response rule {type(rule).__name__}.")

    def _condition(self, condition: Condition) -> entries.ConditionEntry:
        stimuli = [
            entries.StimulusEntry(
                module=each.module,
                elements=self._elements(each.module, each.indices),
                strength=self._text(each.strength),
                scales=_numbers(each.scales),
                onset=self._text(each.onset),
                duration=self._formula(each.duration),
            )
            for each in condition.stimuli
        ]
        starts: entries.ProbesEntry | entries.UnsavedFunctionEntry | None = None
        if isinstance(condition.starts, Probes):
            starts = self._probes(condition.starts)
        elif condition.starts:
            starts = entries.UnsavedFunctionEntry()
        values = {name: float(value) for name, value in condition.values.items()}
        return entries.ConditionEntry(
            condition.correct,
            condition.distractor,
            values,
            stimuli,
            starts,
            dict(condition.also_correct),
        )

    def _probes(self, probes: Probes) -> entries.ProbesEntry:
        fragments = [
            entries.FragmentEntry(
                module=each.module,
                elements=self._elements(each.module, each.indices),
                patterns=each.patterns.tolist(),
                shown=each.shown.tolist(),
                keep=each.keep.tolist(),
                keep_at_least=None if each.keep_at_least is None else each.keep_at_least.tolist(),
                off=each.off,
            )
            for each in probes.fragments
        ]
        return entries.ProbesEntry(
            fragments,
            None if probes.correct is None else probes.correct.tolist(),
            {name: column.tolist() for name, column in probes.columns.items()},
        )


def _limit(value: float) -> float | None:
    return float(value) if math.isfinite(value) else None


def _numbers(values: Floats) -> Any:
    return float(values[0]) if len(values) and not np.ptp(values) else values.tolist()


def _meaning(meaning: Meaning, is_feature: bool = False) -> Any:
    """What JSON cannot hold as it is becomes text, which names the element just the same."""
    if isinstance(meaning, tuple) and not is_feature:
        return [_meaning(feature, is_feature=True) for feature in meaning]
    plain = meaning.item() if isinstance(meaning, np.generic) else meaning
    is_held = type(plain) in (bool, int) or (type(plain) is float and math.isfinite(plain))
    return plain if is_held and str(plain) == str(meaning) else str(meaning)
