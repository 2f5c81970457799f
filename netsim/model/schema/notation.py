"""Formulas as exact text, such as "v + normal(eta, eta_shared)".

The notation is a small part of Python's, so `ast` prints and parses it. Nothing is evaluated: the
reader walks the parsed tree and refuses every construct that is not listed here.
"""

import ast
import keyword
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ...errors import ModelError, unknown
from ..expressions import outcomes, symbols
from ..expressions.nodes import OPERATIONS, Expr, as_expr, build
from ..expressions.traversal import walk
from ..parts import memories, rules
from ..parts.accumulators import evidence_of, outcome_of
from ..parts.events import decision_time
from ..parts.modules import ElementGroup, Module
from .entries import Formula

_SYMBOLS = {
    "t": symbols.t,
    "dt": symbols.dt,
    "state": rules.STATE,
    "net_input": rules.NET,
    "stimulus_input": rules.STIMULUS,
    # A formula can reach these by arithmetic, as in log(0), in a branch that is never taken.
    "inf": Expr("number", data=math.inf),
    "nan": Expr("number", data=math.nan),
}
_SYMBOL_NAMES = {node.op: name for name, node in _SYMBOLS.items() if node.op != "number"}
# These are written as calls, such as rt(), so that a parameter or a factor may have the same name.
_CALLED = {
    node.op: node
    for node in (
        *(outcomes.correct, outcomes.answered, outcomes.rt, decision_time),
        *(memories.WEIGHT, memories.PRE, memories.POST),
    )
}
_ARITHMETIC = {
    "add": ast.Add,
    "subtract": ast.Sub,
    "multiply": ast.Mult,
    "divide": ast.Div,
    "power": ast.Pow,
}
_COMPARISONS = {"less": ast.Lt, "less_equal": ast.LtE, "equal": ast.Eq}
_OPERATORS: dict[type, str] = {kind: op for op, kind in {**_ARITHMETIC, **_COMPARISONS}.items()}
_DRAWS = {"normal": 2, "uniform": 2, "beta": 2, "truncated_normal": 3, "gamma": 3}
_ARGUMENT_COUNTS = {op: 1 for op in OPERATIONS if op not in _OPERATORS.values()}
_ARGUMENT_COUNTS |= {"minimum": 2, "maximum": 2, "where": 3, **_DRAWS}
_DEEPEST = 25  # A deeper piece gets a name, as `ast` recurses and a sum may have 1,000 terms.


class FormulaWriter:
    """Writes the formulas of one model. A sizeable piece that is used twice is named instead.

    That keeps one random draw one draw, and keeps the text from growing exponentially.
    """

    def __init__(
        self, roots: Iterable[Expr], modules: Mapping[str, Module], parameters: Iterable[str]
    ) -> None:
        self.named: dict[str, str] = {}
        self._modules, self._parameters = modules, set(parameters)
        self._trees: dict[Expr, ast.expr] = {}
        roots = list(roots)
        nodes = list(walk(roots))
        uses = Counter([*roots, *(arg for node in nodes for arg in node.args)])
        depths: dict[Expr, int] = {}
        for node in nodes:
            tree = self._tree(node, [self._trees[arg] for arg in node.args])
            depths[node] = 1 + max((depths[arg] for arg in node.args), default=0)
            is_compound = node.args or node.op == "noise" or _is_total(node)
            is_small = not node.depends and depths[node] <= 2  # Such as 6 * step
            if (is_compound and uses[node] > 1 and not is_small) or depths[node] > _DEEPEST:
                tree, depths[node] = self._name(tree), 1
            self._trees[node] = tree

    def __call__(self, formula: Expr) -> Formula:
        if formula.op == "number" and math.isfinite(formula.data):
            return float(formula.data)
        return ast.unparse(self._trees[formula])

    def _name(self, tree: ast.expr) -> ast.expr:
        name = f"f{len(self.named) + 1}"
        while name in self._parameters:
            name += "_"
        self.named[name] = ast.unparse(tree)
        return ast.Name(name)

    def _tree(self, node: Expr, args: list[ast.expr]) -> ast.expr:
        match node.op:
            case "number":
                return _literal(node.data)
            case "input":
                is_bare = node.data in self._parameters and _is_plain_name(node.data)
                return ast.Name(node.data) if is_bare else _call("parameter", _literal(node.data))
            case "subtract" if node.args[0].is_number(0):
                return ast.UnaryOp(ast.USub(), args[1])
            case op if op in _ARITHMETIC:
                return ast.BinOp(args[0], _ARITHMETIC[op](), args[1])
            case op if op in _COMPARISONS:
                return ast.Compare(args[0], [_COMPARISONS[op]()], [args[1]])
            case op if op in _SYMBOL_NAMES:
                return ast.Name(_SYMBOL_NAMES[op])
            case "draw":
                return _call(node.data, args[0], *args[2:], args[1])
            case "evidence" | "outcome" | "chose":
                return _call(node.op, _literal(node.data))
            case "per_element":
                return _call("each", _literal(node.data.tolist()))
            case "activation":
                module = self._modules[node.data.module]
                names = [module.elements[index] for index in node.data.indices]
                if not _is_total(node):
                    return _call("activation", _literal(module.name), _literal(names[0]))
                return _call(
                    "total", *map(_literal, (module.name, names, node.data.scales.tolist()))
                )
            case "each":
                raise ModelError("ns.each belongs in a module's rule, bias or start.")
        return _call(node.op, *args)


def _is_total(node: Expr) -> bool:
    return node.op == "activation" and node.data.label == f"total({node.data.module})"


def _is_plain_name(name: str) -> bool:
    is_taken = keyword.iskeyword(name) or name in _SYMBOLS
    return name.isascii() and name.isidentifier() and not is_taken


def _call(function: str, *args: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(function), list(args), [])


def _literal(value: Any) -> ast.expr:
    """Text, a number, or a list of those."""
    if isinstance(value, list):
        return ast.List([_literal(each) for each in value])
    if isinstance(value, str):
        return ast.Constant(str(value))
    if value < 0:  # `ast` would print a negative constant with no brackets before **.
        return ast.UnaryOp(ast.USub(), _literal(-value))
    if not math.isfinite(value):
        return ast.Name(str(value))
    return ast.Constant(int(value) if value == int(value) and value < 1e15 else float(value))


class FormulaReader:
    """Reads the formulas of one model, given its parameters and the elements of its modules."""

    def __init__(self, parameters: Mapping[str, Expr], modules: Mapping[str, Module]) -> None:
        self._parameters, self._modules = parameters, modules
        self._names = {**parameters, **_SYMBOLS}

    def define(self, name: str, formula: str) -> None:
        if name in self._names:
            raise ModelError(f"The name {name!r} cannot be given to a formula, as it is taken.")
        self._names[name] = self(formula)

    def __call__(self, formula: Formula) -> Expr:
        if not isinstance(formula, str):
            return as_expr(formula)
        try:
            return self._expr(ast.parse(formula.strip(), mode="eval").body)
        except (SyntaxError, RecursionError, MemoryError, OverflowError) as error:
            raise ModelError(f"{formula[:100]!r} is no formula.") from error

    def _expr(self, tree: ast.expr) -> Expr:
        match tree:
            case ast.Constant(value=int() | float() as number):
                return as_expr(number)
            case ast.Name(id=name):
                if name not in self._names:
                    raise unknown("parameter or formula named", name, self._names)
                return self._names[name]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._expr(operand)
            case ast.Compare(left=left, ops=[ast.Gt() | ast.GtE() as op], comparators=[right]):
                kind = "less" if isinstance(op, ast.Gt) else "less_equal"
                return build(kind, self._expr(right), self._expr(left))
            case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
                return build(_OPERATORS[type(operator)], self._expr(left), self._expr(right))
            case ast.Compare(left=left, ops=[test], comparators=[right]) if (
                type(test) in _OPERATORS
            ):
                return build(_OPERATORS[type(test)], self._expr(left), self._expr(right))
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                if name == "summed" and len(args) == 1:
                    return outcomes.summed(self._expr(args[0]))
                if _ARGUMENT_COUNTS.get(name) == len(args):
                    terms = [self._expr(arg) for arg in args]
                    if name in _DRAWS:  # As users write it, `shared` comes last.
                        return symbols.draw(name, terms[0], terms[-1], *terms[1:-1])
                    return build(name, *terms)
                if (leaf := self._leaf(name, [_plain(arg) for arg in args])) is not None:
                    return leaf
        raise ModelError(f"{ast.unparse(tree)[:100]} is not allowed in a formula.")

    def _leaf(self, function: str, args: list[Any]) -> Expr | None:
        match function, *args:
            case ("noise",):
                return symbols.noise()
            case (name,) if name in _CALLED:
                return _CALLED[name]
            case "chose", str(name):
                return outcomes.chose(name)
            case "parameter", str(name):
                return self._parameters.get(name, symbols.Param(name))
            case "evidence", str(name):
                return evidence_of(name)
            case "outcome", str(name):
                return outcome_of(name)
            case "each", list(numbers):
                return symbols.each(numbers)
            case "activation", str(module), str(element):
                return next(iter(self.group(module, [element])))
            case "total", str(module), list(elements), list(weights):
                return self.group(module, elements).total(np.array(weights, float))
        return None

    def group(self, module: str, elements: list[str]) -> ElementGroup:
        if module not in self._modules:
            raise unknown("module", module, self._modules)
        return self._modules[module][elements]


def _plain(tree: ast.expr) -> Any:
    """The text, number or list that a tree spells out, or None."""
    try:
        return ast.literal_eval(tree)
    except (ValueError, TypeError):
        return None
