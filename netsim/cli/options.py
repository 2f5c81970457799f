"""Options that several commands share."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from ..errors import unknown
from ..notes import note

if TYPE_CHECKING:
    import pandas as pd

    from ..describe.network import Network
    from ..reports import Report
    from ..studies import Study

Command = Callable[..., Any]


def bundle(name: str, make: Callable[..., Any], **options: Command) -> Callable[[Command], Command]:
    """Add options to a command, which gets `make(**their values)` as its argument `name`."""

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def gather(**values: Any) -> Any:
            own = {key: values.pop(key) for key in options}
            return command(**values, **{name: make(**own)})

        for option in reversed(options.values()):
            option(gather)
        return gather

    return decorate


def assignments(given: Iterable[str]) -> dict[str, str]:
    pairs = [each.partition("=") for each in given]
    for name, equals, _ in pairs:
        if not equals:
            raise click.BadParameter(f"{name!r} needs an equals sign, as in NAME=VALUE.")
    return {name.strip(): value.strip() for name, _, value in pairs}


def _value(text: str) -> Any:
    """A number, or JSON such as true or ["red", "blue"], or else the text itself."""
    for parse in (json.loads, float):
        try:
            return parse(text)
        except ValueError:
            continue
    return text


def _settings(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    return {name: _value(text) for name, text in assignments(given).items()}


def _names(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
    return [name.strip() for each in given for name in each.split(",")]


def _fixed(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, Any]:
    pairs = [each.partition("=") for each in _names(context, option, given)]
    return {name: _value(text) if equals else None for name, equals, text in pairs}


def _ranges(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    ranges = {
        name: tuple(map(_value, text.split(":"))) for name, text in assignments(given).items()
    }
    if any(len(ends) != 2 for ends in ranges.values()):
        raise click.BadParameter("Write a range as NAME=LOW:HIGH.")
    return ranges


def _columns(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    return {name: text.split(",") for name, text in assignments(given).items()}


def _repeated(*flags: str, metavar: str, callback: Command, help: str) -> Command:
    return click.option(*flags, metavar=metavar, multiple=True, callback=callback, help=help)


set_option = _repeated(
    "--set",
    "settings",
    metavar="NAME=VALUE",
    callback=_settings,
    help="Set a parameter or an option.",
)
conditions_option = _repeated(
    "--conditions",
    metavar="A,B,...",
    callback=_names,
    help="Use only these of the model's conditions.",
)
free_option = _repeated("--free", metavar="NAME,...", callback=_names, help="Also estimate these.")
fix_option = _repeated("--fix", metavar="NAME[=VALUE],...", callback=_fixed, help="Hold these.")
range_option = _repeated(
    "--range", "ranges", metavar="NAME=LOW:HIGH", callback=_ranges, help="A range of true values."
)
seed_option = click.option("--seed", type=int, help="The same seed gives the same result.")


def given(**values: Any) -> dict[str, Any]:
    """The options that the user gave, so that the library's defaults hold for the rest."""
    return {name: value for name, value in values.items() if value not in (None, [], {}, ())}


fitting_options = bundle(
    "fitting",
    given,
    free=free_option,
    fix=fix_option,
    bounds=_repeated(
        "--bounds", metavar="NAME=LOW:HIGH", callback=_ranges, help="Search this range."
    ),
    vary=_repeated(
        "--vary", metavar="NAME=COLUMN,...", callback=_columns, help="A value for each level."
    ),
    method=click.option(
        "--method", type=click.Choice(["ml", "chi2", "g2"]), help="By default, ml."
    ),
    contaminants=click.option(
        "--contaminants", type=float, help="Their share. By default, estimated."
    ),
    deadline=click.option(
        "--deadline", type=float, help="Count later or missing responses as censored."
    ),
    by_response=_repeated(
        "--by-response",
        metavar="LABEL=RESPONSE,...",
        callback=lambda *args: assignments(_names(*args)),
        help="Fit responses, not accuracy: each label in the data, and the model's name for it.",
    ),
    starts=click.option("--starts", type=int, help="By default, until enough of them agree."),
    simulations=click.option("--simulations", type=int, help="Trials a condition, if not exact."),
    seed=seed_option,
)


def models_from(names: Sequence[str], settings: dict[str, Any]) -> list[Network]:
    """Load the models, each with the settings that it has. Every setting must suit at least one."""
    from ..catalogue import load, settings_of

    if len(names) == 1:
        return [load(names[0], **settings)]
    known = [settings_of(name) for name in names] if settings else [[] for _ in names]
    for key in settings.keys() - {key for each in known for key in each}:
        raise unknown("parameter or option", key, dict.fromkeys(k for each in known for k in each))
    return [
        load(name, **{key: value for key, value in settings.items() if key in own})
        for name, own in zip(names, known, strict=True)
    ]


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

    def show(self, report: Report, table: Callable[[], pd.DataFrame]) -> None:
        """Print the report, or only its main table as CSV, and then write the folder."""
        from ..reports import to_csv

        click.echo(to_csv(table()) if self.csv else f"{report}\n", nl=False)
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
