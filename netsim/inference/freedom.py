"""Which parameters a fit estimates, and which it holds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..errors import ModelError, unknown
from ..likelihood.slots import Range, with_own_values
from ..model import Expr, Network, Value, declared_in


def several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@dataclass(frozen=True)
class Freedom:
    """What the user said to estimate. See `ns.fit`."""

    free: str | Iterable[str] = ()
    fix: str | Iterable[str] | Mapping[str, Value | None] = ()
    bounds: Mapping[str, Range] = field(default_factory=dict)
    vary: Mapping[str, str | Sequence[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.free, Mapping):
            raise ModelError("free takes names. Give ranges as bounds, and starts by model.set.")
        if not (isinstance(self.bounds, Mapping) and isinstance(self.vary, Mapping)):
            raise ModelError("Write bounds={'a': (low, high)} and vary={'a': 'column'}.")
        fix = self.fix if isinstance(self.fix, Mapping) else dict.fromkeys(several(self.fix))
        vars(self).update(free=several(self.free), fix=dict(fix))

    @property
    def freed(self) -> list[str]:
        return [*self.free, *self.bounds, *self.vary]

    @property
    def names(self) -> list[str]:
        return [*self.freed, *self.fix]

    def apply(self, model: Network) -> tuple[Network, dict[str, list[str]]]:
        """The model to fit, and each free parameter with the columns that it varies by."""
        model, asked = model.set(**self._values()), self.freed
        for name in self.fix:
            if name not in model.declared:
                raise unknown("parameter", name, model.params)
            if name in asked:
                raise ModelError(f"{name} cannot be both fixed and free.")
        model = with_own_values(model, asked)
        for name in set(asked) - set(model.structure.inputs):
            raise ModelError(f"{name} cannot be fitted: nothing in {model.name} uses it.")
        free = {
            name: several(self.vary.get(name, param.by or ()))
            for name, param in model.declared.items()
            if name in model.structure.inputs and name in model.values and name not in self.fix
            if name in asked or param.free
        }
        return model, free

    def known_to(self, model: Network) -> list[str]:
        """The model's parameters, and those that formulas in `fix` would give it."""
        values = [value for name, value in self._values().items() if name in model.declared]
        added = declared_in(tuple(value for value in values if isinstance(value, Expr)))
        return [*model.declared, *(param.name for param in added)]

    def for_model(self, model: Network) -> Freedom:
        """Without the parameters that this model lacks, for use on several models at once."""
        known = self.known_to(model)

        def kept(part: Any) -> dict[str, Any]:
            return {name: value for name, value in part.items() if name in known}

        free = [name for name in self.free if name in known]
        return Freedom(free, kept(self.fix), kept(self.bounds), kept(self.vary))

    def _values(self) -> dict[str, Value]:
        given = self.fix.items() if isinstance(self.fix, Mapping) else ()
        return {name: value for name, value in given if value is not None}
