"""A methods paragraph with its references, and the files that it goes out as."""

from __future__ import annotations

import html
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING

from ...errors import ModelError
from ...notes import for_console
from ..latex import escaped
from ..tables import printable

if TYPE_CHECKING:
    from ...model import Reference

_WIDTH = 88


class Methods:
    """A paragraph for a paper's methods section. It prints with its list of references.

    Args:
        text: The paragraph, as plain text.
        references: What it cites.
    """

    def __init__(self, text: str, references: Iterable[Reference] = ()) -> None:
        from ...model import checked_references  # Slow to import, and most commands cite nothing.

        if not isinstance(text, str):
            raise ModelError(f"A methods paragraph must be text, not {text!r}.")
        self.text = printable(" ".join(text.split()))
        cited = set(checked_references(tuple(references)))
        self.references = sorted(cited, key=lambda each: (_folded(str(each)), str(each)))

    def latex(self) -> str:
        """The paragraph and the list of references, to `\\input` or to paste."""
        entries = [f"\\noindent\\hangindent=2em {_in_latex(r)}" for r in self.references]
        heading = ["\\subsubsection*{References}"] * bool(entries)
        return "\n\n".join([escaped(self.text), *heading, *entries]) + "\n"

    def bibtex(self) -> str:
        """The references, which Zotero and other reference managers import too."""
        entries, seen = [], Counter[str]()
        for each in self.references:
            key = re.sub("[^a-z0-9]", "", _folded(each.names[0].split(",")[0]))
            key = f"{key or 'anonymous'}{each.year or ''}"
            seen[key] += 1
            entries.append(_bibtex_entry(each, key + f"-{seen[key]}" * (seen[key] > 1)))
        return "\n".join(entries)

    def plain(self) -> str:
        """With each paragraph on one line, to paste into a word processor."""
        return "\n\n".join(self._paragraphs()) + "\n"

    def _paragraphs(self) -> list[str]:
        entries = [printable(each) for each in self.references]
        return [self.text, *["References"] * bool(entries), *entries]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Methods) and vars(self) == vars(other)

    def __repr__(self) -> str:
        wrapper = textwrap.TextWrapper(_WIDTH, break_long_words=False, break_on_hyphens=False)
        return "\n\n".join(map(wrapper.fill, self._paragraphs()))

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        return "".join(f"<p>{html.escape(each)}</p>" for each in self._paragraphs())


def joined(parts: Iterable[Methods]) -> Methods:
    """One paragraph that says all that these do."""
    parts = list(parts)
    text = " ".join(dict.fromkeys(part.text for part in parts))
    return Methods(text, (each for part in parts for each in part.references))


def _folded(text: str) -> str:
    """Without case or accents, as a reference list is ordered."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _in_latex(reference: Reference) -> str:
    """APA style sets the journal and its volume in italics, or the title if there is no journal."""
    source = ", ".join(filter(None, [reference.journal, str(reference.volume or "")]))
    before, italic, after = str(reference).rpartition(source or reference.title)
    return f"{escaped(before)}\\emph{{{escaped(italic)}}}{escaped(after)}"


def _bibtex_entry(reference: Reference, key: str) -> str:
    # Braces keep a title's capitals, and keep a name with no comma, such as a team's, in one piece.
    names = [escaped(n) if "," in n else f"{{{escaped(n)}}}" for n in reference.names]
    fields = {
        "author": " and ".join(names),
        "title": f"{{{escaped(reference.title)}}}",
        "journal": escaped(reference.journal),
        "year": reference.year,
        "volume": reference.volume,
        "pages": escaped(reference.pages.replace("-", "–")),
    }
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
    return f"@{'article' if reference.journal else 'misc'}{{{key},\n{lines}}}\n"
