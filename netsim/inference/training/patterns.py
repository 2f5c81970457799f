"""What a network is trained on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...arrays import Floats
from ...errors import ModelError
from ...model import Elements, Network, finite_array
from ...results.checks import checked_count, checked_group


@dataclass(frozen=True, eq=False)
class Pattern:
    """Some inputs, and the activations that they should lead to.

    Args:
        inputs: The stimulus to each module, group or element, as an object or by name ("ink",
            "ink:red"): one number for all its elements, or a number for each. Others get none.
        targets: Likewise the activations to reach. Other elements are free.
        frequency: How many times an epoch it is shown.
    """

    inputs: Mapping[str | Elements, ArrayLike]
    targets: Mapping[str | Elements, ArrayLike]
    frequency: int = 1

    def __post_init__(self) -> None:
        for name in ("inputs", "targets"):
            if not isinstance(given := getattr(self, name), Mapping):
                raise ModelError(
                    f"A pattern's {name} must be a dict such as {{'ink': [1, 0]}}, not {given!r}."
                )
            vars(self)[name] = dict(given)
        if not self.targets:
            raise ModelError("A pattern needs a target.")
        vars(self)["frequency"] = checked_count("frequency", self.frequency)


def checked_patterns(patterns: Iterable[Pattern]) -> list[Pattern]:
    listed = list(patterns) if isinstance(patterns, Iterable) else [patterns]
    if not listed:
        raise ModelError("There are no patterns to train on.")
    for each in listed:
        if not isinstance(each, Pattern):
            raise ModelError(f"Expected a list of ns.Pattern(inputs, targets), not {each!r}.")
    return listed


def tabulated(
    model: Network, rows: Sequence[Mapping[str | Elements, ArrayLike]], what: str
) -> dict[str, Floats]:
    """For each module that the rows name, their values as [row, element], or NaN for none."""
    tables: dict[str, Floats] = {}
    groups = {key: checked_group(model, key) for key in {key for row in rows for key in row}}
    for number, row in enumerate(rows):
        for key, values in row.items():
            module, indices = groups[key].module.name, groups[key].indices
            where = f"The {what} of pattern {number + 1} for {module}"
            if module not in tables:
                tables[module] = np.full((len(rows), len(model.modules[module])), np.nan)
            if not np.isnan(tables[module][number, indices]).all():
                raise ModelError(f"{where} gives one element two values.")
            try:
                numbers = np.asarray(values, float)
            except (TypeError, ValueError):
                raise ModelError(f"{where} must be numbers, not {values!r}.") from None
            tables[module][number, indices] = finite_array(numbers, indices.shape, where)
    return tables
