"""The commands about groups of people."""

from typing import Any

import click

import netsim as ns

from ..errors import unknown
from .analysing import Options, limits, read
from .options import (
    between_option,
    conditions_option,
    counts_option,
    fix_option,
    free_option,
    given,
    models_from,
    pairs_option,
    sampling_options,
    seed_option,
    set_option,
    values_option,
)
from .output import Output, output_options, study_options
from .reading import reading_options

_PRIOR_PARTS = ("centre", "spread", "effect", "contrast", "scale")


@click.command()
@click.argument("model")
@click.argument("files", metavar="FILE...", nargs=-1)
@between_option
@pairs_option("--task tasks", "NAME=FILE", "In place of FILE: one of several to fit jointly.")
@click.option("--tasks-by", metavar="COLUMN", help="Fit this column's levels as joint tasks.")
@pairs_option("--task-model task_models", "NAME=MODEL", "Another model for this task.")
@pairs_option("--prior priors", "NAME.PART=VALUE", "Such as a.centre=0.1:0.5 or a.spread=0.3.")
@click.option("--correlation-df", type=float, help="The prior on correlations. By default, 4.")
@click.option("--prior-only", is_flag=True, default=None, help="Draw from the prior, to check it.")
@click.option("--ess", type=int, help="Effective draws to reach. By default, 400.")
@click.option("--max-iterations", type=int, help="Of each chain.")
@set_option
@sampling_options
@output_options()
@study_options
@reading_options
def hierarchical(
    model: str, files: tuple[str, ...], tasks: dict[str, str], tasks_by: str | None,
    task_models: dict[str, str], priors: dict[str, str], settings: Options, fitting: Options,
    reading: Options, workers: Options, output: Output, **options: Any,
) -> None:  # fmt: skip
    """Fit a model to all subjects at once, as draws from one population."""
    if bool(files) == bool(tasks):
        raise click.UsageError("Give either FILE, or --task NAME=FILE for each of several tasks.")
    if tasks and tasks_by:
        raise click.UsageError("--tasks-by splits FILE into tasks, so leave out --task.")
    if task_models and not (tasks or tasks_by):
        raise click.UsageError("--task-model is for --task or --tasks-by.")
    options = given(priors=_priors(priors), **options) | fitting | limits(reading)
    trials = read(files, reading) if files else {k: read((v,), reading) for k, v in tasks.items()}
    if tasks_by:
        trials = _split(trials, tasks_by)
    models: Any
    if isinstance(trials, dict):
        for name in task_models.keys() - trials.keys():
            raise unknown("task", name, trials)
        names = [task_models.get(task, model) for task in trials]
        models = dict(zip(trials, models_from(names, settings), strict=True))
    else:
        models = ns.load(model, **settings)
    group = ns.hierarchical(models, trials, **options, study=output.study(**workers))
    output.show(ns.report(group), group.table)


def _split(trials: Any, given: str) -> dict[str, Any]:
    from ..data import column_named
    from ..likelihood.observations import sort_into_cells

    column = column_named(trials, given)
    cells, levels = sort_into_cells(trials, [column])
    if len(levels) == 1:
        raise click.UsageError(f"{column!r} has one value, so leave out --tasks-by.")
    return {level[column]: trials[cells == k] for k, level in enumerate(levels)}


def _priors(settings: dict[str, str]) -> dict[str, Any]:
    parts: dict[str, Options] = {}
    for key, text in settings.items():
        name, dot, part = key.rpartition(".")
        if not dot:
            raise click.BadParameter(f"Write {key}.centre=VALUE:SD, or such as {key}.spread=SD.")
        if part not in _PRIOR_PARTS:
            raise unknown("part of a prior named", part, _PRIOR_PARTS)
        try:
            value = text if part == "scale" else tuple(map(float, text.split(":")))
        except ValueError:
            raise click.BadParameter(f"{key} takes numbers, not {text!r}.") from None
        parts.setdefault(name, {})[part] = value[0] if len(value) == 1 else value
    return {name: ns.Prior(**own) for name, own in parts.items()}


@click.command()
@click.argument("models", metavar="MODEL...", nargs=-1)
@click.option("--pilot", metavar="FILE", help="In place of MODEL: a hierarchical fit's fit.json.")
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
    models: tuple[str, ...], pilot: str | None, settings: Options, workers: Options,
    output: Output, **options: Any,
) -> None:  # fmt: skip
    """Find the people and trials needed to detect a change, or to tell models apart."""
    if bool(models) == bool(pilot) or (pilot and settings):
        raise click.UsageError("Give either MODEL with any --set, or --pilot FILE.")
    source: Any = ns.load_fit(pilot) if pilot else models_from(models, settings)
    if pilot and not isinstance(source, ns.GroupFit):
        raise click.UsageError("--pilot takes a fit that `netsim hierarchical --out` saved.")
    result = ns.power(source, **given(**options), study=output.study(**workers))
    output.show(ns.report(result), result.table)
