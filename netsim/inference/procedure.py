"""How a fit was made, kept with it so that its methods can be written later."""

import dataclasses
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np

from ..arrays import Floats
from ..likelihood.design import Design
from ..likelihood.filters import particles_of
from ..likelihood.observations import Observations
from ..likelihood.slots import Range
from ..likelihood.trial_design import TrialDesign
from ..model.schema.fit_entries import ProcedureEntry
from ..results.usage import Solved, how_solved
from ..versions import versions
from .options import Options
from .problem import Problem, Side


@dataclass(frozen=True)
class Procedure:
    """What was done, as opposed to what was found. A range is the least and the most over trials.

    Attributes:
        solved: How the likelihood was found.
        simulations: Trials a condition, if it was simulated.
        outcome: What was fitted with the RT: accuracy, the response, or whether that was the
            target's, the distractor's or another.
        estimated: Each free parameter, with the columns that it varied by.
        bounds: The ranges that the user gave.
        contaminants: Their share if it was given, and None if it was estimated.
        contaminant_range: Their times, if they were taken to be uniform.
        has_omissions: Whether one kind of contaminant never responded.
        trimmed_below: The RTs under which trials were left out.
        trimmed_above: Likewise for slow ones.
        found_cuts: The sides on which the fit itself found that trials had been removed.
        unanswered: The number of trials with no response.
        deadlines: Those of such trials.
        is_go_nogo: Whether one outcome was to withhold the response.
        covariates: The columns that the model read trial by trial.
        reads_course: Whether a memory depended on activations, which the data do not show.
        people: How many people's quantiles were averaged, or 0.
        starts: The number of starts of the search.
        intervals: From the profile likelihood, an emulator of a simulated one, or the curvature.
        has_spreads: Whether any variability across trials was estimated.
        resamplings: Of a bootstrap, which then gave the intervals.
        particles: Those of the search, if a particle filter gave the likelihood.
        seed: The seed.
        versions: Of netsim and the libraries under it.
    """

    solved: Solved
    simulations: int
    outcome: Literal["accuracy", "response", "role"]
    estimated: dict[str, list[str]]
    bounds: dict[str, Range]
    contaminants: float | None
    contaminant_range: Range | None
    has_omissions: bool
    trimmed_below: Range | None
    trimmed_above: Range | None
    found_cuts: list[Side]
    unanswered: int
    deadlines: Range | None
    is_go_nogo: bool
    covariates: list[str]
    reads_course: bool
    people: int
    has_spreads: bool
    seed: int
    versions: dict[str, str]
    starts: int = 0
    intervals: Literal["profile", "emulator", "curvature"] = "profile"
    resamplings: int = 0
    particles: int = 0

    def entry(self) -> ProcedureEntry:
        """As a file holds it."""
        return msgspec.convert(dataclasses.asdict(self), ProcedureEntry)

    @classmethod
    def of_entry(cls, entry: ProcedureEntry) -> "Procedure":
        """From a file."""
        return cls(**msgspec.structs.asdict(entry))


def procedure_of(problem: Problem, trials: Observations | None = None) -> Procedure:
    """Of a problem as it stood at the optimum. `trials` replace its own."""
    design, options, trials = problem.design, problem.options, trials or problem.trials
    return Procedure(
        solved=how_solved([design]),
        simulations=design.simulations * design.is_simulated,
        outcome="role"
        if design.choices
        else "accuracy"
        if design.coding == "accuracy"
        else "response",
        estimated=estimated_in(design, options),
        bounds={name: (float(low), float(high)) for name, (low, high) in options.bounds.items()},
        contaminants=None if options.contaminants is None else float(options.contaminants),
        contaminant_range=_range(np.array(options.contaminant_range or (), float)),
        has_omissions=problem.contaminants.omissions,
        trimmed_below=_range(trials.low[trials.low > 0]),
        trimmed_above=_range(trials.high),
        found_cuts=problem.found_cuts,
        unanswered=int((~trials.answered).sum()),
        deadlines=_range(trials.deadlines[~trials.answered]),
        is_go_nogo=bool((trials.withheld >= 0).any()),
        covariates=design.covariates if isinstance(design, TrialDesign) else [],
        reads_course=isinstance(design, TrialDesign) and design.reads_course,
        particles=particles_of(design) if design.is_filtered else 0,
        people=len(np.unique(trials.people)) if trials.people.any() else 0,
        has_spreads=any(slot.is_spread for slot in design.slots.slots),
        seed=options.seed,
        versions=versions(),
    )


def estimated_in(design: Design, options: Options) -> dict[str, list[str]]:
    """Each free parameter, with the columns by which it has more than one value."""
    estimated = {}
    for slot in design.slots.slots:
        own = [design.model.declared[slot.param].by or "condition"]
        estimated[slot.param] = options.vary.get(slot.param, own) if slot.name != slot.param else []
    return estimated


def _range(values: Floats) -> Range | None:
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else None
