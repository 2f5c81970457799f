"""Reading trial data as people save it.

`files` turns bytes into tables of raw cells, and `trials` turns those into trials.
"""

from .files import Source
from .lookup import column_named, with_conditions
from .reading import read_trials
from .tidy import as_trials

__all__ = ["Source", "as_trials", "column_named", "read_trials", "with_conditions"]
