"""The report that every canned experiment and command builds."""

import itertools
import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..errors import ModelError, unknown
from ..notes import for_console
from .content import Block, Figure, Heading, Table, Text
from .figures import render
from .folder import FIGURE_FORMATS, METHODS, PAGE, file_stem, write_files
from .latex import as_latex
from .methods.paragraph import Methods, joined
from .page import as_html
from .tables import to_csv
from .terminal import as_text

if TYPE_CHECKING:
    import pandas as pd


class Report:
    """Headings, prose, tables and figures, in order.

    Print it, show it in a notebook, or `write` it to a folder. All text is plain text, never
    markup. The methods that add content return the report, so calls can be chained.

    Args:
        title: What the report is about.

    Attributes:
        methods: An `ns.Methods` or None. It ends the page, but is not printed in a terminal.
    """

    def __init__(self, title: str) -> None:
        self.title = str(title)
        self.methods: Methods | None = None
        self._blocks: list[Block] = []
        self._attachments: dict[str, Callable[[], str]] = {}

    @property
    def tables(self) -> dict[str, "pd.DataFrame"]:
        """The tables by name. A name that repeats gets a number: `fits`, `fits-2`."""
        named = self._named(lambda name: name)
        return {name: block.frame for block, name in named.items() if isinstance(block, Table)}

    def latex(self, name: str) -> str:
        """The table of that name as LaTeX, with its caption. `write` saves the same as a file."""
        tables = {n: b for b, n in self._named(lambda name: name).items() if isinstance(b, Table)}
        if name not in tables:
            raise unknown("table", name, tables)
        return as_latex(tables[name], file_stem(name))

    def heading(self, text: str) -> Self:
        """Start a section."""
        self._blocks.append(Heading(str(text)))
        return self

    def text(self, text: str) -> Self:
        """Add prose. A blank line starts a new paragraph."""
        self._blocks.extend(Text(part) for part in re.split(r"\n\s*\n", text) if part.strip())
        return self

    def table(self, name: str, frame: "pd.DataFrame", caption: str | None = None) -> Self:
        """Add a table, as it is now. `name` is its key in `tables`, and names its file."""
        if not hasattr(frame, "columns"):
            raise ModelError(f"The table {name!r} must be a DataFrame, not {type(frame).__name__}.")
        self._blocks.append(Table(str(name), frame.copy(), caption))
        return self

    def figure(
        self, name: str, draw: Callable[[], Any], caption: str | Callable[[], str] | None = None
    ) -> Self:
        """Add a figure.

        Args:
            name: Names its files.
            draw: Takes no arguments, and returns matplotlib axes, an array of axes or a
                figure. It is called only when the report is written or shown in a notebook.
            caption: Shown below the figure. It too may be a function, to be called then.
        """
        if not callable(draw):
            raise ModelError(f"The figure {name!r} needs a function, such as lambda: plot(data).")
        self._blocks.append(Figure(str(name), draw, caption))
        return self

    def attach(self, name: str, content: Callable[[], str]) -> Self:
        """Add a text file, such as "fits.json", that is written beside the page but not shown."""
        stem, dot, suffix = name.rpartition(".")
        self._attachments[file_stem(stem) + dot + file_stem(suffix)] = content
        return self

    def extend(self, other: "Report") -> Self:
        """Add all of another report, as a section under its title."""
        self._attachments |= other._attachments
        if other.methods:
            self.methods = joined(filter(None, [self.methods, other.methods]))
        self._blocks += [Heading(other.title)] + [
            replace(block, level=block.level + 1) if isinstance(block, Heading) else replace(block)
            for block in other._blocks
        ]
        return self

    def write(
        self,
        folder: str | os.PathLike[str],
        overwrite: bool = False,
        *,
        keep: Iterable[str | os.PathLike[str]] = (),
    ) -> Path:
        """Write each table as CSV and LaTeX, each figure as PNG and PDF, and all as `index.html`.

        Any methods paragraph is also written as `methods.txt`, `methods.tex` and `methods.bib`.
        A folder holds one report. An earlier one is replaced, or moved to `.netsim/earlier` if it
        has files that this one lacks.

        Args:
            folder: Made if it does not exist.
            overwrite: Also replace files that netsim did not write, or that changed since.
            keep: Paths of an earlier report's files that must not move, such as its trials.

        Returns:
            The path of `index.html`.

        Raises:
            DataError: A file of the user's is in the way. Nothing has been written.
        """
        files, pngs = {name: text().encode() for name, text in self._attachments.items()}, {}
        reserved = ["methods"] if self.methods else []
        for block, stem in self._named(file_stem, str.casefold, reserved).items():
            if isinstance(block, Table):
                files[f"{stem}.csv"] = to_csv(block.frame).encode()
                files[f"{stem}.tex"] = as_latex(block, stem).encode()
            else:
                images = render(block, FIGURE_FORMATS)
                files |= {f"{stem}.{kind}": image for kind, image in images.items()}
                pngs[block] = images["png"]
        if self.methods:
            texts = self.methods.plain(), self.methods.latex(), self.methods.bibtex()
            files |= {name: text.encode() for name, text in zip(METHODS, texts, strict=True)}
        files[PAGE] = as_html(self.title, self._with_methods(), pngs, whole_page=True).encode()
        folder = Path(folder).expanduser()
        write_files(folder, files, overwrite, map(Path, keep))
        return folder / PAGE

    def __str__(self) -> str:
        return for_console(repr(self))

    def __repr__(self) -> str:
        return as_text(self.title, self._blocks)

    def _repr_html_(self) -> str:
        figures = [block for block in self._blocks if isinstance(block, Figure)]
        pngs = {figure: render(figure, ("png",))["png"] for figure in figures}
        return as_html(self.title, self._with_methods(), pngs, whole_page=False)

    def _with_methods(self) -> list[Block]:
        if self.methods is None:
            return self._blocks
        cited = [Text(str(reference)) for reference in self.methods.references]
        references: list[Block] = [Heading("References", 2), *cited] if cited else []
        return [*self._blocks, Heading("Methods"), Text(self.methods.text), *references]

    def _named(
        self,
        spell: Callable[[str], str],
        fold: Callable[[str], str] = str,
        reserved: Iterable[str] = (),
    ) -> dict[Table | Figure, str]:
        """Each table and figure with a name that, once folded, no other of its kind has."""
        names = {}
        taken: set[tuple[type, str]] = {(Table, name) for name in reserved}
        for block in self._blocks:
            if isinstance(block, Table | Figure):
                base = spell(block.name)
                choices = itertools.chain([base], (f"{base}-{n}" for n in itertools.count(2)))
                name = next(each for each in choices if (type(block), fold(each)) not in taken)
                taken.add((type(block), fold(name)))
                names[block] = name
        return names
