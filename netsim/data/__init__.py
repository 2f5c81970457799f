"""Reading trial data as people save it."""

from .reading import read_trials
from .sources import Source
from .tidy import as_trials

__all__ = ["Source", "as_trials", "read_trials"]
