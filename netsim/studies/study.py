"""Where a study's tasks run, and where their results are kept."""

import numbers
import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from ..errors import ModelError
from ..notes import note
from .cluster import run_on_cluster
from .store import Store, task_keys
from .tasks import Arguments, Done, Failure, T, Tasks, attempt, inside_task

if TYPE_CHECKING:
    from distributed import Client

_BAR_DELAY_SECONDS = 0.5  # A bar for quicker work would only flicker.


@dataclass(frozen=True)
class Study:
    """How to run many independent tasks, such as one fit for each subject.

    Attributes:
        jobs: The number of processes. By default, work starts in this process and spreads
            to all cores once its pace shows that this pays.
        out: A folder in which each finished task is saved, so that the same call resumes.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, to run the
            tasks on in place of this machine.
        progress: Whether a long study shows a progress bar in a terminal or notebook.
    """

    jobs: int | None = None
    out: str | os.PathLike[str] | None = None
    scheduler: "str | Client | None" = None
    progress: bool = True

    def __post_init__(self) -> None:
        if not (self.jobs is None or (isinstance(self.jobs, numbers.Integral) and self.jobs > 0)):
            raise ModelError(
                f"jobs must be a whole number from 1 up, not {self.jobs!r}. "
                "Leave it out to use all cores."
            )
        if not (isinstance(self.scheduler, str | None) or hasattr(self.scheduler, "submit")):
            raise ModelError(
                f"scheduler must be an address or a distributed.Client, not {self.scheduler!r}."
            )
        if self.jobs is not None and self.scheduler is not None:
            raise ModelError(
                "Give jobs (--jobs) or scheduler (--scheduler), not both. A cluster uses all of "
                "its workers, so set their number where you start it."
            )

    def map(
        self, function: Callable[..., T], tasks: Iterable[Arguments], label: str = "fitting"
    ) -> list[T | Failure]:
        """Call `function(*task)` for each task.

        Args:
            function: Its value should depend on its arguments alone, so pass it any seed.
            tasks: A tuple of arguments for each call.
            label: What the progress bar calls the work.

        Returns:
            In the order of the tasks, each one's value, or a `Failure` if it raised an error
            or crashed its worker.
        """
        tasks = list(tasks)
        for task in tasks:
            if not isinstance(task, tuple):
                raise ModelError(
                    f"Each task must be a tuple of arguments, not a {type(task).__name__}. "
                    "Write a single argument as (value,)."
                )
        store = None if self.out is None else Store(Path(self.out), task_keys(function, tasks))
        results = store.load() if store else {}
        if results and self.progress and not inside_task.get():
            note(f"Resuming: {len(results):,} of {len(tasks):,} tasks were already done.")

        def done(index: int, outcome: Any) -> None:
            results[index] = outcome
            if store and not isinstance(outcome, Failure):
                store.save(index, outcome)
            bar.update()

        with self.bar(label, len(results), len(tasks)) as bar:
            self._run(function, {k: task for k, task in enumerate(tasks) if k not in results}, done)
        return [results[index] for index in range(len(tasks))]

    def bar(self, label: str, done: int = 0, total: int = 0, unit: str = "task") -> Any:
        """A tqdm progress bar for work that takes several calls of `map`."""
        is_watched = sys.stderr.isatty() or "ipykernel" in sys.modules
        is_shown = is_watched and self.progress and not inside_task.get()
        looks = {"unit": unit, "leave": False, "delay": _BAR_DELAY_SECONDS, "desc": label}
        return tqdm(initial=done, total=total, disable=not is_shown, **looks)

    def _run(self, function: Callable[..., Any], tasks: Tasks, done: Done) -> None:
        serial = self.jobs == 1 or (self.jobs is None and len(tasks) == 1)
        if not tasks or inside_task.get() or (serial and self.scheduler is None):
            for index, task in tasks.items():
                done(index, attempt(function, task))
        elif self.scheduler is not None:
            run_on_cluster(function, tasks, done, self.scheduler)
        else:
            from .local import run_locally  # joblib is slow to import.

            run_locally(function, tasks, done, self.jobs)
