"""What differs from trial to trial in a model, as few numbers as will do.

Three covariates that only add up to one drift make one axis, and not three. What is only added to
the non-decision time makes none: it shifts the RT, which is exact and keeps the density's edge.
"""

import dataclasses
import functools
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..engine import finals_of
from ..model import (
    Expr,
    Memory,
    Structure,
    as_expr,
    formulas,
    rewriter,
    rewritten,
    walk,
)

_SHIFT, _UNREAD = " shift", " unread"  # Names of inputs


class Axes(NamedTuple):
    """A model of one trial, in which each axis is an input.

    Attributes:
        formulas: Each axis, and last the shift of the RT, in terms of the whole model's inputs.
        structure: It reads `rows`. Its memories only stand for what the real updates read from a
            trial's course.
    """

    formulas: tuple[Expr, ...]
    structure: Structure

    @property
    def size(self) -> int:
        return len(self.formulas) - 1

    def rows(self, inputs: Floats, points: Floats) -> Floats:
        """As [cell, set, point, input], from the whole model's inputs as [cell, set, input].

        The `points` are values of the `formulas`, as [cell, set, point, formula].
        """
        rows = np.zeros((*points.shape[:3], len(self.structure.inputs)))
        rows[..., 1 : -points.shape[3]], rows[..., -points.shape[3] :] = inputs[:, :, None], points
        return rows


def axes_of(structure: Structure, varying: frozenset[str]) -> Axes:
    """Given the inputs that differ from trial to trial."""
    return structure.cached(("axes", varying), lambda: _axes(structure, varying))


def _axes(structure: Structure, varying: Collection[str]) -> Axes:
    reading: set[Expr] = set()
    for node in walk([*structure.nodes, *finals_of(structure)]):
        if (node.op == "input" and node.data in varying) or not reading.isdisjoint(node.args):
            reading.add(node)
    terms = _terms(structure.nondecision)
    moving = [term in reading and not term.depends for term, _ in terms]
    shift, delay = (
        sum(
            (sign * term for (term, sign), own in zip(terms, moving, strict=True) if own == side),
            as_expr(0),
        )
        for side in (True, False)
    )
    delay = delay + Expr("input", data=_SHIFT) if any(moving) else structure.nondecision
    unread = Expr("input", data=_UNREAD)
    stand_ins = tuple(Memory(unread, as_expr(0), final, ()) for final in finals_of(structure))
    trial = dataclasses.replace(structure, nondecision=delay, memories=stand_ins)
    roots = list(formulas(trial))
    # Replacing the shift has made new sums, which may read what varies too.
    for node in walk(roots):
        if not reading.isdisjoint(node.args):
            reading.add(node)
    axes = _fewest(roots, reading)
    names = {_key(axis): f" axis {k}" for k, axis in enumerate(axes)}
    rewrite = rewriter(lambda n: Expr("input", data=names[_key(n)]) if _key(n) in names else None)
    shown = {each: rewritten(each, rewrite) for c in structure.conditions for each in c.stimuli}
    trial = rewritten(dataclasses.replace(trial, conditions=()), rewrite)
    conditions = (
        dataclasses.replace(each, stimuli=tuple(map(shown.__getitem__, each.stimuli)))
        for each in structure.conditions
    )
    trial = dataclasses.replace(trial, conditions=tuple(conditions))
    vars(trial)["inputs"] = (_UNREAD, *structure.inputs, *names.values(), _SHIFT)
    return Axes((*axes, shift), trial)


def _key(node: Expr) -> object:
    """Two nodes may stand for one input."""
    return node.data if node.op == "input" else id(node)


def _terms(formula: Expr) -> list[tuple[Expr, int]]:
    """The terms of a sum, with their signs."""
    terms, open_terms = [], [(formula, 1)]
    while open_terms:
        node, sign = open_terms.pop()
        if node.op in ("add", "subtract"):
            open_terms += [
                (node.args[1], sign if node.op == "add" else -sign),
                (node.args[0], sign),
            ]
        else:
            terms.append((node, sign))
    return terms


def _fewest(roots: Sequence[Expr], reading: set[Expr]) -> list[Expr]:
    """Fixed formulas through which alone the roots read what varies.

    Each is as large as it can be, so that a kink such as `ns.clip` lies outside the interpolation.
    If they would outnumber the varying inputs, those are used instead.
    """

    @functools.cache
    def chain(node: Expr) -> list[Expr]:
        """From a node down, for as long as one argument carries all that varies."""
        below = {_key(arg): arg for arg in node.args if arg in reading}
        return [node, *(chain(*below.values()) if len(below) == 1 else ())]

    outermost = walk(roots, lambda node: node.args if node.depends and node in reading else ())
    chains: dict[object, list[Expr]] = {}
    for node in (each for each in outermost if each in reading and not each.depends):
        own = chain(node)
        shared = {_key(each) for each in chains.get(_key(own[-1]), own)}
        chains[_key(own[-1])] = [each for each in own if _key(each) in shared]
    inputs = {_key(n): n for n in walk(roots) if n.op == "input" and n in reading}
    largest = [_on_its_own_scale(each) for each in chains.values()]
    return largest if len(largest) <= len(inputs) else list(inputs.values())


def _on_its_own_scale(chain: list[Expr]) -> Expr:
    """The first of a chain or, if that is a multiple of an exponential, the exponent.

    Such a value may come near 0, where log densities are steep in it, but smooth in its log.
    """
    for place, node in enumerate(chain[:-1]):
        if node.op == "exp":
            return _on_its_own_scale(chain[place + 1 :])
        if node.op not in ("multiply", "divide"):
            break
    return chain[0]
