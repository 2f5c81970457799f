"""Where a command's work runs, and where its results go."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import click

from ..notes import note
from .options import Command, bundle

if TYPE_CHECKING:
    import pandas as pd

    from ..reports import Report
    from ..studies import Study


@dataclass(frozen=True)
class Output:
    """Where a command's results go."""

    csv: bool
    out: str | None
    overwrite: bool

    def __post_init__(self) -> None:
        if self.out is not None:
            from ..reports import check_folder

            check_folder(self.out, self.overwrite)

    def show(self, report: Report, table: Callable[[], pd.DataFrame], text: str = "") -> None:
        """Print the report, a `text` in its place, or only the main table as CSV. Then write it."""
        from ..reports import to_csv

        click.echo(to_csv(table()) if self.csv else f"{text or report}\n", nl=False)
        if self.out is not None:
            note(f"Wrote {report.write(self.out, self.overwrite)}")

    def study(self, jobs: int | None, scheduler: str | None) -> Study:
        from ..studies import Study

        return Study(jobs, self.out, scheduler)


def output_options(folder: str | None = None) -> Callable[[Command], Command]:
    return bundle(
        "output",
        Output,
        csv=click.option("--csv", is_flag=True, help="Print only the main table, as CSV."),
        out=click.option(
            "--out",
            metavar="DIR",
            default=folder,
            show_default=True,
            help="Write tables, figures and index.html here. A long study resumes from it.",
        ),
        overwrite=click.option(
            "--overwrite", is_flag=True, help="Replace your own files in DIR too."
        ),
    )


study_options = bundle(
    "workers",
    dict,
    jobs=click.option(
        "--jobs", type=int, help="Processes to use. By default, all cores if that pays."
    ),
    scheduler=click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster."),
)
