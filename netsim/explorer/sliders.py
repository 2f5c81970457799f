"""A slider for each parameter, over the range in which a fit would look for it."""

import math
from typing import Any, NamedTuple

from ..model import Network, Param
from ..model.setting import parameter_in
from ..results.playback import number_of
from .state import State

_FEWEST_STOPS = 150
_REACH = 3  # With no range to search, a slider runs to this many times its value.
_LONGEST_SECONDS = 9.9  # A time of 10 or more is refused, as it looks like milliseconds.


class Span(NamedTuple):
    low: float
    high: float
    step: float


def sliders(state: State) -> list[dict[str, Any]]:
    """Those that a fit frees come first."""
    base = state.base
    resting = base.params | dict(state.factors)
    values = resting | state.model.params | dict(state.changes)
    estimates = state.fitted.fit.estimates if state.fitted and state.is_at_fit else {}
    freed = state.fitted.fit.estimates if state.fitted else {}
    rows, meanings = [], base.meanings
    for key, at_rest in resting.items():
        name = parameter_in(key, base.declared)[0]
        param, tie = base.declared[name], state.model.definitions.get(name)
        estimate = estimates.get(key)
        rows.append(
            span_of(base, param, at_rest, values[key])._asdict()
            | {"name": key, "value": values[key], "changed": key in state.changes}
            | {"meaning": meanings.get(name, "")}
            | {"free": key in freed if state.fitted else param.free}
            | {"note": f"= {tie}" if tie is not None else "factor" * (key in state.factors)}
            | {"interval": estimate and (estimate.low, estimate.high)}
        )
    return sorted(rows, key=lambda row: not row["free"])


def span_of(model: Network, param: Param, at_rest: float, value: float) -> Span:
    """It always holds both values, and has round stops."""
    ends = [number_of(model, end) for end in param.search or ()]
    if not ends or not all(map(math.isfinite, ends)):
        ends = [0, _REACH * at_rest or 1]
    elif at_rest >= max(ends) > 0:  # A fit has pressed on its range, or widened it.
        ends.append(_REACH * at_rest)
    least, most = param.valid
    most = min(most, _LONGEST_SECONDS) if param.seconds else most
    held = max(min(ends), least), min(max(ends), most), at_rest, value
    low, high = min(held), max(held)
    digits = -math.floor(math.log10((high - low or 1) / _FEWEST_STOPS))
    # Rounding inwards keeps every stop valid. The value itself need not lie on one.
    first, last = math.ceil(round(low * 10**digits, 6)), math.floor(round(high * 10**digits, 6))
    return Span(first / 10**digits, last / 10**digits, 1 / 10**digits)
