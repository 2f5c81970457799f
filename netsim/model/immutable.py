"""Containers that refuse changes. Copies of a model share their parts, which is safe only so."""

from typing import Any, NoReturn, TypeVar

import numpy as np

from ..errors import ModelError

K = TypeVar("K")
V = TypeVar("V")


def refuse_change(what: str) -> NoReturn:
    raise ModelError(
        f"{what} cannot be changed in place. Use model.set(...) for a copy with other values, "
        "or a method such as model.condition(...), model.respond(...) or model.lesion(...)."
    )


class FrozenDict(dict[K, V]):
    """A dict that cannot be changed. `|` and `copy` give a plain one."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        refuse_change("This part of a model")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


class Immutable:
    """An object whose attributes are set once, through `vars`, and whose arrays are read-only."""

    def __setattr__(self, name: str, value: object) -> None:
        refuse_change(f"The {name} of a {type(self).__name__}")

    def __delattr__(self, name: str) -> None:
        refuse_change(f"The {name} of a {type(self).__name__}")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._lock_arrays()  # Unpickled arrays are writable again.

    def _lock_arrays(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)
