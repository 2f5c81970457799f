"""The command that opens the explorer."""

import click

import netsim as ns

from ..notes import for_console
from .analysing import Options, limits, read
from .options import fitting_options, set_option
from .reading import reading_options


@click.command()
@click.argument("model")
@click.argument("files", metavar="[FILE]...", nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), help="By default, any that is free.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@set_option
@fitting_options
@reading_options
def explore(
    model: str, files: tuple[str, ...], port: int | None, no_browser: bool, settings: Options,
    fitting: Options, reading: Options,
) -> None:  # fmt: skip
    """Move a model's parameters in a browser and watch it run, over any trials in FILE."""
    fitting = {name: value for name, value in fitting.items() if value is not False}
    if not files and (unused := [*fitting, *reading]):
        raise click.UsageError(f"--{unused[0].replace('_', '-')} is for trials. Give a FILE too.")
    network, trials = ns.load(model, **settings), read(files, reading) if files else None
    fitting |= limits(reading)
    explorer = ns.explore(network, trials, port=port, browser=False, **fitting)
    click.echo(for_console(f"Exploring {network.name} at {explorer.url} (Ctrl-C stops it)"))
    if not no_browser:
        explorer.open()
    explorer.wait()
