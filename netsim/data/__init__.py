"""Reading trial data as people save it."""

from .reading import Source, read_trials
from .tidy import as_trials

__all__ = ["Source", "as_trials", "read_trials"]
