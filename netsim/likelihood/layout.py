"""Matching a table of trials to a model."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..data import Source, as_trials, with_conditions
from ..engine import Coding
from ..errors import DataError, ModelError
from ..model import Network
from .design import Design
from .displays import displays_of
from .limits import limits_of, with_deadlines
from .observations import (
    NO_RESPONSE,
    Observations,
    cell_name,
    outcomes_of,
    sort_into_cells,
    with_withholds,
)
from .slots import Range
from .trial_design import TrialDesign

SIMULATIONS = 4000
"""Trials a cell for a simulated likelihood. They leave an error of about one log unit."""

# A covariate with more levels than this is pooled in tables of fit.
_MOST_SHOWN_LEVELS = 12


class Layout(NamedTuple):
    design: Design
    trials: Observations
    kept: np.ndarray  # Which rows of the table those are.
    conditions: list[str]  # The names of `trials.conditions`.


def trials_for(models: Iterable[Network], source: Source) -> pd.DataFrame:
    """The trials, with the column of conditions that the models know, if there is a choice."""
    if (unit := getattr(source, "attrs", {}).get("unit", "s")) != "s":
        raise DataError(
            f"These times are in {unit}, and a fit needs seconds. "
            "Simulate them from ns.continuous(model)."
        )
    choosy = [model for model in models if not model.suits_any_condition]
    known = {condition.name for model in choosy for condition in model.structure.conditions}
    return with_conditions(as_trials(source), known) if known else as_trials(source)


def lay_out(
    model: Network,
    table: pd.DataFrame,
    free: Mapping[str, list[str]],
    bounds: Mapping[str, Range],
    by_response: bool | Mapping[str, str] = False,
    simulations: int = SIMULATIONS,
    seed: int = 0,
    in_cells: bool = False,
) -> Layout:
    """The model over the trials' cells, and the trials as arrays. See `Design` for the rest.

    With `in_cells`, each value of a covariate makes a cell, as a likelihood of counts needs.
    """
    if in_cells and model.has_memory:
        raise ModelError(
            f"{model.name} has a memory, and quantiles lose the order of the trials. "
            "Fit it by maximum likelihood: leave out method= (--method)."
        )
    varied = list(dict.fromkeys(["condition", *(c for columns in free.values() for c in columns)]))
    factors = [name for name in model.factors_among(table.columns) if name not in varied]
    if displays := displays_of(model, table, by_response):
        rts = table["rt"].where(displays.outcomes != NO_RESPONSE)
        table = table.assign(rt=rts, condition=displays.shown)
    table = with_deadlines(table, model.deadline, [name for name in varied if name in table])
    *limits, kept = limits_of(table, model.deadline)
    if not kept.any():
        raise DataError("No trial lies within the limits on RT.")
    covariates = [name for name in factors if table[name][kept].nunique() > _MOST_SHOWN_LEVELS]
    labels = [name for name in varied + factors if name not in covariates]
    is_trialwise = model.has_memory or (bool(covariates) and not in_cells)
    # A trimmed trial has no likelihood, but it did happen, and so it changes a memory.
    used = np.ones_like(kept) if model.has_memory else kept
    if not used.all():
        table, limits = table[used], [each[used] for each in limits]
    rts, (low, high, deadlines), counted = table["rt"].to_numpy(), limits, kept[used]
    conditions, shown = sort_into_cells(table if counted.all() else table[counted], labels)
    own = table.assign(condition=displays.conditions[used]) if displays else table
    cells, levels = conditions, shown
    if displays or not counted.all() or (covariates and not is_trialwise):
        cells, levels = sort_into_cells(own, labels if is_trialwise else varied + factors)
    if displays:
        outcomes = np.where(rts <= deadlines, displays.outcomes[used], NO_RESPONSE)
    else:
        outcomes = outcomes_of(model, table, rts <= deadlines, by_response)
    people = pd.factorize(table["subject"])[0] if "subject" in table else np.zeros_like(cells)
    withheld = np.full(len(rts), -1)
    if not displays:
        outcomes, withheld = with_withholds(model, table, cells, outcomes, by_response is not False)
    trials = Observations(cells, cells, people, outcomes, rts, low, high, deadlines, withheld)
    coding: Coding = "accuracy" if by_response is False else "response"
    plan = (
        model,
        free,
        bounds,
        levels,
        coding,
        simulations,
        seed,
        displays.choices if displays else (),
    )
    design = (
        TrialDesign(table, trials, counted, covariates, *plan) if is_trialwise else Design(*plan)
    )
    if by_response is not False and not displays:
        _refuse_unknown_stimuli(design, trials, table["correct"].to_numpy())
    trials = design.scored if isinstance(design, TrialDesign) else trials
    return Layout(design, trials._replace(conditions=conditions), kept, list(map(cell_name, shown)))


def _refuse_unknown_stimuli(design: Design, trials: Observations, correct: np.ndarray) -> None:
    """A condition stands for one display, so it cannot explain answers to several by response."""
    if design.model.suits_any_condition:
        return
    right = trials.take(correct & (trials.outcomes != NO_RESPONSE))
    answers = [set(right.outcomes[right.cells == k]) for k in range(len(design.conditions))]
    response = design.model.structure.response
    names = response.names if response else ()
    is_mixed = all(
        len(own) > 1 for own in answers
    )  # One such cell may be a display with no signal.
    for condition, own in zip(design.conditions, answers, strict=True):
        others = [names[k] for k in sorted(own) if names[k] != condition.correct]
        if others and condition.correct and (is_mixed or (condition.stimuli and len(own) == 1)):
            raise ModelError(
                f"In the condition {condition.name!r}, {design.model.name} takes "
                f"{condition.correct!r} as the right response, but in the data {others[0]!r} is "
                "right on some trials. Fit accuracy, by leaving out by_response= (--by-response, "
                "--match), or give the model and the data a condition for each display. A model "
                "whose conditions have a distractor needs only the columns ink and word, or target "
                "and distractor."
            )
