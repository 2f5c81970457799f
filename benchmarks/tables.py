"""Markdown tables, printed a row at a time."""

from collections.abc import Callable, Iterable, Sequence

Row = Sequence[object]


def heading(title: str, note: str, *columns: str) -> None:
    print(f"\n### {title}\n\n{note}\n")
    show(columns)
    show(["---"] * len(columns))


def show(row: Row) -> None:
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in row), "|", flush=True)


def attempt(label: str, rows: Callable[[], Iterable[Row]]) -> None:
    """Print the rows, or why there are none, so that one failure does not stop the rest."""
    try:
        for row in rows():
            show(row)
    except Exception as error:
        show([label, failure(error)])


def failure(error: Exception) -> str:
    return "could not run: " + " ".join(f"{error}".split())[:200]


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{figures(seconds / size)} {unit}"
    return f"{figures(seconds * 1e6)} µs"


def figures(number: float) -> str:
    """Three significant figures, with no exponent for a large number."""
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def verdict(holds: bool) -> str:
    return "yes" if holds else "**no**"
