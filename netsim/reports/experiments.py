"""Running canned experiments by name.

An experiment is a function, registered as a "netsim.experiments" entry point, that takes keyword
options and returns a `Report`. The name "paper.part" makes it one of that paper's.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from ..catalogue import options_of, registered
from ..errors import unknown
from .report import Report

if TYPE_CHECKING:
    import pandas as pd

_COLUMNS = ["experiment", "condition", "measure", "unit", "model", "published", "human"]


def run(name: str, /, **options: Any) -> Report:
    """Run one canned experiment, all those of one paper (such as "slam"), or "all".

    Args:
        name: As `netsim list` shows it, or the part before the dot.
        **options: Each goes to the experiments that take it, such as `trials` and `seed`.
    """
    entries = registered("experiments")
    chosen = [e.load() for n, e in entries.items() if name in ("all", n, n.partition(".")[0])]
    if not chosen:
        papers = dict.fromkeys(each.partition(".")[0] for each in entries)
        raise unknown("experiment", name, ["all", *(papers | entries)])
    known = dict.fromkeys(option for each in chosen for option in options_of(each))
    for option in options.keys() - known:
        raise unknown(f"option of {name} named", option, known)
    reports: list[Report] = [
        each(**{key: options[key] for key in options_of(each) if key in options}) for each in chosen
    ]
    if len(reports) == 1:
        return reports[0]
    whole = Report(f"Canned experiments: {name}")
    for report in reports:
        whole.extend(report)
    return whole


def results_table(experiment: str, rows: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """An experiment's results in the form that all experiments share.

    Args:
        experiment: Its name.
        rows: Each has `condition`, `measure`, `unit` and `model` (our value). It may have
            `published` (the paper's model), `human`, and columns of its own.
    """
    import pandas as pd

    table = pd.DataFrame(list(rows)).assign(experiment=experiment)
    return table.reindex(columns=list(dict.fromkeys([*_COLUMNS, *table.columns])))


def results_of(report: Report) -> pd.DataFrame:
    """All of a report's results tables, as one."""
    import pandas as pd

    tables = [table for table in report.tables.values() if set(_COLUMNS) <= set(table.columns)]
    return pd.concat(tables or [results_table("", [])], ignore_index=True)
