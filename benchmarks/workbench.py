"""What the tables of netsim's own timings share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import netsim as ns

from .processes import run
from .tables import duration, failure
from .timing import best_of

NOTE = "All cores. A call that takes under a second is repeated, and the best time is shown."

Call = Callable[[], object]


class Workbench:
    """A temporary folder to work in, and how much work to do."""

    def __init__(self, folder: Path, quick: bool) -> None:
        self.folder, self.quick = folder, quick

    def some(self, items: list[Any]) -> list[Any]:
        return items[:1] if self.quick else items

    def time(self, call: Call | None) -> str:
        """A table's cell: the time, or why there is none."""
        try:
            return duration(best_of(1 if self.quick else 3, call, patience=1)[0]) if call else ""
        except Exception as error:
            return failure(error)

    def command(self, line: str, **variables: Any) -> Call:
        words = sys.executable, "-m", "netsim", *line.split()
        return lambda: run(*words, folder=self.folder, **variables)

    def file(self, name: str, model: ns.Network, trials: int, **options: Any) -> Path:
        path = self.folder / name
        ns.simulate(model, trials, seed=1, **options).to_csv(path, index=False, float_format="%.4f")
        return path
