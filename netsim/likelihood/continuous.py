"""Giving a network's response times a density, so that it can be fitted to people's."""

import math

from ..engine import response_of, solver_for
from ..errors import ModelError
from ..model import Expr, Network, Param, Passage, definer, find, gamma, normal, uniform
from ..results.checks import ModelLike, checked_model

# For a model that counts flips or iterations. They are only where a fit starts.
SECONDS_PER_STEP, NONDECISION = 0.025, 0.2
# The least SD of a network's non-decision time. Below it, the network's steps would show, and could
# be fitted to chance clusters of RTs.
_LEAST_SD = 0.005


def uniform_spread(start: float = 0, has_steps: bool = False) -> Param:
    """The width of a uniform non-decision time, for a model that declares none."""
    least, most = (round(_LEAST_SD * math.sqrt(12), 3), 1.8) if has_steps else (0, 0.6)
    start = max(start, least)
    return Param("s_t", start, (least, most), valid=(0, math.inf), seconds=True, widens=not least)


def normal_spread(start: float = 0.03) -> Param:
    """The SD of a normal non-decision time, for a model that declares none."""
    return Param("sd_t", start, (_LEAST_SD, 1), valid=(0, math.inf), seconds=True)


def gamma_spread(start: float = 0.04) -> Expr:
    """A gamma non-decision time, for a model that declares none. Its shape is held unless freed."""
    sd = Param("gamma_t", start, (0.005, 0.4), valid=(0, math.inf), seconds=True, widens=True)
    return gamma(sd, Param("shape_t", 2, (1, 30), free=False, valid=(0.2, 1e6)))


def in_seconds(model: Network) -> Network:
    """The model with a parameter for its non-decision time and, if it needs one, its time scale."""
    delay, scale = model.nondecision, model.time_scale
    counts_steps = model.unit != "s"
    if counts_steps and (model.deadline < math.inf or not delay.is_number(0)):
        raise ModelError(
            f"{model.name} has a deadline or a non-decision time in {model.unit}, which a fit "
            "cannot turn into seconds. Leave it out, and give it to the fit in seconds."
        )
    has_own_scale = find("input", scale) or (find("input", model.step) and not counts_steps)
    if not (isinstance(response_of(model.structure), Passage) or has_own_scale):
        scale = scale * _time_scale(model)
    if not find("input", delay):
        start = NONDECISION if counts_steps else delay.data if delay.op == "number" else 0
        ter = Param("ter", start, (0, 1.5), valid=(0, math.inf), seconds=True, widens=True)
        delay = ter if delay.op == "number" else delay + ter
    if delay is model.nondecision and scale is model.time_scale:
        return model
    model = model.copy()
    model.unit = "s"
    return model.with_nondecision(delay, scale)


def _time_scale(model: Network) -> Param:
    """It is held if the network runs in seconds, and has free parameters to set its pace."""
    inputs = model.declared.keys() & model.structure.one_trial.without_nondecision().inputs
    is_free = model.unit != "s" or not any(model.declared[name].free for name in inputs)
    step = definer({**model.values, **model.definitions})(model.step * model.time_scale)
    usual = SECONDS_PER_STEP / step.data if model.unit != "s" and step.op == "number" else 1.0
    ends = usual / 20, usual * 20
    return Param("time_scale", usual, ends, free=is_free, valid=(1e-9, math.inf), widens=True)


def is_exact(model: Network) -> bool:
    structure = model.structure
    return not any(solver_for(structure, each).is_simulated for each in structure.conditions)


def spreads_of(model: Network) -> list[Expr]:
    """The draws in the non-decision time, less the one that spreads each step's mass."""
    step = repr(uniform(model.step * model.time_scale))
    return [draw for draw in find("draw", model.nondecision) if repr(draw) != step]


def is_in_use(model: Network, draw: Expr) -> bool:
    """Whether a draw has any spread at the model's present values."""
    size = definer({**model.values, **model.definitions})(draw.args[0])
    names = {node.data for node in find("input", draw.args[0])}
    return not size.is_number(0) or any(names & set(c.values) for c in model.conditions.values())


def continuous(model: ModelLike, *, smooth: bool = True) -> Network:
    """The model with response times that have a density in seconds. `ns.fit` fits this form.

    A network answers on a lattice of steps, so the mass of each step is spread over that step.
    If the model lacks them, it gains the parameters `ter` and `time_scale`. An exactly solved
    accumulator or race needs none of this.

    Args:
        model: Any model.
        smooth: Whether a non-decision time that does not vary gains a normal spread, `sd_t`.
    """
    model = checked_model(model)
    if is_exact(model) and isinstance(response_of(model.structure), Passage):
        return model
    model = in_seconds(model)
    delay, spreads = model.nondecision, spreads_of(model)
    if len(spreads) == len(find("draw", delay)) and not model.accumulators:
        delay += uniform(model.step * model.time_scale)
    if smooth and not any(each.data == "normal" or is_in_use(model, each) for each in spreads):
        delay += normal(normal_spread())
    return model if delay is model.nondecision else model.with_nondecision(delay)
