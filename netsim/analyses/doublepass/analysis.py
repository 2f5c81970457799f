"""The double-pass analysis of a table of trials, subject by subject."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ...data import Source
from ...errors import DataError, ModelError
from ...inference.fit import with_deadline
from ...inference.options import Options
from ...inference.problem import Problem
from ...inference.spread import with_one_spread
from ...inference.subjects import by_subject, study_table, with_columns
from ...likelihood.continuous import is_exact
from ...likelihood.limits import with_deadlines
from ...model import Factor, Network, Param, Value, diffusion
from ...results.checks import ModelLike
from ...studies import Failure, Study
from .curves import AgreementCurves
from .estimation import estimate
from .items import checked_diffusion, with_added_drift
from .pairs import Pairs
from .result import DoublePass, Subject

_FEWEST_PAIRS = 10
_ENOUGH_PAIRS = 200
_STARTS = 2
_SIDE = Factor("correct_side", 0)
_BIASES = ["drift_bias", "start_bias"]


def double_pass(
    trials: Source,
    model: ModelLike | None = None,
    *,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, Value] = (),
    vary: Mapping[str, str | Sequence[str]] | None = None,
    contaminants: float | None = None,
    deadline: float | None = None,
    seed: int = 0,
    study: Study | None = None,
) -> DoublePass:
    """Split each subject's drift variability into the item's part and the rest.

    Args:
        trials: A table of trials, or anything that `ns.read_trials` reads, with an `item` column.
        model: An exactly solved model made with `ns.diffusion`. By default "ddm". A `response`
            column is used to fit response bias.
        free: Parameters to estimate, besides the model's own, `s_z`, the two etas and a spread
            of non-decision time.
        fix: Parameters to hold: names, or a mapping to values or formulas.
        vary: For a parameter, the columns whose every level gets a value of its own.
        contaminants: The share of trials that are not from the model. By default it is estimated.
        deadline: The time by which a response had to come. By default, what the data show.
        seed: The same seed gives the same result.
        study: Where the subjects' fits run and are saved.
    """
    given = {"free": free, "fix": fix, "vary": vary, "contaminants": contaminants, "seed": seed}
    asked = Options.of(given | {"deadline": deadline, "starts": _STARTS})
    declared = _checked(model or "ddm")
    model, asked = with_one_spread(*with_deadline(_with_biases(declared), asked))
    table = study_table([model], trials, asked)
    asked, latest = with_columns(asked, table), model.deadline
    subjects = {
        k: _with_sides(with_deadlines(part, latest, [])) for k, part in by_subject(table).items()
    }
    pairs = {name: Pairs(part) for name, part in subjects.items()}
    if not any(each.counts["pairs"] for each in pairs.values()):
        raise DataError(
            "No item has two responses from one subject in one condition. "
            "The column item must be the same for both presentations of a stimulus."
        )
    for name in {"eta", "eta_shared"}.intersection(asked.named):
        raise ModelError(f"A double pass estimates {name} itself: do not free, fix or vary it.")
    if "s_z" not in asked.named and {"a", "s_z"} <= model.values.keys():
        # Starts that reach a bound put spikes in the likelihood, on which a search sticks.
        model = model.set(s_z=Param("a") * Param("s_z_over_a", 0, (0, 0.8)))

    def options_for(part: pd.DataFrame) -> Options:
        usual = [n for n in ["s_z", *_BIASES * (_SIDE.name in part)] if n not in asked.named]
        return asked.replace(free=[*asked.free, "eta", *(n for n in usual if n in model.values)])

    tasks = {
        name: (model, part, options_for(part), pairs[name])
        for name, part in subjects.items()
        if pairs[name].counts["pairs"] >= _FEWEST_PAIRS
    }
    if tasks:  # A mistake that all share is an error, not a row for each.
        Problem(model, table, options_for(table))
    outcomes = (study or Study()).map(_analyse, tasks.values(), "double pass")
    found, results = dict(zip(tasks, outcomes, strict=True)), {}
    for name in subjects:
        outcome = found.get(name, Subject(pairs[name], "too few pairs to estimate"))
        results[name] = (
            Subject(pairs[name], f"failed: {outcome.message}")
            if isinstance(outcome, Failure)
            else outcome
        )
    return DoublePass(results, declared, model.set(**asked.fixed_values))


def _with_biases(model: Network) -> Network:
    """With a lean towards one response, in the drift and in the start. Both are 0 unless fitted."""
    s = Param("s")
    drift_bias = Param(_BIASES[0], 0, (-5 * s, 5 * s), free=False)
    start_bias = Param(_BIASES[1], 0, (-0.35, 0.35), free=False)
    shift = _SIDE * start_bias * (1 - Param("s_z") / Param("a"))  # Keeps starts inside the bounds.
    return with_added_drift(model, _SIDE * drift_bias, shift)


def _checked(model: ModelLike) -> Network:
    if not is_exact(model := checked_diffusion(model)):
        raise ModelError(
            f"{model.name} has no exact solution, which the likelihood of pairs needs. "
            "ns.agreement simulates what it predicts."
        )
    return model.set(eta=model.params.get("eta", 0), eta_shared=0)


def _with_sides(trials: pd.DataFrame) -> pd.DataFrame:
    """With 1 or -1 for which of two responses was right, if that varies within a condition.

    A subject who favours one response is right twice, or wrong twice, more often than chance.
    Unless the model has that bias, it passes for external variability.
    """
    if "response" not in trials:
        return trials
    codes, responses = pd.factorize(trials["response"].where(trials["rt"].notna()), sort=True)
    sides = np.where(codes < 0, 0, np.where((codes == 1) == trials["correct"], 1, -1))
    kinds = pd.Series(sides[codes >= 0]).groupby(trials["condition"].to_numpy()[codes >= 0])
    is_mixed = len(responses) == 2 and kinds.nunique().max() == 2
    return trials.assign(**{_SIDE.name: sides}) if is_mixed else trials


def _analyse(model: Network, trials: pd.DataFrame, options: Options, pairs: Pairs) -> Subject:
    sources = estimate(model, trials, options)
    # The curves are those of a constant drift, with the subject's bounds and range of starts.
    estimates, fitted, shape = sources.estimates, sources.model.params, {}
    if fitted.keys() >= {"a", "s", "s_z"}:
        shape = {name: round(fitted[name], 4) for name in ("a", "s", "s_z")}
        estimates["eta_from_curves"] = AgreementCurves(diffusion(0).set(**shape)).reading(
            pairs.by_condition
        )
    remarks = {
        "too few pairs to tell": pairs.counts["pairs"] < _ENOUGH_PAIRS,
        "did not converge": not sources.converged,
    }
    note = "; ".join(remark for remark, applies in remarks.items() if applies)
    return Subject(pairs, note, estimates, shape | sources.params, shape, sources.procedure)
