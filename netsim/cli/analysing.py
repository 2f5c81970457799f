"""The commands that fit and compare."""

import math
from typing import Any

import click

import netsim as ns

from .options import (
    between_option,
    conditions_option,
    contaminants_option,
    deadline_option,
    fitting_options,
    fix_option,
    free_option,
    given,
    models_from,
    range_option,
    seed_option,
    set_option,
    vary_option,
)
from .output import Output, output_options, study_options
from .reading import reading_options

Options = dict[str, Any]
_files = click.argument("files", metavar="FILE...", nargs=-1, required=True)
_models = click.argument("models", metavar="MODEL...", nargs=-1, required=True)


def read(files: tuple[str, ...], reading: Options) -> Any:
    options = {name: value for name, value in reading.items() if value != math.inf}
    return ns.read_trials(files[0] if len(files) == 1 else list(files), **options)


def limits(reading: Options) -> Options:
    """A limit that leaves nothing out tells the fit that nothing was cut beforehand."""
    return {k: end for k, end in {"min_rt": 0, "max_rt": math.inf}.items() if reading.get(k) == end}


@click.command()
@_files
@output_options()
@reading_options
def summary(files: tuple[str, ...], reading: Options, output: Output) -> None:
    """Summarise the trials in files or a folder."""
    report = ns.report(read(files, reading))
    output.show(report, lambda: report.tables["summary"])


@click.command()
@click.argument("model")
@_files
@set_option
@fitting_options
@click.option("--group", is_flag=True, help="Fit the subjects' averaged quantiles.")
@click.option("--bootstrap", default=0, metavar="N", help="Take intervals from N resamplings.")
@output_options()
@study_options
@reading_options
def fit(
    model: str, files: tuple[str, ...], settings: Options, fitting: Options,
    reading: Options, workers: Options, output: Output, **options: Any,
) -> None:  # fmt: skip
    """Fit a model to each subject's trials."""
    network, trials = ns.load(model, **settings), read(files, reading)
    fitting |= limits(reading)
    fits = ns.fit(network, trials, **fitting, **options, study=output.study(**workers))
    is_named = "subject" in trials and not options["group"]
    subject = str(trials["subject"].iloc[0]) if is_named else "all"
    rows = fits if isinstance(fits, ns.Fits) else ns.Fits({subject: fits})
    output.show(ns.report(fits, trials), rows.table)


@click.command()
@_models
@click.option(
    "--data", "files", metavar="FILE", multiple=True, help="Fit the models to these trials."
)
@click.option("--network", metavar="MODEL", help="Fit the models to this network's own RTs.")
@set_option
@conditions_option
@click.option("--folds", type=int, help="For cross-validation: by default 5, or 0 for none.")
@click.option("--hierarchical", is_flag=True, default=None, help="Fit all subjects at once.")
@between_option
@fitting_options
@output_options()
@study_options
@reading_options
def compare(
    models: tuple[str, ...], files: tuple[str, ...], network: str | None, settings: Options,
    fitting: Options, reading: Options, workers: Options, output: Output, **options: Any,
) -> None:  # fmt: skip
    """Compare models on the same trials, or as mimics of a network."""
    if bool(files) == bool(network):
        raise click.UsageError("Give either --data FILE or --network MODEL.")
    if network and reading:
        raise click.UsageError(f"--{next(iter(reading)).replace('_', '-')} is for --data only.")
    if network:  # Here --set is for the network, as the models' parameters are what is sought.
        chosen, target = models_from(models, {}), ns.load(network, **settings)
    else:
        chosen, target = models_from(models, settings), read(files, reading)
    fitting |= limits(reading)
    result = ns.compare(
        chosen, target, **fitting, **given(**options), study=output.study(**workers)
    )
    output.show(ns.report(result), result.table)


@click.command()
@_models
@click.option("--trials", type=int, help="A subject's trials. By default, 768.")
@click.option("--subjects", type=int, help="Subjects from each model. By default, 20.")
@set_option
@conditions_option
@range_option
@free_option
@fix_option
@seed_option
@output_options()
@study_options
def recover(
    models: tuple[str, ...], settings: Options, workers: Options, output: Output, **options: Any
) -> None:  # fmt: skip
    """Recover parameters from simulated subjects and, given several, the model."""
    result = ns.recover(
        models_from(models, settings), **given(**options), study=output.study(**workers)
    )
    output.show(ns.report(result), result.table)


@click.command("double-pass")
@_files
@click.option("--model", metavar="MODEL", help="By default, ddm.")
@free_option
@fix_option
@vary_option
@contaminants_option
@deadline_option
@seed_option
@output_options()
@study_options
@reading_options
def double_pass(
    files: tuple[str, ...], model: str | None, reading: Options, workers: Options, output: Output,
    **options: Any,
) -> None:  # fmt: skip
    """Split drift variability into its sources, from items shown twice."""
    network, trials = None if model is None else ns.load(model), read(files, reading)
    result = ns.double_pass(trials, network, **given(**options), study=output.study(**workers))
    output.show(ns.report(result), result.table)
