"""The errors that netsim raises on purpose."""

import difflib
from collections.abc import Iterable

_MOST_NAMES_LISTED = 30


class NetsimError(Exception):
    """The root of every netsim error."""


class ModelError(NetsimError, ValueError):
    """A model, a parameter or an option is impossible."""


class DataError(NetsimError, ValueError):
    """Trial data or a saved file cannot be used as it is."""


class LimitError(NetsimError, ValueError):
    """The input is past one of the stated limits."""


class UnknownNameError(NetsimError, LookupError, ValueError):
    """A name matches nothing."""


def unknown(kind: str, name: object, known: Iterable[object]) -> UnknownNameError:
    """An error for a name that is not among `known`, with the likeliest spelling."""
    names = [str(each) for each in known]
    by_folded = {each.casefold(): each for each in names}
    close = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[close[0]]!r}?" if close else ""
    listed = ", ".join(names[:_MOST_NAMES_LISTED]) or "none"
    more = ", ..." if len(names) > _MOST_NAMES_LISTED else ""
    return UnknownNameError(f"There is no {kind} {name!r}.{hint} Known: {listed}{more}.")
