"""From tables of raw cells to trials. `pipeline` gives the steps in order."""

from .pipeline import to_trials

__all__ = ["to_trials"]
