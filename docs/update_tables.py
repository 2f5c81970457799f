"""Fill the manual's replication tables from the canned experiments. `make tables` runs this."""

import functools
import re
from pathlib import Path

import pandas as pd

import netsim as ns
from netsim.reports.tables import readable_columns

_SLOT = re.compile(r"(<!-- results: (\S+)(?: table=(\S+))? -->\n).*?(<!-- end -->)", re.DOTALL)
_run = functools.cache(ns.run)


def _markdown(table: pd.DataFrame) -> str:
    columns = readable_columns(
        table.drop(columns="experiment", errors="ignore").dropna(axis=1, how="all")
    )
    rows = [
        [column.header for column in columns],
        ["---:" if column.numeric else "---" for column in columns],
        *zip(*(column.cells for column in columns), strict=True),
    ]
    return "".join(
        "| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |\n" for row in rows
    )


def _filled(slot: re.Match[str]) -> str:
    opening, experiment, name, closing = slot.groups()
    report = _run(experiment)
    return (
        f"{opening}\n{_markdown(report.tables[name] if name else ns.results_of(report))}\n{closing}"
    )


if __name__ == "__main__":
    for page in sorted(Path(__file__).parent.rglob("*.md")):
        text = page.read_text("utf-8")
        if (updated := _SLOT.sub(_filled, text)) != text:
            page.write_text(updated, "utf-8")
