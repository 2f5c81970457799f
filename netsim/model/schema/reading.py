"""From a model's entry in a file to the frozen model, with the checks that building it makes."""

import contextlib
import math
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from ...errors import ModelError, NetsimError, unknown
from ...limits import ELEMENTS, LINKS, check_limit
from ..expressions.definitions import refuse_circles
from ..expressions.nodes import Expr, Value, as_expr
from ..expressions.symbols import Factor, Param
from ..frozen import FrozenModel
from ..parts import responses, rules
from ..parts.accumulators import Accumulator, Runner
from ..parts.citations import Citation
from ..parts.conditions import Condition, Stimulus
from ..parts.events import FurtherResponse
from ..parts.memories import Carry, Memory
from ..parts.modules import Module, finite_array, module_of, name_elements, refuse_foreign
from ..parts.starts import Probes, fragment, probes, unsaved_starts
from ..parts.wiring import Links, as_inhibition
from ..setting import with_values
from . import entries
from .notation import FormulaReader


def model_of(entry: entries.ModelEntry) -> FrozenModel:
    model = _Reader(entry).model()
    refuse_circles(model.definitions)
    for name in model.used_names - model.declared.keys():
        raise unknown("parameter", name, model.declared)
    model.check()
    return model if entry.deadline is None else with_values(model, {"deadline": entry.deadline})


@contextlib.contextmanager
def _within(place: str) -> Iterator[None]:
    """Say in an error where in the file it arose."""
    try:
        yield
    except NetsimError as error:
        raise ModelError(f"In {place}: {error}") from error


class _Reader:
    def __init__(self, entry: entries.ModelEntry) -> None:
        self._entry = entry
        self._declared = {name: _bare(name, each) for name, each in entry.parameters.items()}
        # Formulas name elements, even those of a module whose own rule is still to be read.
        self._outlines = {name: _outline(name, each) for name, each in entry.modules.items()}
        check_limit("elements", sum(map(len, self._outlines.values())), ELEMENTS)
        check_limit("links", sum(len(block.senders) for block in entry.links), LINKS)
        self._read = FormulaReader(self._declared, self._outlines)
        for name, formula in entry.formulas.items():
            with _within(f"formulas.{name}"):
                self._read.define(name, formula)
        self._stimuli: dict[bytes, Stimulus] = {}

    def _each(self, section: str, convert: Any) -> dict[Any, Any]:
        """`convert(name, entry)` for each entry of a section."""
        given, converted = getattr(self._entry, section), {}
        for name, each in given.items() if isinstance(given, dict) else enumerate(given):
            with _within(f"{section}.{name}"):
                converted[name] = convert(name, each)
        return converted

    def _optional(self, formula: entries.Formula | None) -> Expr | None:
        return None if formula is None else self._read(formula)

    def _value(self, formula: entries.Formula | None) -> Value | None:
        value = self._optional(formula)
        return value.data if value is not None and value.op == "number" else value

    def model(self) -> FrozenModel:
        entry, read = self._entry, self._read
        settings = self._each("parameters", self._parameter)
        for name in entry.runners.keys() & entry.accumulators.keys():
            raise ModelError(f"{name!r} names both an accumulator and a runner.")
        with _within("response"):
            response = None if entry.response is None else self._response(entry.response)
        return FrozenModel(
            name=entry.name,
            step=read(entry.step),
            duration=self._optional(entry.duration),
            update=entry.update,
            unit=entry.unit,
            modules=self._each("modules", self._module),
            links=tuple(self._each("links", self._links).values()),
            accumulators=self._each("accumulators", self._accumulator)
            | self._each("runners", self._runner),
            signals=self._each("signals", lambda _, formula: read(formula)),
            response=response,
            nondecision=read(entry.nondecision),
            time_scale=read(entry.time_scale),
            conditions=self._each("conditions", self._condition),
            declared=self._declared,
            values={name: value for name, value in settings.items() if isinstance(value, float)},
            definitions={name: tie for name, tie in settings.items() if isinstance(tie, Expr)},
            reported=self._each("reported", lambda _, formula: read(formula)),
            memories=self._each("memories", self._memory),
            carries=self._each("carries", self._carry),
            further=self._each("further_responses", self._further),
            run_on=self._optional(entry.run_on),
            citation=msgspec.convert(entry.citation, Citation | None, from_attributes=True),
            meanings=entry.meanings,
        )

    def _further(self, name: str, entry: entries.FurtherResponseEntry) -> FurtherResponse:
        return FurtherResponse(name, self._response(entry.rule), self._read(entry.nondecision))

    def _memory(self, name: str, entry: entries.MemoryEntry) -> Memory:
        if not isinstance(value := self._declared.get(name), Factor):
            raise ModelError("A memory must also be listed among the parameters, as a factor.")
        start, update = self._read(entry.start), self._optional(entry.update)
        return Memory(value, start, update, tuple(entry.reset))

    def _carry(self, module: str, entry: entries.CarryEntry) -> Carry:
        refuse_foreign(self._outlines, module)
        return Carry(module, self._read(entry.keep), tuple(entry.reset))

    def _parameter(
        self, name: str, entry: entries.ParameterEntry | entries.FactorEntry
    ) -> Value | None:
        """Its value or tie. Its default and range are filled in here, as they may name others."""
        param, value = self._declared[name], self._value(entry.value)
        vars(param)["default"] = self._value(entry.default)
        if isinstance(entry, entries.ParameterEntry) and entry.search:
            vars(param)["search"] = tuple(map(self._value, entry.search))
        return param.checked(value) if isinstance(value, float) else value

    def _module(self, name: str, entry: entries.ModuleEntry) -> Module:
        outline, read = self._outlines[name], self._read
        return module_of(
            name,
            dict(zip(outline.elements, outline.meanings, strict=True)),
            self._rule(entry.rule),
            inhibition=as_inhibition(read(entry.inhibition), "inhibition"),
            bias=read(entry.bias),
            noise=read(entry.noise),
            start=read(entry.start),
            sends=read(entry.sends),
            level=entry.level,
        )

    def _rule(self, entry: entries.RuleEntry) -> rules.Rule:
        read = self._read
        match entry:
            case entries.GrossbergEntry(decay, rest, floor, ceiling):
                return rules.grossberg(
                    read(decay), rest=read(rest), floor=read(floor), ceiling=read(ceiling)
                )
            case entries.SignEntry():
                return rules.sign()
            case entries.LogisticEntry(rate, gain, bias):
                return rules.logistic(read(rate), gain=read(gain), bias=read(bias))
            case entries.LeakyEntry():
                lowest = self._optional(entry.floor)
                return rules.leaky(read(entry.leak), noise=read(entry.noise), floor=lowest)
        return rules.Rule(entry.name, read(entry.update), read(entry.activation), read(entry.rest))

    def _links(self, _: int, entry: entries.LinksEntry) -> Links:
        if len(entry.senders) != len(entry.receivers):
            raise ModelError("There must be as many senders as receivers.")
        return Links(
            entry.source,
            entry.target,
            self._read.group(entry.source, entry.senders).indices,
            self._read.group(entry.target, entry.receivers).indices,
            finite_array(entry.scales, (len(entry.senders),), "scales"),
            self._read(entry.weight),
            self._optional(entry.learn),
            entry.reset,
        )

    def _accumulator(self, name: str, entry: entries.AccumulatorEntry) -> Accumulator:
        own = entry.drift, entry.separation, entry.start, entry.noise
        return Accumulator(name, *map(self._read, own))

    def _runner(self, name: str, entry: entries.RunnerEntry) -> Runner:
        own = entry.drift, entry.threshold, entry.start, entry.noise
        return Runner(name, *map(self._read, own))

    def _response(self, entry: entries.ResponseEntry) -> responses.Response:
        def split(named: Mapping[str, entries.Formula]) -> tuple[tuple[str, ...], tuple[Expr, ...]]:
            return tuple(named), tuple(map(self._read, named.values()))

        match entry:
            case entries.ThresholdEntry():
                return responses.Threshold(*split(entry.scores), self._read(entry.level))
            case entries.SettlingEntry():
                names, scores = split(entry.scores)
                return responses.Settling(
                    names, scores=scores, tolerance=entry.tolerance, max_steps=entry.max_steps
                )
            case entries.BoundsEntry():
                return responses.Bounds((entry.upper, entry.lower), entry.accumulator)
            case entries.RaceEntry():
                return responses.Race(tuple(entry.runners))
            case entries.HazardsEntry():
                return responses.Hazards(*split(entry.hazards))
        return responses.LuceRecovery(*split(entry.activations))

    def _condition(self, name: str, entry: entries.ConditionEntry) -> Condition:
        starts: Any = unsaved_starts if entry.starts else None
        if isinstance(entry.starts, entries.ProbesEntry):
            starts = self._probes(entry.starts)
        stimuli = tuple(map(self._stimulus, entry.stimuli))
        return Condition(
            name, stimuli, entry.correct, entry.values, starts, entry.distractor, entry.also_correct
        )

    def _stimulus(self, entry: entries.StimulusEntry) -> Stimulus:
        stimulus = Stimulus(
            entry.module,
            self._read.group(entry.module, entry.elements).indices,
            finite_array(entry.scales, (len(entry.elements),), "scales"),
            self._read(entry.strength),
            self._read(entry.onset),
            self._optional(entry.duration),
        )
        if any(each.depends for each in (stimulus.strength, stimulus.onset)) or (
            stimulus.duration is not None and stimulus.duration.depends
        ):
            return stimulus  # Two draws may be spelt alike.
        # The engine solves conditions together if they show the very same stimuli.
        return self._stimuli.setdefault(msgspec.json.encode(entry), stimulus)

    def _probes(self, entry: entries.ProbesEntry) -> Probes:
        fragments = [
            fragment(
                self._read.group(each.module, each.elements),
                each.patterns,
                each.shown,
                keep=each.keep,
                keep_at_least=each.keep_at_least,
                off=each.off,
            )
            for each in entry.fragments
        ]
        design = probes(*fragments, correct=entry.correct, columns=entry.columns)
        return design.laid_over(self._outlines)


def _bare(name: str, entry: entries.ParameterEntry | entries.FactorEntry) -> Param:
    """A parameter with neither default nor range as yet."""
    if isinstance(entry, entries.FactorEntry):
        return Factor(name)
    low, high = entry.valid
    valid = -math.inf if low is None else low, math.inf if high is None else high
    by: Any = entry.by
    return Param(
        name, free=entry.free, valid=valid, seconds=entry.seconds, by=by, widens=entry.widens
    )


def _outline(name: str, entry: entries.ModuleEntry) -> Module:
    """A module with the right elements, and nothing else right."""
    listed = [tuple(each) if isinstance(each, list) else each for each in entry.elements]
    nothing = dict.fromkeys(("inhibition", "bias", "noise", "start", "sends"), as_expr(0))
    return module_of(name, name_elements(name, listed), rules.sign(), level=None, **nothing)
