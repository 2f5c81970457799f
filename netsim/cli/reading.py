"""The options of every command that takes data."""

import functools
from collections.abc import Callable
from typing import Any

import click


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for each in given:
        name, equals, value = each.partition("=")
        if not equals:
            raise click.BadParameter(f"{each!r} needs an equals sign, as in NAME=VALUE.")
        pairs.setdefault(name, []).append(value)
    return pairs


def _labels(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    pairs = _pairs(context, option, tuple(pair for each in given for pair in each.split(",")))
    return {old: new[-1] for old, new in pairs.items()}


def _names(_: click.Context, __: click.Parameter, given: str | None) -> list[str] | None:
    return None if given is None else given.split(",")


def _separator(_: click.Context, __: click.Parameter, given: str | None) -> str | None:
    return "\t" if given in ("tab", r"\t") else given


_COLUMN: dict[str, Any] = {"metavar": "COLUMN"}
_VALUES: dict[str, Any] = {"metavar": "VALUE", "multiple": True}
_ROWS: dict[str, Any] = {"metavar": "COLUMN=VALUE", "multiple": True, "callback": _pairs}
_SECONDS: dict[str, Any] = {"metavar": "SECONDS", "type": float}
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "rt": ("The column of response times.", _COLUMN),
    "correct": ("The column of accuracy.", _COLUMN),
    "error": ("The column of errors, where 1 means wrong.", _COLUMN),
    "condition": ("The column of conditions; repeat to cross.", _COLUMN | {"multiple": True}),
    "subject": ("The column of subjects; repeat to cross.", _COLUMN | {"multiple": True}),
    "response": ("The column of responses.", _COLUMN),
    "answer": ("The column of right answers, to score responses against.", _COLUMN),
    "unit": ("The unit of the RTs in the file.", {"type": click.Choice(["s", "ms"])}),
    "no_response": ("An RT that stands for a timeout.", _VALUES),
    "correct_value": ("A value that means correct; others mean wrong.", _VALUES),
    "upper": ("Code trials by response, with this one at the upper bound.", _VALUES),
    "labels": (
        "Rename conditions.",
        {"metavar": "OLD=NEW,...", "multiple": True, "callback": _labels},
    ),
    "where": ("Keep only such rows; repeat for more values.", _ROWS),
    "exclude": ("Leave out such rows; repeat for more values.", _ROWS),
    "keep_practice": ("Keep the practice loops of PsychoPy.", {"is_flag": True, "default": None}),
    "min_rt": ("Leave out faster responses.", _SECONDS),
    "max_rt": ("Leave out slower responses.", _SECONDS),
    "columns": (
        "Name the columns of a headerless file.",
        {"metavar": "A,B,...", "callback": _names},
    ),
    "sheet": ("The sheet of a workbook, or the data frame in an R file.", {"metavar": "NAME"}),
    "separator": ("The character between cells.", {"metavar": "CHAR", "callback": _separator}),
    "encoding": ("The encoding of the text.", {"metavar": "NAME"}),
}


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the reader's options to a command, which gets those given as the dict `reading`.

    Put it below `@click.command()`, and call `read_trials(files, **reading)`.
    """

    @functools.wraps(command)
    def gather(*args: Any, **kwargs: Any) -> Any:
        values = {name: kwargs.pop(f"reading_{name}") for name in _OPTIONS}
        reading = {name: value for name, value in values.items() if value not in (None, (), {})}
        return command(*args, reading=reading, **kwargs)

    for name, (purpose, settings) in reversed(_OPTIONS.items()):
        flag = "--" + name.replace("_", "-")
        click.option(flag, f"reading_{name}", help=purpose, **settings)(gather)
    return gather
