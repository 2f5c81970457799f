"""Text for the console: messages about the work, kept apart from its results."""

import contextlib
import sys


def note(message: str) -> None:
    """Tell the user something on standard error. If nobody is listening, the work goes on."""
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr)


def for_console(text: str) -> str:
    """`text` with escapes for the characters that standard output cannot encode.

    On Windows, redirected output has a code page with no Greek letters, and printing one crashes.
    """
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)
