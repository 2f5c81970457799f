"""New responses to the fitted trials, from one draw of everyone's values."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from ...arrays import Floats, Integers
from ...data import stimuli_of
from ...engine import TrialArrays, response_of, sample, solve
from ...likelihood.contaminants import Contaminants
from ...likelihood.design import Design
from ...likelihood.observations import NO_RESPONSE, Observations, by_role, meaning_of
from ...likelihood.trial_design import TrialDesign
from ...model import Network
from ...results.checks import latest_time
from ...results.simulation import simulate
from .blocks import Task
from .people import fitted_trials, model_of
from .population import Draws
from .quantities import Reader
from .setup import Setup

_MOST_REDRAWS = 200  # A trial that is trimmed away so often is left as it fell.
_GRID = np.append(0, np.geomspace(0.01, 1000, 2000))  # In median RTs, to invert contaminants' CDFs.


def replicate(setup: Setup, draw: Draws, rng: np.random.Generator) -> pd.DataFrame:
    """`draw` has one chain and one draw."""
    values = setup.population.to_values(draw.people[0, 0].astype(float))
    parts, sitting = [], 0
    for number, task in enumerate(setup.tasks):
        design, places = task.problem.design, np.cumsum(task.problem.kept) - 1
        columns = Reader(setup, number).columns
        for block in task.blocks:
            for k, person in enumerate(block.people):
                own = block.owners == k
                cells = task.problem.trials.cells[places[block.rows[own]]]
                trials, shares = (
                    block.trials.take(own)._replace(cells=cells),
                    draw.shares[0, 0, sitting],
                )
                from_model = partial(_in_cells, design, values[person, columns], cells, rng)
                if isinstance(design, TrialDesign):
                    model = model_of(setup, draw, person, number)
                    rows = np.flatnonzero(task.person_of == person)
                    shown = task.table.iloc[rows].assign(condition=design.condition_names(rows))
                    counted = np.searchsorted(rows, block.rows[own])
                    from_model = partial(_in_order, design, model, trials, shown, counted, rng)
                found = _responses(design, from_model, trials, block.contaminants[k], shares, rng)
                parts.append(_columns(task, task.table.iloc[block.rows[own]], trials, *found))
                sitting += 1
    table = fitted_trials(setup)
    table = table.drop(columns="response", errors="ignore")
    return table.assign(**{name: np.concatenate([own[name] for own in parts]) for name in parts[0]})


def _responses(
    design: Design, from_model: Callable[[np.ndarray], tuple[Integers, Floats]],
    trials: Observations, contaminants: Contaminants, shares: Floats, rng: np.random.Generator,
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
        if (own := pending & (kinds == len(shares))).any():
            outcomes[own], rts[own] = from_model(own)
        is_silent = ~(rts <= np.minimum(trials.deadlines, times[-1])) | (
            outcomes == trials.withheld
        )
        pending &= np.where(
            is_silent, np.isfinite(trials.high), (rts < trials.low) | (rts > trials.high)
        )
        if not pending.any():
            break
    return np.where(is_silent, NO_RESPONSE, outcomes), np.where(is_silent, np.nan, rts)


def _in_cells(
    design: Design, values: Floats, cells: Integers, rng: np.random.Generator, which: np.ndarray
) -> tuple[Integers, Floats]:
    """Outcomes and RTs for some of a person's trials, which are independent.

    The engine is called directly, as a model for each person would have to be planned anew.
    """
    cells, rows, structure = cells[which], design.rows(values[None]), design.model.structure
    outcomes, rts = np.empty(len(cells), np.intp), np.empty(len(cells))
    for cell in np.unique(cells):
        here, condition, seed = cells == cell, design.conditions[cell], int(rng.integers(2**63))
        solution = solve(
            structure, [condition], rows[cell].copy(), "both", design.simulations, seed
        )
        found = TrialArrays.blank(int(here.sum()), len(names := response_of(structure).names))
        sample(solution, 0, condition, seed, latest_time(design.model), found)
        responses = np.array([*names, None], object)[found.responses]
        outcomes[here], rts[here] = _scored(design, cell, responses, found.correct, found.times)
    return outcomes, rts


def _in_order(
    design: Design, model: Network, trials: Observations, shown: pd.DataFrame, counted: Integers,
    rng: np.random.Generator, which: np.ndarray,
) -> tuple[Integers, Floats]:  # fmt: skip
    """The same from a run through all that the person was `shown`, trimmed trials included."""
    found = simulate(model, sequence=shown, seed=int(rng.integers(2**63))).iloc[counted[which]]
    cells = design.cells_of(trials)[which]
    outcomes, rts = np.empty(len(cells), np.intp), np.empty(len(cells))
    for cell in np.unique(cells):
        here = cells == cell
        own = (found[name].to_numpy()[here] for name in ("response", "correct", "rt"))
        outcomes[here], rts[here] = _scored(design, cell, *own)
    return outcomes, rts


def _scored(
    design: Design, cell: int, responses: np.ndarray, correct: np.ndarray, rts: Floats
) -> tuple[Integers, Floats]:
    if design.coding == "accuracy":
        return correct.astype(np.intp), rts
    names, condition = list(response_of(design.model.structure).names), design.conditions[cell]
    if design.choices:
        names = by_role(design.choices, condition.correct, condition.distractor)
    outcomes = pd.Index(names).get_indexer(responses)
    return outcomes, np.where(outcomes < 0, np.nan, rts)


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
        correct = (
            names == np.array([each.correct for each in design.conditions])[design.cells_of(trials)]
        )
    labels = {name: label for label, name in meaning.items()}
    responses = np.array([labels.get(name, name) for name in names], object)
    responses[is_silent] = None
    return {
        "rt": rts,
        "correct": correct & ~is_silent,
        "response": responses,
    }
