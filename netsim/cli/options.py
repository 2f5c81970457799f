"""Options that several commands share."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from ..errors import unknown

if TYPE_CHECKING:
    from ..model import Network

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


def _range(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(":"))
    except ValueError:
        raise click.BadParameter(f"Write a range as LOW:HIGH, not {text!r}.") from None
    return low, high


def _ranges(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, Any]:
    return {name: _range(text) for name, text in assignments(given).items()}


def _columns(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    return {name: text.split(",") if text else [] for name, text in assignments(given).items()}


def _counts(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    return [click.INT(each, option, context) for each in _names(context, option, given)]


def _repeated(flags: str, metavar: str, parse: Command, purpose: str) -> Command:
    """An option that can be given many times. `flags` may end in the argument's own name."""
    return click.option(
        *flags.split(), metavar=metavar, multiple=True, callback=parse, help=purpose
    )


def pairs_option(flags: str, metavar: str, purpose: str) -> Command:
    return _repeated(flags, metavar, lambda _, __, given: assignments(given), purpose)


def values_option(flag: str, purpose: str) -> Command:
    return _repeated(flag, "NAME=VALUE", _settings, purpose)


def counts_option(flag: str, purpose: str) -> Command:
    return _repeated(flag, "N,N,...", _counts, purpose)


set_option = values_option("--set settings", "Set a parameter or an option.")
conditions_option = _repeated("--conditions", "A,B,...", _names, "Use only these conditions.")
between_option = _repeated("--between", "COLUMN,...", _names, "What people differ in, such as age.")
free_option = _repeated("--free", "NAME,...", _names, "Also estimate these.")
fix_option = _repeated("--fix", "NAME[=VALUE],...", _fixed, "Hold these.")
vary_option = _repeated("--vary", "NAME=COLUMN,...", _columns, "Estimate a value for each level.")
range_option = _repeated("--range ranges", "NAME=LOW:HIGH", _ranges, "A range of true values.")
seed_option = click.option("--seed", type=int, help="The same seed gives the same result.")
deadline_option = click.option("--deadline", type=float, help="By default, what the data show.")
contaminants_option = click.option(
    "--contaminants", type=float, help="Their share of the trials. By default, estimated."
)


def given(**values: Any) -> dict[str, Any]:
    """The options that the user gave, so that the library's defaults hold for the rest."""
    return {name: value for name, value in values.items() if value not in (None, [], {}, ())}


def _fitting(by_response: bool, match: dict[str, str], **others: Any) -> dict[str, Any]:
    return given(by_response=match or by_response, **others)


_FITTING = {
    "free": free_option,
    "fix": fix_option,
    "bounds": _repeated("--bounds", "NAME=LOW:HIGH", _ranges, "Search this range."),
    "vary": vary_option,
    "method": click.option(
        "--method", type=click.Choice(["ml", "chi2", "g2"]), help="Default: ml."
    ),
    "contaminants": contaminants_option,
    "contaminant_range": click.option(
        "--contaminant-range",
        metavar="LOW:HIGH",
        callback=lambda _, __, text: None if text is None else _range(text),
        help="Make their times uniform over this range.",
    ),
    "deadline": deadline_option,
    "by_response": click.option("--by-response", is_flag=True, help="Fit responses, not accuracy."),
    "match": _repeated(
        "--match",
        "LABEL=RESPONSE,...",
        lambda *args: assignments(_names(*args)),
        "Fit responses, with the model's name for each label in the data.",
    ),
    "starts": click.option("--starts", type=int, help="By default, until enough of them agree."),
    "simulations": click.option(
        "--simulations", type=int, help="Trials a condition, if not exact."
    ),
    "seed": seed_option,
}


_ONLY_FOR_SEARCHES = ("method", "starts", "simulations")
fitting_options = bundle("fitting", _fitting, **_FITTING)
sampling_options = bundle(
    "fitting", _fitting, **{k: v for k, v in _FITTING.items() if k not in _ONLY_FOR_SEARCHES}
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
