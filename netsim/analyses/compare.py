"""The front door to both kinds of comparison."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from ..data import Source
from ..errors import ModelError, unknown
from ..inference.fit import trials_in_seconds
from ..inference.freedom import Freedom, several
from ..inference.problem import Settings
from ..likelihood.continuous import continuous
from ..likelihood.slots import Range
from ..model import Network, Value
from ..results.checks import checked_count
from ..studies import Study
from .contenders import Models, check_names, labelled
from .contest import contest
from .mimicry import as_mimic, mimicry, timed


def compare(
    models: Models,
    target: Source | Network,
    *,
    conditions: Sequence[str] | None = None,
    folds: int | None = None,
    free: str | Iterable[str] = (),
    fix: str | Iterable[str] | Mapping[str, Value] = (),
    bounds: Mapping[str, Range] | None = None,
    vary: Mapping[str, str | Sequence[str]] | None = None,
    method: Literal["ml", "chi2", "g2"] = "ml",
    contaminants: float | None = None,
    contaminant_range: tuple[float, float] | None = None,
    deadline: float | None = None,
    by_response: bool | Mapping[str, str] = False,
    starts: int | None = None,
    simulations: int = 4000,
    seed: int = 0,
    study: Study | None = None,
) -> Any:
    """Fit several models to the same trials, or to a network's own response times.

    The other arguments are those of `ns.fit`. One that names a parameter applies to the models
    that have it.

    Args:
        models: Models or their names. A mapping gives each a label.
        target: Trials, or the network to imitate.
        conditions: The conditions to use. By default, all of the data's, or all that the network
            shares with every model.
        folds: For trials, the folds of the cross-validation, or 0 for none. By default 5, with
            maximum likelihood.

    Returns:
        A `Comparison` for trials, and a `Mimicry` for a network.
    """
    freedom = Freedom(free, fix, bounds or {}, vary or {})
    settings = Settings(
        freedom, method, contaminants, contaminant_range, by_response, starts, simulations, seed
    )
    conditions, study = None if conditions is None else several(conditions), study or Study()
    timing = {} if deadline is None else {"deadline": deadline}
    prepared = as_mimic if isinstance(target, Network) else continuous
    contenders = {label: prepared(model).set(**timing) for label, model in labelled(models).items()}
    check_names(freedom, contenders.values())
    if isinstance(target, Network):
        if method != "ml" or contaminants or contaminant_range or folds or by_response:
            raise ModelError(
                "method, contaminants, folds and by_response are for trials, not a network."
            )
        return mimicry(contenders, timed(target).set(**timing), conditions, settings, study)

    trials = trials_in_seconds(target)
    if conditions is not None:
        for name in set(conditions) - set(trials["condition"].unique()):
            raise unknown("condition in the data named", name, trials["condition"].unique())
        trials = trials[trials["condition"].isin(conditions)]
    folds = 5 * (method == "ml") if folds is None else checked_count("folds", folds, least=0)
    return contest(contenders, trials, settings, folds, study)
