"""Giving a network's response times a density, so that it can be fitted to people's."""

import math

from ..engine import exact_solver, response_of
from ..errors import ModelError
from ..model import Expr, Network, Param, definer, find, normal, uniform
from ..results.checks import checked_model

# For a model that counts flips or iterations. They are only where a fit starts.
SECONDS_PER_STEP, NONDECISION = 0.025, 0.2


def in_seconds(model: Network) -> Network:
    """The model with a parameter for its non-decision time and, if it needs one, its time scale."""
    response, model = response_of(checked_model(model).structure), model.copy()
    delay, scale = model.nondecision, model.time_scale
    counts_steps = model.unit != "s"
    if counts_steps and (model.deadline < math.inf or not delay.is_number(0)):
        raise ModelError(
            f"{model.name} has a deadline or a non-decision time in {model.unit}, which a fit "
            "cannot turn into seconds. Leave it out, and give it to the fit in seconds."
        )
    has_own_scale = find("input", scale) or (find("input", model.step) and not counts_steps)
    if not (response.accumulator or has_own_scale):
        scale = scale * _time_scale(model)
    if not find("input", delay):
        start = NONDECISION if counts_steps else delay.data if delay.op == "number" else 0
        ter = Param("ter", start, (0, 1.5), valid=(0, math.inf), seconds=True)
        delay = ter if delay.op == "number" else delay + ter
    model.unit = "s"
    if delay is not model.nondecision or scale is not model.time_scale:
        model.respond(model.response or response, delay, time_scale=scale)
    return model


def _time_scale(model: Network) -> Param:
    """It is held if the network runs in seconds, and has free parameters to set its pace."""
    inputs = model.structure.without_nondecision().inputs
    is_free = model.unit != "s" or not any(model.declared[name].free for name in inputs)
    step = definer({**model.values, **model.definitions})(model.step * model.time_scale)
    usual = SECONDS_PER_STEP / step.data if model.unit != "s" and step.op == "number" else 1.0
    ends = usual / 20, usual * 20
    return Param("time_scale", usual, ends, free=is_free, valid=(1e-9, math.inf))


def is_exact(model: Network) -> bool:
    structure = checked_model(model).structure
    return all(exact_solver(structure, condition) for condition in structure.conditions)


def continuous(model: Network, *, smooth: bool = True) -> Network:
    """The model with response times that have a density in seconds. `ns.fit` fits this form.

    A network answers on a lattice of steps, so the mass of each step is spread over that step.
    If the model lacks them, it gains the parameters `ter` and `time_scale`. An exactly solved
    accumulator needs none of this.

    Args:
        model: Any model.
        smooth: Whether the non-decision time also gains a normal spread, `sd_t`.
    """
    if is_exact(model) and response_of(model.structure).accumulator:
        return model
    model = in_seconds(model)
    delay: Expr = model.nondecision
    kinds = [draw.data for draw in find("draw", delay)]
    if "uniform" not in kinds and not model.accumulators:
        delay += uniform(model.step * model.time_scale)
    if smooth and "normal" not in kinds:
        delay += normal(Param("sd_t", 0.03, (0.005, 0.3), valid=(0, math.inf), seconds=True))
    if delay is not model.nondecision:
        rule = model.response or response_of(model.structure)
        model.respond(rule, delay, time_scale=model.time_scale)
    return model
