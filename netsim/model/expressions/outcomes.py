"""What is known only once a trial is over. `net.after_trial` reads these."""

from ...errors import ModelError
from .nodes import AFTER, ELEMENT, Expr, Symbol, Value, as_expr

correct = Symbol("correct", AFTER)
"""1 if the trial was answered correctly, and otherwise 0."""

answered = Symbol("answered", AFTER)
"""1 if the trial had a response, and otherwise 0."""

rt = Symbol("rt", AFTER)
"""The response time or, if there was no response, the time at which the trial ended."""

BEHAVIOUR = "correct", "answered", "rt", "chose"
"""The operations that stand for what a person's data show."""


def chose(response: str) -> Expr:
    """1 if the trial ended with the response of this name, and otherwise 0."""
    return Expr("chose", data=str(getattr(response, "name", response)), depends=AFTER)


def summed(formula: Value) -> Expr:
    """The sum of a formula over the steps of a trial. Times `ns.dt`, it is the integral."""
    term = as_expr(formula, "What ns.summed adds up")
    if term.depends & (AFTER | ELEMENT):
        raise ModelError(f"ns.summed adds up what has a value at each step, which {term} has not.")
    return Expr("summed", (term,), depends=AFTER)
