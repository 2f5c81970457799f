"""Sentences about a model: what it is, what was free in it, and how it was solved."""

from collections.abc import Iterable, Mapping

from ...inference.spread import shapes_of
from ...model import Bounds, Network, Passage, find, formulas
from ...results.usage import Solved
from . import references as refs
from .draft import Draft, counted, listing, span

_MOST_LEVELS = 4  # Of a parameter that conditions set. More are not listed one by one.
_MOST_EXPLAINED = 6  # A longer list of values gives their names alone, to stay readable.
_SHAPES = {"uniform": "a uniform", "normal": "a normal", "gamma": "a gamma"}


def named(draft: Draft, model: Network, label: str = "") -> str:
    """Such as "the drift diffusion model (ddm; Ratcliff, 1978)", where ddm is the label."""
    if (citation := model.citation) is None:
        return f"the model “{label or model.name}” ({_outline(model)})"
    called = "an adaptation of " * citation.is_adapted + citation.called
    return called + draft.cite(*citation.references, short=label)


def introduced(draft: Draft, models: Mapping[str, Network]) -> str:
    """Several models, each with the label by which later sentences know it."""
    return listing(named(draft, m, label * (len(models) > 1)) for label, m in models.items())


def _outline(model: Network) -> str:
    size, rule = sum(map(len, model.modules.values())), model.response
    parts = [f"a network of {counted(size, 'unit')}"] * bool(size)
    if isinstance(rule, Passage):
        race = f"a race of {counted(len(rule.names), 'accumulator')}"
        parts.append("a diffusion between two bounds" if isinstance(rule, Bounds) else race)
    outline = " that drives ".join(parts) or counted(len(model.accumulators), "accumulator")
    return outline + ", with memory across trials" * model.has_memory


def add_notes(draft: Draft, models: Mapping[str, Network]) -> None:
    """What each model's author says that a reader must be told."""
    owners: dict[str, list[str]] = {}
    for label, model in models.items():
        if model.citation and model.citation.note:
            owners.setdefault(model.citation.note, []).append(label)
    for note, labels in owners.items():
        draft.add(note if len(models) == 1 else f"(Of {listing(labels, 'or')}: {note})")


def solved(draft: Draft, model: Network, how: Solved, simulations: int | dict[str, int] = 0) -> str:
    """How the distribution of responses and RTs was found."""
    start = "The distribution of responses and RTs was"
    if isinstance(simulations, dict):
        counts = span(simulations.values(), ",")
        return f"{start} estimated by simulating trials in order, {counts} per condition."
    if how == "simulated":
        each = f" from {simulations:,} trials per condition" * bool(simulations)
        return f"{start} estimated by Monte Carlo simulation{each}."
    if how == "one path":
        return f"{start} computed exactly from the network's deterministic time course."
    is_diffusion = isinstance(model.response, Bounds)
    if how == "closed form":
        series = f"from the Wiener series{draft.cite(refs.WIENER_SERIES)}" if is_diffusion else ""
        return f"{start} computed {series or 'in closed form'}."
    if is_diffusion:
        method = f"the Fokker-Planck equation with a spectral method{draft.cite(refs.GALERKIN)}"
    else:
        method = f"an integral equation for first passages{draft.cite(refs.INTEGRAL_EQUATION)}"
    return f"{start} computed without simulation, by solving {method}."


def parameters(model: Network, estimated: Mapping[str, list[str]]) -> list[str]:
    """What was free, what was held and what was tied, and how the non-decision time varied."""
    free = [_estimated(name, model.meanings.get(name), by) for name, by in estimated.items()]
    if not free:
        first = "No parameter was estimated."
    else:
        first = f"The free parameter{'s were' if len(free) > 1 else ' was'} {listing(free)}."
    shapes = [_SHAPES.get(shape, f"a {shape}") for shape in shapes_of(model, estimated)]
    if shapes:
        delay = f"Non-decision time varied across trials with {listing(shapes)} distribution."
    else:
        delay = "Non-decision time did not vary across trials."
    return [first, values(model, estimated, "The fixed values were"), ties(model), delay]


def _estimated(name: str, meaning: str | None, by: list[str]) -> str:
    """Such as "drift rate (v, by condition)"."""
    inside = [name] * bool(meaning) + ([f"by {listing(by)}"] if by else [])
    return (meaning or name) + f" ({', '.join(inside)})" * bool(inside)


def values(model: Network, left_out: Iterable[str] = (), start: str = "The values were") -> str:
    """The numbers in the model, with times in its own unit."""
    levels: dict[str, dict[str, float]] = {}
    for key, value in model.params.items():
        levels.setdefault(key.partition("[")[0], {})[key] = value
    unsaid = {*left_out, *model.definitions, *_idle_shares(model), *_idle_timing(model)}
    items, said = [], [name for name in levels if name not in unsaid]
    meanings = model.meanings if len(said) <= _MOST_EXPLAINED else {}
    for name in said:
        if len(own := levels[name]) > _MOST_LEVELS and len(set(own.values())) > 1:
            items.append(f"{name} as each condition sets it")
        else:
            own = own if len(set(own.values())) > 1 else {name: next(iter(own.values()))}
            unit = f" {model.unit}" * model.declared[name].seconds
            items += [f"{key} = {value:.4g}{unit * bool(value)}" for key, value in own.items()]
        if name in meanings:
            items[-1] += f" ({meanings[name]})"
    return f"{start} {listing(items)}." if items else ""


def _idle_shares(model: Network) -> list[str]:
    """A draw's share that belongs to the item means nothing to a reader while it is 0."""
    draws = find("draw", *formulas(model.freeze().parts))
    names = [share.data for draw in draws for share in draw.args[1:] if share.op == "input"]
    return [name for name in names if model.params.get(name) == 0]


def _idle_timing(model: Network) -> list[str]:
    """Nor do the stretch and the spread that a fit offers a network, while they do nothing."""
    idle = {"time_scale": 1, "sd_t": 0, "gamma_t": 0}
    return [name for name, value in idle.items() if model.params.get(name) == value]


def ties(model: Network) -> str:
    """The parameters that are formulas of others, if the model uses them."""
    used = model.freeze().used_names
    tied = [f"{name} = {formula}" for name, formula in model.definitions.items() if name in used]
    return f"The model was constrained by {listing(tied)}." if tied else ""
