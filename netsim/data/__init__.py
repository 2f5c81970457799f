"""Reading trial data as people save it.

`files` turns bytes into tables of raw cells, and `trials` turns those into trials.
"""

from .files import Source
from .lookup import column_named, with_conditions
from .order import by_person, changes, refuse_disorder, trial_column
from .previous import with_previous
from .reading import read_trials
from .stimuli import NONE, Stimuli, stimuli_of, stimulus_columns
from .tidy import as_trials

__all__ = [
    "NONE",
    "Source",
    "Stimuli",
    "as_trials",
    "by_person",
    "changes",
    "column_named",
    "read_trials",
    "refuse_disorder",
    "stimuli_of",
    "stimulus_columns",
    "trial_column",
    "with_conditions",
    "with_previous",
]
