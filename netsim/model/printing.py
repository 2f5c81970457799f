"""A model as readable text. What is printed is what is used."""

import math
import textwrap

from .expressions.nodes import Expr
from .expressions.symbols import Factor
from .frozen import FrozenModel
from .parameters import is_idle, key_of, values_of
from .parts.accumulators import Runner
from .parts.conditions import Condition, Stimulus
from .parts.events import FurtherResponse
from .parts.modules import Module
from .parts.rules import STATE
from .parts.starts import Probes
from .parts.wiring import Links

_MOST_LISTED = 12
_WIDTH = 96


def description(model: FrozenModel) -> str:
    """Everything that was declared, a line for each part."""
    links: dict[str, list[str]] = {}
    for block in model.links:
        links.setdefault(f"{block.source} -> {block.target}", []).append(
            f"{len(block.scales)} x {block.describe()}{_learning(block)}"
        )
    conditions, nodes = list(model.conditions.values()), model.accumulators.values()
    sections = {
        "modules": [_module(module) for module in model.modules.values()],
        "links": [f"{route}: {', '.join(blocks)}" for route, blocks in links.items()],
        "accumulators": [node.describe() for node in nodes if not isinstance(node, Runner)],
        "runners": [node.describe() for node in nodes if isinstance(node, Runner)],
        "response": [_response(model), *map(_further, model.further.values())],
        "memory": _memory(model),
        "conditions": [
            *(condition_in_words(model, each) for each in conditions[:_MOST_LISTED]),
            _listed([each.name for each in conditions[_MOST_LISTED:]]),
        ],
        "parameters": [", ".join(_parameters(model))],
        "not used": [_listed([name for name in model.declared if is_idle(model, name)])],
    }
    timing = f" ({model.update} steps of {model.step})" if model.modules else ""
    lines = [model.name + timing]
    for title, entries in sections.items():
        lines += [f"  {title}"] * any(entries)
        for entry in entries:
            lines += _wrapped(entry)
    return "\n".join(lines)


def _wrapped(entry: str) -> list[str]:
    """Lines that never part a name from its value."""
    glued = entry.replace(" = ", "\0=\0")
    lines = textwrap.wrap(
        glued, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8, break_on_hyphens=False
    )
    return [line.replace("\0", " ") for line in lines]


def _listed(items: list[str]) -> str:
    more = f", ... ({len(items)} in all)" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + more


def _unless(usual: float, **options: Expr | None) -> list[str]:
    """Each option that is given and does not have its usual value."""
    shown = {k: value for k, value in options.items() if value is not None}
    return [f"{k.replace('_', ' ')} {v}" for k, v in shown.items() if not v.is_number(usual)]


def _module(module: Module) -> str:
    parts = [f"{module.name}: {_listed(list(module.elements))}", module.given_rule.describe()]
    parts += _unless(0, inhibition=module.inhibition, bias=module.bias, noise=module.noise)
    parts += [f"start {module.start}"] * (repr(module.start) != repr(module.rule.rest))
    parts += [f"sends {module.sends}"] * (module.sends is not STATE)
    return "; ".join(parts)


def _learning(block: Links) -> str:
    return "" if block.learn is None else f", then {block.learn}{_reset(block.reset)}"


def _reset(columns: tuple[str, ...]) -> str:
    return f"; starts anew with each {' or '.join(columns)}" * bool(columns)


def _memory(model: FrozenModel) -> list[str]:
    return [
        f"{name}: starts at {memory.start}; after a trial {memory.update}{_reset(memory.reset)}"
        for name, memory in model.memories.items()
    ] + [
        f"{name} keeps {carry.keep} of its state{_reset(carry.reset)}"
        for name, carry in model.carries.items()
    ]


def _response(model: FrozenModel) -> str:
    if model.response is None:
        return ""
    parts = [f"{model.response.describe()} among {_listed(list(model.response.names))}"]
    parts += [f"non-decision time {model.nondecision}", *_unless(1, time_scale=model.time_scale)]
    parts += [f"runs on for {model.run_on}"] * (model.run_on is not None)
    parts += [f"none after {model.duration}"] * (model.duration is not None)
    parts += [f"deadline {model.deadline:g}"] * (model.deadline < math.inf)
    return "; ".join(parts)


def _further(further: FurtherResponse) -> str:
    rule = f"{further.rule.describe()} among {_listed(list(further.rule.names))}"
    return f"also {further.name}: {rule}; non-decision time {further.nondecision}"


def condition_in_words(model: FrozenModel, condition: Condition) -> str:
    factors = [
        f"{name} = {_shown(value)}"
        for name, value in condition.values.items()
        if isinstance(model.declared.get(name, Factor(name)), Factor)
    ]
    source = "probes" if isinstance(condition.starts, Probes) else "a function"
    parts = [_stimulus(model, each) for each in condition.stimuli[:_MOST_LISTED]]
    parts += [f"... ({len(condition.stimuli)} stimuli)"] * (len(condition.stimuli) > _MOST_LISTED)
    parts += [f"starts from {source}"] * bool(condition.starts)
    parts += [", ".join(factors)] * bool(factors)
    parts += [f"correct {condition.correct}"] * (condition.correct is not None)
    parts += [f"correct {name} {right}" for name, right in condition.also_correct.items()]
    parts += [f"distractor {condition.distractor}"] * (condition.distractor is not None)
    return condition.name + (": " + "; ".join(parts)) * bool(parts)


def _stimulus(model: FrozenModel, stimulus: Stimulus) -> str:
    elements = model.modules[stimulus.module].elements
    names = _listed([elements[index] for index in stimulus.indices])
    strengths = [str(stimulus.strength * scale) for scale in stimulus.scales[: _MOST_LISTED + 1]]
    strength = strengths[0] if len(set(stimulus.scales)) == 1 else _listed(strengths)
    timing = _unless(0, **{"from": stimulus.onset}) + _unless(-1, **{"for": stimulus.duration})
    return " ".join([f"{stimulus.module}[{names}] gets {strength}", *timing])


def _parameters(model: FrozenModel) -> list[str]:
    """A factor's values stand with the conditions, so only its default is here, if it is used."""
    shown = []
    for name, param in model.declared.items():
        if name in model.definitions and not is_idle(model, name):
            shown.append(f"{name} = {model.definitions[name]}")
        elif not is_idle(model, name):
            shown += [
                f"{key_of(name, condition)} = {_shown(value)}"
                for condition, value in values_of(model, name).items()
                if condition is None or not isinstance(param, Factor)
            ]
    return shown


def _shown(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)
