"""From paths and bytes to tables of raw cells. Nothing here decides what a trial is."""

from .loaded import Loaded
from .loading import Source, load

__all__ = ["Loaded", "Source", "load"]
