"""The diffusion models that can be set beside a model."""

import contextlib
import functools

from ..catalogue import load, registered
from ..model import Bounds, Network
from .state import State


def mimics_for(state: State) -> dict[str, list[str]]:
    """Each one's name, with those of the conditions on show that it can be fitted to."""
    model = state.base
    if model.response is None or model.has_memory:
        return {}
    scored = [c.name for c in model.select(state.neighbours) if c.correct or c.starts]
    shared = {
        name: [each for each in scored if mimic.suits_any_condition or each in mimic.conditions]
        for name, mimic in _diffusion_models().items()
        if name != model.name
    }
    return {name: conditions for name, conditions in shared.items() if conditions}


@functools.cache
def _diffusion_models() -> dict[str, Network]:
    found = {}
    for name in sorted(registered("architectures")):
        with contextlib.suppress(Exception):  # Another package's model may need options, or fail.
            found[name] = load(name)
    return {k: m for k, m in found.items() if isinstance(m.response, Bounds) and not m.modules}
