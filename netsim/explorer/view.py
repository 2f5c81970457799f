"""An exploration: it takes the page's actions, and answers with all that the page shows."""

import math
import threading
from typing import Any

import msgspec

from ..inference.spread import UNIFORM
from ..model import Network
from ..model.printing import condition_in_words
from .actions import Action
from .behaviour import behaviour_view
from .charts import Scales
from .memory import experiment
from .mimics import mimics_for
from .sliders import sliders
from .state import Mimicked, State
from .trial import trial_view


class Exploration:
    """The present state. An action whose result cannot be shown raises, and changes nothing."""

    def __init__(self, state: State) -> None:
        self.state, self._scales, self._lock = state, Scales(), threading.Lock()

    def act(self, action: Action) -> bytes:
        """The view after an action, as JSON."""
        with self._lock:
            state = action.after(self.state)
            view = msgspec.json.encode(view_of(state, self._scales), enc_hook=float)
            self.state = state
            return view


def view_of(state: State, scales: Scales) -> dict[str, Any]:
    model = state.runnable
    run = experiment(state) if model.has_memory else None
    return {
        "name": model.name,
        "is_changed": bool(state.changes or state.fitted or state.mimicked),
        "sliders": sliders(state),
        "conditions": {"names": state.conditions, "chosen": state.condition},
        "shown": condition_in_words(model.freeze(), model.select([state.condition])[0]),
        "before": {"chosen": state.before} if model.has_memory else None,
        "subjects": {"names": list(state.subjects), "chosen": state.subject},
        "fit": _fit(state),
        "mimics": list(mimics_for(state)),
        "mimic": state.mimicked and _mimic(state.mimicked, model),
        "trial": trial_view(state, model if run is None else run.held, scales),
        "behaviour": model.response and behaviour_view(state, run, scales),
    }


def _fit(state: State) -> dict[str, list[str]] | None:
    if not (state.fitted and state.is_at_fit):
        return None
    return {"lines": state.fitted.fit.headline(), "notes": state.fitted.fit.notes}


def _mimic(mimicked: Mimicked, model: Network) -> dict[str, Any]:
    name, mimic, _, network = mimicked
    free = {k: v for k, v in mimic.params.items() if _is_free(mimic.model, k.partition("[")[0])}
    values = ", ".join(f"{key} = {value:.3g}" for key, value in free.items() if value)
    is_stale = (model.params, [*model.conditions]) != (network.params, [*network.conditions])
    if is_stale:
        verdict = f"{name} was fitted before your last change."
    elif math.isinf(mimic.trials_to_tell):
        verdict = f"No number of trials could tell {name} from this model."
    else:
        verdict = (
            f"It would take about {mimic.trials_to_tell:,.0f} trials to tell {name} from this "
            "model. The more it takes, the better the mimic."
        )
    return {"name": name, "is_stale": is_stale, "lines": [verdict, values], "notes": mimic.notes}


def _is_free(model: Network, name: str) -> bool:
    return name in model.declared and (model.declared[name].free or name == UNIFORM)
