"""Giving a network's response times a density, so that it can be fitted to people's."""

import math

from ..describe.expressions import Expr, find
from ..describe.network import Network
from ..describe.symbols import Param, normal, uniform
from ..engine.montecarlo import response_of
from ..engine.solving import exact_solver
from ..results.checks import checked_model

# For a model that counts flips or iterations. They are only where a fit starts.
SECONDS_PER_STEP, NONDECISION = 0.025, 0.2


def in_seconds(model: Network) -> Network:
    """The model with a parameter for its non-decision time and, if it needs one, its time scale."""
    response, model = response_of(checked_model(model).structure), model.copy()
    delay, scale = model.nondecision, model.time_scale
    counts_steps = model.unit != "s"
    has_free = any(
        model.declared[name].free for name in model.structure.without_nondecision().inputs
    )
    if not (response.accumulator or find("input", scale)) and (counts_steps or not has_free):
        step = model.params.get(model.step.data, 1) if model.step.op == "input" else model.step.data
        usual = SECONDS_PER_STEP / step if counts_steps else 1.0
        scale = scale * Param("time_scale", usual, (usual / 20, usual * 20), valid=(1e-9, math.inf))
    if not find("input", delay):
        ter = Param("ter", delay.data if delay.op == "number" else 0, (0, 1.5), seconds=True)
        delay = ter if delay.op == "number" else delay + ter
    if delay is not model.nondecision or scale is not model.time_scale:
        model.unit = "s"
        model.respond(model.response or response, delay, time_scale=scale)
    return model.set(ter=NONDECISION) if counts_steps and model.params.get("ter") == 0 else model


def continuous(model: Network) -> Network:
    """The model with response times that have a density in seconds. `ns.fit` fits this form.

    A network answers on a lattice of steps, so the mass of each step is spread over that step,
    and the non-decision time gains a normal spread, `sd_t`. If the model lacks them, it also
    gains `ter` and `time_scale`. An exactly solved accumulator needs none of this.
    """
    structure = checked_model(model).structure
    response = response_of(structure)
    if response.accumulator and all(exact_solver(structure, c) for c in structure.conditions):
        return model
    model = in_seconds(model)
    delay: Expr = model.nondecision
    kinds = [draw.data for draw in find("draw", delay)]
    if "uniform" not in kinds and not model.accumulators:
        delay += uniform(model.step * model.time_scale)
    if "normal" not in kinds:
        delay += normal(Param("sd_t", 0.03, (0.005, 0.3), valid=(0, math.inf), seconds=True))
    if delay is not model.nondecision:
        model.respond(model.response or response, delay, time_scale=model.time_scale)
    return model
