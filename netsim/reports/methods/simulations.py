"""The methods of what is done with models alone: prediction, mimicry, sweeps and training."""

from collections.abc import Iterable, Mapping

from ...analyses.mimicry import Mimic, Mimicry
from ...analyses.sweep import Sweep
from ...inference.training.train import Training
from ...model import Network
from ...results.prediction import Prediction
from . import models
from . import references as refs
from .draft import Draft, counted, in_conditions, listing, span
from .paragraph import Methods

_MOST_VALUES = 6  # Of a swept parameter. Of more, only the range is given.


def of_prediction(result: Prediction) -> Methods:
    return _predicted(result).finished()


def _predicted(result: Prediction) -> Draft:
    draft, model = Draft(), result.model
    draft.add(f"We ran {models.named(draft, model)} {in_conditions(result.conditions)}.")
    models.add_notes(draft, {"": model})
    draft.add(models.values(model), models.ties(model))
    draft.add(models.solved(draft, model, result.how_solved, result.simulations), _deadline(model))
    return draft


def _deadline(model: Network) -> str:
    sentence = f"A response later than {model.deadline:g} {model.unit} counted as none."
    return sentence * (model.deadline < float("inf"))


def of_mimicry(result: Mimicry) -> Methods:
    draft = _predicted(result.network)
    _add_mimics(draft, result.mimics, "that distribution")
    draft.add(*(f"The model {label} could not be fitted." for label in result.failures))
    return draft.finished()


def _add_mimics(draft: Draft, mimics: Mapping[str, Mimic], target: str) -> None:
    if not mimics:
        return
    networks = {label: mimic.model for label, mimic in mimics.items()}
    draft.add(
        f"To {target} we fitted {models.introduced(draft, networks)}, by minimising the "
        f"Kullback-Leibler divergence{draft.cite(refs.DIVERGENCE)} over bins of correct and error "
        "RTs, with equal weight on each condition."
    )
    models.add_notes(draft, networks)
    draft.add_for_each({label: _mimic(draft, mimic) for label, mimic in mimics.items()})


def _mimic(draft: Draft, mimic: Mimic) -> list[str]:
    solved = models.solved(draft, mimic.model, mimic.solved, mimic.simulations)
    fitted = solved.replace("The distribution", "The fitted distribution", 1)
    return [*models.parameters(mimic.model, mimic.estimated), fitted]


def of_sweep(result: Sweep) -> Methods:
    draft, plan = Draft(), result.plan
    axes = listing(f"{name} ({_axis(values)})" for name, values in plan.grid.items())
    draft.add(
        f"We ran {models.named(draft, plan.model)} {in_conditions(plan.conditions)}, at each "
        f"{'combination of values' if len(plan.grid) > 1 else 'value'} of {axes}."
    )
    models.add_notes(draft, {"": plan.model})
    draft.add(models.values(plan.model, plan.grid, "The other values were"))
    solved = (models.solved(draft, plan.model, p.solved, p.simulations) for p in plan.points)
    draft.add(*dict.fromkeys(solved))
    if any(point.solved == "simulated" for point in plan.points):
        draft.add(f"Every point used the same random numbers (seed {plan.seed}).")
    for point in plan.points[:1]:
        _add_mimics(draft, point.mimics, "the distribution at each point")
    if "failure" in result:
        draft.add(f"The model failed at {counted(result['failure'].count(), 'point')}.")
    return draft.finished()


def _axis(values: list[float]) -> str:
    if len(values) > _MOST_VALUES:
        return f"{len(values)} values from {span(values)}"
    return ", ".join(f"{value:.4g}" for value in values)


def of_training(result: Training) -> Methods:
    draft, done, last = Draft(), result.regimen, result.curve.iloc[-1]
    method = done.method
    rule = "the delta rule"
    if method.backpropagates:
        error = "cross-entropy" if method.cross_entropy else "squared"
        rule = f"backpropagation of the {error} error{draft.cite(refs.BACKPROPAGATION)}"
    momentum = f" and a momentum of {method.momentum:g}" * bool(method.momentum)
    draft.add(
        f"We trained {models.named(draft, done.untrained)} on {counted(done.patterns, 'pattern')} "
        f"by {rule}, with a learning rate of {method.rate:g}{momentum}.",
        "Learning used the activations at which the network comes to rest, without noise.",
        f"Training lasted {counted(int(last['epoch']), 'epoch')} "
        f"({counted(int(last['trials']), 'presentation')}), each in a new random order (seed "
        f"{done.seed}), and weights changed after each "
        f"{'pattern' if method.each_pattern else 'epoch'}.",
        "Biases learnt too." if done.biases else "Biases were fixed.",
        f"The links {_routes(done.held)} were fixed." if done.held else "",
        f"Missing links {_routes(done.added)} were added, at 0." if done.added else "",
        f"Each weight that learnt was first moved by a uniform amount within ±{done.jitter:g}."
        * bool(done.jitter),
    )
    if done.tolerance is not None:
        verb = "stopped once" if last["largest_miss"] <= done.tolerance else "ended before"
        draft.add(f"Training {verb} every activation was within {done.tolerance:g} of its target.")
    return draft.finished()


def _routes(routes: Iterable[tuple[str, str]]) -> str:
    return listing(f"from {source} to {target}" for source, target in routes)
