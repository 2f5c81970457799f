"""Memory in a structure. Carried states and learnt weights become plain memories, one a number.

Within a trial a memory is an input like any factor. So the solvers and the stepper need not know
of it, and a model keeps its exact method when it gains a memory.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NoReturn

import numpy as np

from ..errors import ModelError
from ..limits import LEARNING_LINKS, check_limit
from .expressions.nodes import ACTIVATION, ELEMENT, Expr, Value, as_expr, rewriter, substitute
from .expressions.symbols import noise, normal
from .expressions.traversal import find
from .parts.memories import POST, PRE, WEIGHT, Carry, Memory
from .parts.modules import Module
from .parts.wiring import Links
from .structure import Structure


def with_memories(
    structure: Structure, declared: Iterable[Memory], carries: Iterable[Carry]
) -> Structure:
    """The structure with the declared memories, and with those that carrying and learning need."""
    memories, modules = list(declared), {module.name: module for module in structure.modules}
    for memory in memories:
        if memory.update is None:
            raise ModelError(
                f"Nothing updates the memory {memory.name}. "
                f"Add net.after_trial({memory.name}=...), or make it an ns.Param."
            )
    for carry in carries:
        if any(condition.starts for condition in structure.conditions):
            raise ModelError(
                f"{carry.module} cannot carry its state, as a condition's starts set every state."
            )
        module = modules[carry.module]
        memories += (own := list(_carried_states(module, carry)))
        carried = Expr("each_of", tuple(memory.value for memory in own), depends=ELEMENT)
        modules[module.name] = dataclasses.replace(module, start=module.start + carried)
    learning = [(block, block.learn) for block in structure.links if block.learn is not None]
    check_limit("links that learn", sum(len(b.scales) for b, _ in learning), LEARNING_LINKS)
    links, names = [block for block in structure.links if block.learn is None], set[str]()
    for block, rule in learning:
        ends = modules[block.source], modules[block.target]
        for link, memory in _learnt_weights(block, rule, *ends):
            if memory.name in names:
                raise ModelError(f"There are two learning links for the {memory.name}.")
            names.add(memory.name)
            links.append(link)
            memories.append(memory)
    if not memories:
        return structure
    return dataclasses.replace(
        structure,
        modules=tuple(modules.values()),
        links=tuple(links),
        memories=tuple(_with_noise_drawn_once(memories)),
    )


def _carried_states(module: Module, carry: Carry) -> Iterator[Memory]:
    """For each element, how far from its usual start it starts."""
    usual = substitute(module.start, dict.fromkeys(find("draw", module.start), 0.0))
    usual = substitute(usual, dict.fromkeys(find("noise", usual), 0.0))
    tables = find("per_element", usual)
    for k, element in enumerate(module.elements):
        state = Expr("element_state", data=(module.name, k), depends=ACTIVATION)
        moved = state - substitute(usual, {table: table.data[k] for table in tables})
        value = Expr("input", data=f"carried {module.name}:{element}")
        yield Memory(value, as_expr(0), carry.keep * moved, carry.reset)


def _learnt_weights(
    block: Links, rule: Expr, source: Module, target: Module
) -> Iterator[tuple[Links, Memory]]:
    """Each link as a block of its own, whose weight is a memory."""
    senders, receivers = list(source), list(target)
    for k, (i, j) in enumerate(zip(block.source_indices, block.target_indices, strict=True)):
        ends = f"{source.name}:{source.elements[i]} -> {target.name}:{target.elements[j]}"
        weight, own = Expr("input", data=f"weight {ends}"), slice(k, k + 1)
        traced: dict[Expr, Value] = {WEIGHT: weight, PRE: senders[i], POST: receivers[j]}
        traced |= {each: noise() for each in find("noise", rule)}  # Each link has its own.
        indices = block.source_indices[own], block.target_indices[own]
        start = block.weight * float(block.scales[k])
        yield (
            Links(block.source, block.target, *indices, np.ones(1), weight),
            Memory(weight, start, substitute(rule, traced), block.reset),
        )


def _with_noise_drawn_once(memories: list[Memory]) -> Iterator[Memory]:
    """An update happens once a trial, so outside `ns.summed` its noise is a draw."""
    drawn = rewriter(lambda n: n if n.op == "summed" else normal(1) if n.op == "noise" else None)
    for memory in memories:
        update = memory.update if memory.update is None else drawn(memory.update)
        yield dataclasses.replace(memory, update=update)


def refuse_single_trial(model: str, memory: str) -> NoReturn:
    raise ModelError(
        f"{model} has a memory ({memory}), so each trial depends on those before it. Run whole "
        "sequences with ns.simulate (netsim simulate) or ns.predict(model, sequence=...), "
        "or hold the memory at its start with model.without_memory()."
    )
