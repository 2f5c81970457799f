"""SLAM's presentation schemes, in words or in the paper's codes."""

import re
from collections.abc import Iterable, Sequence
from itertools import combinations
from math import inf
from typing import NamedTuple, Self

import netsim as ns

PRETRIAL, RESIDUAL = "pretrial", "residual"
ITERATIONS = 80  # In a trial

_DIMENSIONS = {"C": "colour", "F": "form", "P": "position", "W": "word"}

_STIMULUS = ns.Param("stimulus", 0.4, (0.05, 1), free=False, valid=(0, inf), widens=True)
_ATTRIBUTE_SET = ns.Param("attribute_set", 0.4, (0, 1), free=False, valid=(0, inf), widens=True)
_CUE = ns.Param("cue", 0.05, (0, 0.5), valid=(0, inf), widens=True)
_READINESS = ns.Param("readiness", 0, (0, 1), valid=(0, inf), widens=True)


def names(word: str, feature: str) -> bool:
    """Whether one of the model's words is the name of a feature."""
    return word.strip('"') == feature.upper()


class Slam(ns.Network, saved_as="slam"):
    """A SLAM network, to which you can add presentation schemes."""

    def scheme(
        self, name: str, correct: str | None = None, distractor: str | None = None
    ) -> "Scheme":
        """Add a condition, or replace the one of this name, and return it to be filled in.

        Args:
            name: The condition's name.
            correct: The right response, such as "red".
            distractor: The response that the word or the other object calls for, if any.
        """
        return Scheme(self, name, correct, distractor)

    def features(self, dimension: str) -> list[str]:
        """The model's colours, forms, positions or words, in the order that codes number them."""
        if dimension == "word" and "word-colour" in self.modules:
            return list(dict.fromkeys(word for word, _ in self.modules["word-colour"].meanings))
        if dimension not in self.modules or self.modules[dimension].level != 1:
            known = ", ".join(m.name for m in self.modules.values() if m.level == 1)
            raise ns.ModelError(
                f"{self.name} has no dimension {dimension!r}. There are {known} and, in "
                "slam-stroop, word."
            )
        return list(self.modules[dimension].elements)

    def element(self, code: str) -> tuple[str, str]:
        """The module and element that the paper means by C1P1, C1, RC1, PCP or PTR."""
        if code == "PTR":
            return "motor", PRETRIAL
        if re.fullmatch("P(CP|FP|FC)", code):
            return "-".join(_DIMENSIONS[letter] for letter in code[1:]), RESIDUAL
        if not re.fullmatch(r"R?[CFP]\d+|([CFPW])\d+(?!\1)[CFPW]\d+", code):
            raise ns.ModelError(f"{code!r} is no code like C1P1, W2C1, C1, RC1, PCP or PTR.")
        features = {}
        for letter, number in re.findall(r"([CFPW])(\d+)", code):
            values = self.features(dimension := _DIMENSIONS[letter])
            if not 1 <= int(number) <= len(values):
                raise ns.ModelError(f"There is no {code}: the {dimension}s are {values}.")
            features[dimension] = values[int(number) - 1]
        module, element = _locate(self, features)
        return "motor" if code[0] == "R" else module, element


class _Input(NamedTuple):
    """Input to one element. With no onset, it is on from the start of the trial."""

    module: str
    element: str
    strength: ns.Value
    onset: ns.Value | None = None
    duration: ns.Value | None = None


class Scheme:
    """What is shown and what is asked in one condition. Each method returns the scheme.

    Times are seconds, or whole iterations such as `6 * model.step`. Response times count from
    time 0. If anything comes on earlier, the instructions start with it, and the pretrial
    element is held on until 0 to keep the network from answering.
    """

    def __init__(self, model: Slam, name: str, correct: str | None, distractor: str | None) -> None:
        self._model, self._name = model, name
        self._correct, self._distractor = correct, distractor
        self._inputs: list[_Input] = []
        self._add([])

    def show(
        self,
        *,
        colour: str | None = None,
        form: str | None = None,
        position: str | None = None,
        word: str | None = None,
        onset: ns.Value = 0,
        duration: ns.Value | None = None,
        strength: ns.Value | None = None,
        **others: str,
    ) -> Self:
        """Show an object, which drives the first-level element of each pair of its features.

        It stays on unless it has a `duration`. Its strength is by default the parameter `stimulus`.
        `others` are its features on dimensions that you have added.
        """
        given = {"colour": colour, "form": form, "position": position, **others}
        if word is not None:
            known = self._model.features("word")
            given["word"] = next((each for each in known if names(each, word)), word.upper())
        features = [(dimension, value) for dimension, value in given.items() if value is not None]
        if len(features) < 2:
            raise ns.ModelError("An object needs two features, such as a colour and a position.")
        for dimension, value in features:
            self._among(dimension, [value])
        level = _STIMULUS if strength is None else strength
        places = [_locate(self._model, dict(pair)) for pair in combinations(features, 2)]
        return self._add(_Input(*place, level, onset, duration) for place in places)

    def name(
        self,
        attribute: str,
        *,
        of: str | None = None,
        among: Sequence[str] | None = None,
    ) -> Self:
        """Ask for an attribute, as in `name("colour", of="square")`.

        Args:
            attribute: "colour", "form" or "position". Its elements get the parameter
                `attribute_set` as input, and their responses get `readiness`.
            of: The feature that picks the object. It gets the parameter `cue` as input.
            among: The possible answers, if not all of the attribute's values.
        """
        if attribute == "word":
            raise ns.ModelError("To ask for the word, use .read().")
        answers = self._among(attribute, among)
        inputs = [_Input(attribute, each, _ATTRIBUTE_SET) for each in answers]
        inputs += [_Input("motor", each, _READINESS) for each in answers]
        if of is not None:
            inputs.append(_Input(self._dimension_of(of), of, _CUE))
        return self._add(inputs)

    def read(self, *, among: Sequence[str] | None = None) -> Self:
        """Ask for the word: the possible answers get `attribute_set` as input.

        They are those `among`, or else all the responses of each dimension that a word names.
        """
        words, homes = self._model.features("word"), self._dimensions()
        named = {homes[each] for each in homes if any(names(word, each) for word in words)}
        answers = [each for each in homes if homes[each] in named] if among is None else among
        answers = [answers] if isinstance(answers, str) else answers
        for each in answers:
            self._dimension_of(each)
        return self._add(_Input("motor", each, _ATTRIBUTE_SET) for each in answers)

    def residual_activity(self) -> Self:
        """Start the first level with activity left by other kinds of trial, as in Table 8."""
        step = self._model.step
        return self.stimulate("PCP", "PFP", "PFC", strength=1, onset=-step, duration=step)

    def stimulate(
        self, *codes: str, strength: ns.Value, onset: ns.Value = 0, duration: ns.Value | None = None
    ) -> Self:
        """Give input to elements by the paper's codes, such as "C1P1". See `Slam.element`."""
        return self._add(_Input(*self._model.element(c), strength, onset, duration) for c in codes)

    def _dimensions(self) -> dict[str, str]:
        """Each feature's dimension."""
        levelled = [module for module in self._model.modules.values() if module.level == 1]
        return {feature: module.name for module in levelled for feature in module.elements}

    def _dimension_of(self, feature: str) -> str:
        if feature not in (homes := self._dimensions()):
            raise ns.UnknownNameError(f"There is no feature {feature!r}. Known: {list(homes)}.")
        return homes[feature]

    def _among(self, dimension: str, values: Sequence[str] | None) -> Sequence[str]:
        known = self._model.features(dimension)
        values = [values] if isinstance(values, str) else known if values is None else values
        for value in (value for value in values if value not in known):
            raise ns.UnknownNameError(
                f"There is no {dimension} {value!r}. Known: {known}. "
                f"To add it, give ns.load a list of {dimension}s."
            )
        return values

    def _add(self, new: Iterable[_Input]) -> Self:
        inputs = [*self._inputs, *new]
        trial = ITERATIONS * (self._model.values.get("step") or self._model.params["step"])
        for time in (time for each in inputs for time in (each.onset, each.duration)):
            if isinstance(time, int | float) and abs(time) > 5 * trial:
                raise ns.ModelError(
                    f"{time:g} looks like milliseconds, as a trial lasts {trial:g} s. Give "
                    "seconds, or iterations as in 6 * model.step."
                )
        stimuli = _stimuli(self._model, inputs)
        self._model.condition(
            self._name, *stimuli, correct=self._correct, distractor=self._distractor
        )
        self._inputs = inputs
        return self


def _locate(model: Slam, features: dict[str, str]) -> tuple[str, str]:
    """The module and element that stand for one feature, or for a pair in either order."""
    order = list(features) if "-".join(features) in model.modules else list(features)[::-1]
    return "-".join(order), " ".join(features[dimension] for dimension in order)


def _stimuli(model: Slam, inputs: list[_Input]) -> list[ns.Stimulus]:
    onsets = {str(each.onset): each.onset for each in inputs if each.onset is not None}
    onsets.pop("0", None)
    start: ns.Value = 0
    for earlier in onsets.values():
        start = ns.minimum(start, earlier)
    if onsets:
        inputs = [*inputs, _Input("motor", PRETRIAL, 1, start, -start)]
    # As in the paper, two like objects that come and go together drive their shared element once.
    alike: dict[tuple[str, ...], dict[str, _Input]] = {}
    for each in inputs:
        alike.setdefault((each.module, *map(str, each[2:])), {})[each.element] = each
    stimuli = []
    for group in alike.values():
        module, _, strength, onset, duration = next(iter(group.values()))
        elements = model.modules[module][list(group)]
        stimuli.append(ns.stimulus(elements, strength, start if onset is None else onset, duration))
    return stimuli
