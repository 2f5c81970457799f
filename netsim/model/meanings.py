"""What a model's parameters mean, in the words of a paper."""

from collections.abc import Mapping

from ..errors import ModelError, unknown
from .expressions.definitions import names_read
from .frozen import FrozenModel

# By the field of the model that reads them. A fit adds some of these to any model.
_CUSTOMARY = {
    "step": {"step": "duration of a step"},
    "time_scale": {"time_scale": "factor on decision times"},
    "nondecision": {
        "ter": "non-decision time",
        "s_t": "range of non-decision time",
        "sd_t": "SD of non-decision time",
        "gamma_t": "SD of a skewed non-decision time",
    },
}


def meanings_of(model: FrozenModel) -> dict[str, str]:
    """Those that were given, and those of netsim's own names where they play their usual part."""
    meanings: dict[str, str] = {}
    for field, customary in _CUSTOMARY.items():
        read = names_read([getattr(model, field)], model.definitions)
        meanings |= {name: words for name, words in customary.items() if name in read}
    meanings |= model.meanings
    return {name: meanings[name] for name in model.declared if name in meanings}


def with_meanings(model: FrozenModel, meanings: Mapping[str, str]) -> FrozenModel:
    for name, words in meanings.items():
        if name not in model.declared:
            raise unknown("parameter", name, model.declared)
        if not (isinstance(words, str) and words.strip()):
            raise ModelError(f"Describe {name} in a few words, not as {words!r}.")
    merged = {**model.meanings, **{name: " ".join(text.split()) for name, text in meanings.items()}}
    return model.replace(meanings=dict(sorted(merged.items())))
