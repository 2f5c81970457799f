"""New responses to the fitted trials, from one draw of everyone's values."""

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ...data import stimuli_of
from ...engine import response_of
from ...likelihood.contaminants import Contaminants
from ...likelihood.design import Design
from ...likelihood.observations import NO_RESPONSE, Observations, by_role, meaning_of
from ...model import Network
from ...results.simulation import simulate
from .blocks import Task
from .people import fitted_trials, model_of
from .population import Draws
from .setup import Setup

_MOST_REDRAWS = 200  # A trial that is trimmed away so often is left as it fell.
_GRID = np.append(0, np.geomspace(0.01, 1000, 2000))  # In median RTs, to invert contaminants' CDFs.


def replicate(setup: Setup, draw: Draws, rng: np.random.Generator) -> pd.DataFrame:
    """`draw` has one chain and one draw."""
    parts, sitting = [], 0
    for number, task in enumerate(setup.tasks):
        design, places = task.problem.design, np.cumsum(task.problem.kept) - 1
        for block in task.blocks:
            for k, person in enumerate(block.people):
                own, model = block.owners == k, model_of(setup, draw, person, number)
                cells = task.problem.trials.cells[places[block.rows[own]]]
                trials, shares = (
                    block.trials.take(own)._replace(cells=cells),
                    draw.shares[0, 0, sitting],
                )
                found = _responses(design, model, trials, block.contaminants[k], shares, rng)
                parts.append(_columns(task, task.table.iloc[block.rows[own]], trials, *found))
                sitting += 1
    table = fitted_trials(setup)
    table = table.drop(columns="response", errors="ignore")
    return table.assign(**{name: np.concatenate([own[name] for own in parts]) for name in parts[0]})


def _responses(
    design: Design, model: Network, trials: Observations, contaminants: Contaminants,
    shares: Floats, rng: np.random.Generator,
) -> tuple[Integers, Floats]:  # fmt: skip
    """Outcomes and RTs. A trial that trimming would have removed is drawn again."""
    kinds = np.searchsorted(np.cumsum(shares), rng.random(len(trials.rts)))
    outcomes, rts = np.zeros(len(kinds), np.intp), np.zeros(len(kinds))
    times, pending = _GRID * contaminants.median, np.ones(len(kinds), bool)
    for _ in range(_MOST_REDRAWS):
        for kind, cdf in enumerate(contaminants.cdf(times)):
            count = (own := pending & (kinds == kind)).sum()
            outcomes[own] = rng.integers(design.outcome_count, size=count)
            rts[own] = np.interp(rng.random(count), cdf, times, right=np.inf)
        for cell in np.unique(trials.cells[own := pending & (kinds == len(shares))]):
            here = own & (trials.cells == cell)
            outcomes[here], rts[here] = _from_model(design, model, cell, here.sum(), rng)
        is_silent = ~(rts <= np.minimum(trials.deadlines, times[-1])) | (
            outcomes == trials.withheld
        )
        pending &= np.where(
            is_silent, np.isfinite(trials.high), (rts < trials.low) | (rts > trials.high)
        )
        if not pending.any():
            break
    return np.where(is_silent, NO_RESPONSE, outcomes), np.where(is_silent, np.nan, rts)


def _from_model(
    design: Design, model: Network, cell: int, count: int, rng: np.random.Generator
) -> tuple[Integers, Floats]:
    condition = design.conditions[cell]
    found = simulate(model, int(count), int(rng.integers(2**63)), [condition.name])
    if design.coding == "accuracy":
        return found["correct"].to_numpy(np.intp), found["rt"].to_numpy()
    names = list(response_of(model.structure).names)
    if design.choices:
        names = by_role(design.choices, condition.correct, condition.distractor)
    outcomes = pd.Index(names).get_indexer(found["response"].astype(object))
    return outcomes, np.where(outcomes < 0, np.nan, found["rt"].to_numpy())


def _columns(
    task: Task, table: pd.DataFrame, trials: Observations, outcomes: Integers, rts: Floats
) -> dict[str, np.ndarray]:
    """The outcomes in the data's own words."""
    design, is_silent = task.problem.design, outcomes == NO_RESPONSE
    if design.coding == "accuracy":
        return {"rt": rts, "correct": np.where(is_silent, trials.withheld == 1, outcomes == 1)}
    meaning = meaning_of(task.problem.options.by_response) or {}
    if design.choices and (stimuli := stimuli_of(task.table, meaning)):
        shown, each = stimuli_of(table, meaning, stimuli.choices), range(len(stimuli.choices))
        assert shown is not None
        ranks = [(np.array(each) != own[:, None]) for own in (shown.distractors, shown.targets)]
        given = np.lexsort(ranks)[np.arange(len(rts)), outcomes]
        names, correct = np.array(shown.choices, object)[given], outcomes == 0
    else:
        names = np.array(response_of(design.model.structure).names, object)[outcomes]
        correct = names == np.array([each.correct for each in design.conditions])[trials.cells]
    labels = {name: label for label, name in meaning.items()}
    responses = np.array([labels.get(name, name) for name in names], object)
    responses[is_silent] = None
    return {
        "rt": rts,
        "correct": correct & ~is_silent,
        "response": responses,
    }
