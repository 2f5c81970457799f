"""The commands that need no data."""

from typing import Any

import click

import netsim as ns

from .options import conditions_option, given, seed_option, set_option
from .output import Output, output_options


@click.command("list")
@click.argument("model", required=False)
@output_options()
def list_everything(model: str | None, output: Output) -> None:
    """List the models and experiments, or describe one MODEL."""
    import pandas as pd

    from ..catalogue import registered
    from ..reports.experiments import description, experiments

    if model is not None:
        network = ns.load(model)
        table = pd.DataFrame(network.params.items(), columns=["parameter", "value"])
        table["meaning"] = [network.meanings.get(key.partition("[")[0]) for key in network.params]
        report = ns.Report(network.name).table("parameters", table)
        output.show(report.attach("model.txt", network.__repr__), lambda: table, repr(network))
        return
    report, rows = ns.Report("Models and experiments"), []
    groups = {"model": registered("architectures"), "experiment": experiments()}
    for kind, entries in groups.items():
        described = [(name, description(entry)) for name, entry in entries.items()]
        report.table(f"{kind}s", pd.DataFrame(described, columns=[kind, "description"]))
        rows += [(kind, *each) for each in described]
    output.show(report, lambda: pd.DataFrame(rows, columns=["kind", "name", "description"]))


@click.command()
@click.argument("name")
@click.option("--trials", type=int, help="Simulate this many trials, as the paper did.")
@seed_option
@set_option
@output_options()
def run(
    name: str, trials: int | None, seed: int | None, settings: dict[str, Any], output: Output
) -> None:
    """Run a canned experiment, all of one paper's (such as slam), or all."""
    options = given(trials=trials, seed=seed)
    for twice in settings.keys() & options:
        raise click.UsageError(f"Give --{twice} or --set {twice}=, not both.")
    report = ns.run(name, **settings, **options)
    output.show(report, lambda: ns.results_of(report))


@click.command()
@click.argument("model")
@set_option
@conditions_option
@click.option("--trials", type=int, help="Trials a condition, if there is no exact method.")
@seed_option
@output_options()
def predict(model: str, settings: dict[str, Any], output: Output, **options: Any) -> None:
    """Predict a model's accuracy and response times."""
    prediction = ns.predict(ns.load(model, **settings), **given(**options))
    if options["trials"] is not None and "accuracy_se" not in prediction.summary():
        raise click.UsageError(
            f"{model} is solved exactly, so --trials would do nothing. Leave it out, or draw "
            "trials with netsim simulate."
        )
    output.show(ns.report(prediction), prediction.summary)


@click.command()
@click.argument("model")
@set_option
@conditions_option
@click.option("--trials", type=int, help="Trials for each condition. By default, 1000.")
@click.option("--method", type=click.Choice(["auto", "steps"]), help="steps never samples.")
@click.option("--passes", type=int, help="Show each item this many times.")
@click.option("--sequence", metavar="FILE", help="A CSV file of trials to run in order.")
@click.option("--subjects", type=int, help="How many simulated people do the trials.")
@seed_option
@output_options()
def simulate(model: str, settings: dict[str, Any], output: Output, **options: Any) -> None:
    """Simulate trials. Prints their summary, or with --csv the trials."""
    from ..reports import to_csv

    trials = ns.simulate(ns.load(model, **settings), **given(**options))
    report = ns.report(trials).text(f"The trials were {trials.attrs['method']}.")
    output.show(report.attach("trials.csv", lambda: to_csv(trials)), lambda: trials)
