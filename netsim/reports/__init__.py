"""Reports, canned experiments and the files that they write."""

from .folder import check_folder
from .report import Report
from .tables import to_csv

__all__ = ["Report", "check_folder", "to_csv"]
