"""Inquisit, which saves a row for each trial element, instructions and fixations included.

`trialcode` names the element, and `latency` is in ms. On a timeout the response is 0 and the
latency is the deadline. See "Data Output" and "timeout attribute" in Inquisit's language reference.
"""

import re

import numpy as np

from ...account import listing
from ...column_names import words
from ...options import Options
from ...spelling import NO_GO, Mask, among, is_true, number, recode, spellings, text
from ..roles import Conventions
from ..table import Table, any_in_group
from .program import Program, has_all

_EVENT = re.compile(
    r"\b(instr\w*|intro\w*|(get ?)?ready|fixation|feedback|iti|break|rest"
    r"|start|end|finish|summary)\d*\b"
)


class Inquisit(Program):
    name = "Inquisit"

    @staticmethod
    def saves(columns: list[str]) -> bool:
        return any(has_all(columns, "latency", name) for name in ("trialcode", "trial code"))

    def prepare(self, table: Table, options: Options) -> None:
        element, response = table.called("trialcode", "trial code"), table.called("response")
        assert element is not None
        events = recode(table[element], lambda cell: bool(_EVENT.search(words(text(cell)))), bool)
        if response is not None:
            events |= _are_pauses(table, element, response)
        if not events.all():
            kinds = listing(spellings(table[element][events]), 4)
            table.leave_out(events, f"where {element!r} is {kinds}")

    def conventions(self, table: Table, options: Options) -> Conventions:
        return Conventions(
            rt=table.find("latency"),
            correct=table.called("correct"),
            response=table.called("response"),
            unit="ms",
            no_key=Conventions.no_key | {"0"},
            times_timeouts=True,
            scores_withholds=True,
        )


def _are_pauses(table: Table, element: str, response: str) -> Mask:
    """Elements that are never answered, less no-go trials and rare trials that were all missed."""
    elements, answered = table.groups(element), ~among(table[response], ["0", ""])
    latencies = recode(table[table.find("latency")], number, float)
    missed = latencies >= np.nanmax(latencies[answered], initial=0)
    missed &= np.bincount(elements)[elements] < answered.sum()
    if correct := table.called("correct"):
        missed &= ~is_true(table[correct])
    trials: Mask = (
        any_in_group(elements, answered) | missed | recode(table[element], _is_no_go, bool)
    )
    return ~trials


def _is_no_go(element: object) -> bool:
    return any(label in text(element).lower() for label in (*NO_GO, "nontarget"))
