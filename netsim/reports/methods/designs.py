"""The methods of studies of a design: recovery, power and the double pass."""

from ...analyses.doublepass.result import DoublePass
from ...analyses.power.resampling import STUDIES
from ...analyses.power.result import Power
from ...analyses.recovery import Recovery
from . import fits, models
from . import references as refs
from .draft import Draft, counted, in_conditions, listing
from .likelihood import likelihood
from .paragraph import Methods


def of_recovery(result: Recovery) -> Methods:
    draft, plan = Draft(), result.plan
    several = len(plan.models) > 1
    draft.add(
        f"We simulated {counted(plan.subjects, 'participant')} from {'each of ' * several}"
        f"{models.introduced(draft, plan.models)}, with {plan.trials:,} trials each "
        f"{'evenly split ' * (len(plan.conditions) > 1)}{in_conditions(plan.conditions)}."
    )
    models.add_notes(draft, plan.models)
    draft.add_for_each({label: [_true_values(own)] for label, own in plan.ranges.items()})
    draft.add(
        f"{'Every' if several else 'The'} model was fitted to each participant by maximum "
        "likelihood."
    )
    draft.add_for_each(
        {
            label: [*fits.fitting(draft, own), *fits.intervals(draft, own)]
            for label, own in plan.fits.items()
            if own
        }
    )
    draft.add(
        "Parameter recovery was scored by bias, root mean square error, the correlation of "
        "estimates with true values, and the share of intervals that held the true value."
    )
    if several:
        bic = draft.cite(refs.BIC, short="BIC")
        draft.add(f"A model was selected if it had the best Bayesian information criterion{bic}.")
    if failed := int(result.criteria["bic"].isna().sum()):
        draft.add(f"Of {len(result.criteria):,} fits, {failed:,} failed and were left out.")
    return draft.finished()


def _true_values(ranges: dict[str, tuple[float, float]]) -> str:
    each = [f"{name} from {low:.3g} to {high:.3g}" for name, (low, high) in ranges.items()]
    return f"True values were drawn uniformly: {listing(each)}." if each else ""


def of_power(result: Power) -> Methods:
    draft, plan, table = Draft(), result.pool, result.table()
    several = len(plan.models) > 1
    draft.add(
        f"We estimated power by simulating a pool of {plan.size:,} participants from "
        f"{'each of ' * several}{models.introduced(draft, plan.models)}, "
        f"{in_conditions(plan.conditions)} (seed {plan.seed})."
    )
    models.add_notes(draft, plan.models)
    draft.add(
        "Parameters varied independently between participants, normally or, if they cannot be "
        "negative, log-normally, and were drawn by Latin hypercube"
        f"{draft.cite(refs.LATIN_HYPERCUBE)}."
    )
    draft.add_for_each({label: _population(result, label) for label in plan.models})
    trials = listing((f"{n:,}" for n in sorted(table["trials"].unique())), "or")
    sizes = listing((f"{n:,}" for n in sorted(table["subjects"].unique())), "or")
    draft.add(
        f"Each participant was fitted{' by every model' * several} by maximum likelihood, on "
        f"{trials} trials{' per session' * (result.design == 'within')}.",
        f"From the pool we drew {STUDIES:,} studies of {sizes} participants"
        f"{' per group' * (result.design == 'between')}.",
        _test(draft, result),
        "Monte Carlo errors came from a bootstrap of the pool.",
        f"The {counted(plan.failures, 'participant')} whose fits failed were left out."
        * bool(plan.failures),
    )
    return draft.finished()


def _population(result: Power, label: str) -> list[str]:
    table = result.population
    table = table[table["model"] == label] if "model" in table else table
    people = [f"{r.parameter} = {r.centre:.3g} ({r.spread:.3g})" for r in table.itertuples()]
    free = [name.partition("[")[0] for name in table["parameter"]]
    changes = [
        f"{row['change']:+.3g} in {row['parameter']}"
        + (f" (SD {row['change_spread']:.3g})" if row.get("change_spread") else "")
        for row in table.to_dict("records")
        if row.get("change")
    ]
    where = "the groups" if result.design == "between" else "two sessions"
    return [
        f"The typical values (and SDs) were {listing(people)}.",
        models.values(result.pool.models[label], free, "The fixed values were"),
        f"The true difference between {where} was {listing(changes)}." if changes else "",
    ]


def _test(draft: Draft, result: Power) -> str:
    if result.design == "models":
        return (
            "A study told the generating model from a rival if, in random-effects selection "
            f"between the two by BIC{draft.cite(refs.RANDOM_EFFECTS, refs.BIC)}, its protected "
            f"exceedance probability{draft.cite(refs.PROTECTED_EXCEEDANCE)} was over "
            f"{1 - result.alpha:g}."
        )
    level = f"two-sided, at α = {result.alpha:g}"
    if result.design == "between":
        return f"The groups' estimates were compared by Wilcoxon's rank-sum test, {level}."
    return (
        "Both sessions were fitted together, with only the changed parameters free to differ, and "
        f"the differences were tested by Wilcoxon's signed-rank test, {level}."
    )


def of_double_pass(result: DoublePass) -> Methods:
    draft, table, done = Draft(), result.table(), result.procedures
    draft.add(
        f"We analysed {counted(int(table['pairs'].sum()), 'pair')} of responses to repeated items "
        f"from {counted(len(table), 'participant')}, as a double pass"
        f"{draft.cite(refs.DOUBLE_PASS)}.",
        "Agreement is the share of pairs in which both responses were correct or both were wrong.",
    )
    if not done:
        draft.add("No participant's drift variability could be estimated.")
        return draft.finished()
    draft.add(
        f"To each participant we fitted {models.named(draft, result.model)}, by maximising the "
        "joint likelihood of all the responses to each item.",
        "The drift's variability across trials (eta) was split into a normal external part, which "
        "is the same whenever an item is shown, and a normal internal part, which is drawn afresh.",
        *likelihood(draft, result.fitted_model, done),
        f"Confidence intervals (95%) came from the profile likelihood{draft.cite(refs.PROFILE)}.",
        "External variability was tested against zero by a likelihood ratio, referred to an equal "
        f"mixture of 0 and χ² with one degree of freedom{draft.cite(refs.BOUNDARY_TEST)}.",
    )
    if missing := len(table) - len(done):
        draft.add(f"There are no estimates for {missing} of the {len(table)} participants.")
    return draft.finished(each.versions for each in done)
