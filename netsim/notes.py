"""Messages about the work, kept apart from its results."""

import sys


def note(message: str) -> None:
    """Tell the user something on standard error."""
    print(message, file=sys.stderr)
