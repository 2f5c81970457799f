"""Where a command's work runs, and where its results go."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..notes import for_console, note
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
        if self.overwrite and self.out is None:
            raise click.UsageError("--overwrite is for the files in --out DIR. Give that too.")
        if self.out is not None:
            from ..reports import check_folder

            check_folder(self.out, self.overwrite)

    def show(self, report: Report, table: Callable[[], pd.DataFrame], text: str = "") -> None:
        """Write the report. Then print it, a `text` in its place, or only the main table as CSV.

        Files come first, as printing fails on a closed pipe. If they fail, the results still print.
        """
        from ..reports import to_csv

        try:
            if self.out is not None:
                page = report.write(self.out, self.overwrite, keep=_files_named())
        finally:
            # CSV is UTF-8 like the files, as the console's encoding might lose a label.
            click.echo(
                to_csv(table()).encode() if self.csv else for_console(f"{text or report}\n"),
                nl=False,
            )
        if self.out is not None:
            note(f"Wrote {page}")

    def study(self, jobs: int | None, scheduler: str | None) -> Study:
        from ..studies import Study

        return Study(jobs, self.out, scheduler)


def _files_named() -> list[Path]:
    """The files on the command line. They must stay where they are, for it to be repeated."""
    values = list(click.get_current_context().params.values())
    values = [tuple(value.values()) if type(value) is dict else value for value in values]
    words = [word for value in values for word in (value if type(value) is tuple else [value])]
    return [Path(word) for word in words if isinstance(word, str) and os.path.isfile(word)]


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
