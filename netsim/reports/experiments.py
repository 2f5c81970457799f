"""Running canned experiments by name.

An experiment is a function, registered as a "netsim.experiments" entry point, that takes keyword
options and returns a `Report`. The name "paper.part" makes it one of that paper's.
"""

from __future__ import annotations

import ast
import functools
import importlib.util
import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..catalogue import checked_options, options_of, registered
from ..errors import unknown
from .content import RESULT_COLUMNS, holds_results
from .report import Report

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    import pandas as pd


def experiments(name: str = "all") -> dict[str, EntryPoint]:
    """The entries that `name` picks: by paper, and within one in the order of its source."""

    def place(entry: EntryPoint) -> tuple[str, str, int]:
        definition = _definitions(entry.module).get(entry.attr)
        return _paper(entry.name), entry.module, definition.lineno if definition else 0

    entries = registered("experiments").values()
    chosen = [entry for entry in entries if name in ("all", entry.name, _paper(entry.name))]
    return {entry.name: entry for entry in sorted(chosen, key=place)}


def description(entry: EntryPoint) -> str:
    """The first line of an entry's docstring."""
    definition = _definitions(entry.module).get(entry.attr)
    text = ast.get_docstring(definition) if definition else inspect.getdoc(entry.load())
    return (text or "").partition("\n")[0]


@functools.cache
def _definitions(module: str) -> dict[str, ast.FunctionDef]:
    """A module's functions, read from its source, since to import it may load the engine."""
    loader: Any = getattr(importlib.util.find_spec(module), "loader", None)
    source = loader.get_source(module) if hasattr(loader, "get_source") else None
    return {f.name: f for f in ast.parse(source or "").body if isinstance(f, ast.FunctionDef)}


def _paper(name: str) -> str:
    return name.partition(".")[0]


def run(name: str, /, **options: Any) -> Report:
    """Run one canned experiment, all those of one paper (such as "slam"), or "all".

    Args:
        name: As `netsim list` shows it, or the part before the dot.
        **options: Each goes to the experiments that take it, such as `trials` and `seed`.
    """
    entries = registered("experiments")
    chosen = [entry.load() for entry in experiments(name).values()]
    if not chosen:
        papers = dict.fromkeys(map(_paper, entries))
        raise unknown("experiment", name, ["all", *(papers | entries)])
    known = dict.fromkeys(option for each in chosen for option in options_of(each))
    for option in options.keys() - known:
        raise unknown(f"option of {name} named", option, known)
    own = [checked_options(each, options) for each in chosen]
    from ..results.usage import watching  # These load the engine, which a listing does not need.
    from .methods.experiments import of_experiments

    with watching() as uses:
        reports: list[Report] = [each(**given) for each, given in zip(chosen, own, strict=True)]
    whole = reports[0]
    if len(reports) > 1:
        whole = Report(f"Canned experiments: {name}")
        for report in reports:
            whole.extend(report)
    settings = dict(zip(experiments(name), map(_with_defaults, chosen, own), strict=True))
    whole.methods = of_experiments(settings, uses, whole.methods)
    return whole


def _with_defaults(experiment: Callable[..., Report], given: dict[str, Any]) -> dict[str, Any]:
    arguments = inspect.signature(experiment).bind(**given)
    arguments.apply_defaults()
    return {name: arguments.arguments[name] for name in options_of(experiment)}


def results_table(experiment: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """An experiment's results in the form that all experiments share.

    Args:
        experiment: Its name.
        rows: Each has `condition`, `measure`, `unit` and `model` (our value). It may have
            `published` (the paper's model), `human`, and columns of its own.
    """
    import pandas as pd

    table = pd.DataFrame(list(rows)).assign(experiment=experiment)
    return table.reindex(columns=list(dict.fromkeys([*RESULT_COLUMNS, *table.columns])))


def results_of(report: Report) -> pd.DataFrame:
    """All of a report's results tables, as one."""
    import pandas as pd

    tables = [table for table in report.tables.values() if holds_results(table)]
    joined = pd.concat(tables or [results_table("", [])], ignore_index=True)
    # The gaps that joining leaves would turn whole numbers into floats.
    for name in joined.select_dtypes(float):
        filled = [table[name] for table in tables if name in table and table[name].notna().any()]
        if filled and all(map(pd.api.types.is_integer_dtype, filled)):
            joined[name] = joined[name].astype("Int64")
    return joined
