"""Two cores against one, and the memory that a large simulation takes."""

import functools
from collections.abc import Iterator

from .peers import spotlight_job
from .processes import ask
from .sides import Answer
from .tables import Row, attempt, duration, figures, heading, verdict

SPEED_UP, OVERHEAD = 1.8, 2


def main(quick: bool) -> None:
    columns = "Work", "One core", "Two cores", "Same result", "Ratio", "Target", "Holds"
    heading("Two cores against one", "Warm, best of several runs.", *columns)
    for rows in (stepping, study):
        attempt(rows.__name__, functools.partial(rows, quick))

    note = "The ratio is the peak's rise over the loaded library, against the size of the result."
    heading("Memory", note, "Work", "Before", "Peak", "Result", "Ratio", "Target", "Holds")
    for method in ("auto", "steps"):
        attempt(method, functools.partial(memory, 200_000 if quick else 10_000_000, method))


def stepping(quick: bool) -> Iterator[Row]:
    trials = 50_000 if quick else 2_000_000
    one, two = (
        ask("netsim", "step", n, trials=trials, repeats=6, **spotlight_job()) for n in (1, 2)
    )
    yield _speed_up(f"Step {trials:,} spotlight paths", one, two, "mean_rt")


def study(quick: bool) -> Iterator[Row]:
    subjects, repeats = (2, 1) if quick else (60, 3)
    one, two = (ask("netsim", "study", subjects=subjects, jobs=n, repeats=repeats) for n in (1, 2))
    yield _speed_up(f"Fit the spotlight to {subjects} subjects", one, two, "loglik")


def _speed_up(work: str, one: Answer, two: Answer, result: str) -> Row:
    ratio, is_same = one["seconds"] / two["seconds"], one[result] == two[result]
    times = duration(one["seconds"]), duration(two["seconds"])
    holds = verdict(ratio >= SPEED_UP and is_same)
    return work, *times, verdict(is_same), f"{figures(ratio)}×", f"{SPEED_UP}×", holds


def memory(trials: int, method: str) -> Iterator[Row]:
    used = ask("netsim", "memory", 2, trials=trials, method=method)
    ratio = (used["peak"] - used["before"]) / used["result"]
    sizes = [f"{figures(used[name] / 1e6)} MB" for name in ("before", "peak", "result")]
    work = f"{trials:,} trials, `method={method!r}`"
    yield work, *sizes, f"{figures(ratio)}×", f"under {OVERHEAD}×", verdict(ratio < OVERHEAD)
