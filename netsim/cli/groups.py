"""The commands about groups of people."""

from typing import Any

import click

import netsim as ns

from .analysing import Options
from .options import (
    conditions_option,
    counts_option,
    fix_option,
    free_option,
    given,
    models_from,
    seed_option,
    set_option,
    values_option,
)
from .output import Output, output_options, study_options


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True)
@values_option("--change", "Add this to a parameter of one model.")
@click.option("--design", type=click.Choice(["between", "within"]), help="Default: between.")
@counts_option("--subjects", "People in a group. By default, 10,20,40,80,160.")
@counts_option("--trials", "A person's trials in a session. By default, 200,400,800.")
@values_option("--spread", "The SD between people. By default, a fifth of the value.")
@values_option("--change-spread", "The SD of a change within people. By default, half of it.")
@click.option("--alpha", type=float, help="The level of the test. By default, 0.05.")
@click.option("--pool", type=int, help="People to simulate. More give a smaller error.")
@set_option
@conditions_option
@free_option
@fix_option
@seed_option
@output_options()
@study_options
def power(
    models: tuple[str, ...], settings: Options, workers: Options, output: Output, **options: Any
) -> None:  # fmt: skip
    """Find the people and trials needed to detect a change, or to tell models apart."""
    result = ns.power(
        models_from(models, settings), **given(**options), study=output.study(**workers)
    )
    output.show(ns.report(result), result.table)
