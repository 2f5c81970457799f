"""Where a model comes from, as a paper would say it."""

from dataclasses import dataclass

from ...errors import ModelError
from .part import Part

_MOST_COMMAS = 2  # In one name, such as "Smith, A. B., Jr."


@dataclass(frozen=True)
class Reference(Part):
    """A publication. It prints as an entry of a reference list, in APA style.

    Args:
        authors: Each as surname and initials, with semicolons between: "Usher, M.; Cohen, J. D."
        year: None if it has no date.
        title: Without a closing full stop.
        journal: Or whatever else it appeared in.
        volume: The journal's volume.
        pages: Such as "550-592".
    """

    authors: str
    year: int | None
    title: str
    journal: str = ""
    volume: int | None = None
    pages: str = ""

    def __post_init__(self) -> None:
        for name in ("authors", "title", "journal", "pages"):
            if not isinstance(text := getattr(self, name), str):
                raise ModelError(f"A reference's {name} must be text, not {text!r}.")
        for name in ("year", "volume"):
            if type(number := getattr(self, name)) not in (int, type(None)):
                raise ModelError(f"A reference's {name} must be a whole number, not {number!r}.")
        if not self.title.strip():
            raise ModelError("A reference needs a title.")
        if not self.names or any(" & " in n or n.count(",") > _MOST_COMMAS for n in self.names):
            raise ModelError(
                "Write a reference's authors with semicolons between them, as in "
                f"'Usher, M.; Cohen, J. D.', not {self.authors!r}."
            )

    @property
    def names(self) -> list[str]:
        """Of the authors."""
        return [name.strip() for name in self.authors.split(";") if name.strip()]

    @property
    def in_text(self) -> str:
        """As it is cited between parentheses: "Usher & McClelland, 2001"."""
        surnames = [name.partition(",")[0] for name in self.names]
        who = " & ".join(surnames) if len(surnames) < 3 else f"{surnames[0]} et al."
        return f"{who}, {self.year or 'n.d.'}"

    def __str__(self) -> str:
        *others, last = self.names
        who = f"{', '.join(others)}, & {last}" if others else last
        title = self.title + "." * (self.title[-1] not in ".?!")
        place = self.journal, str(self.volume or ""), self.pages.replace("-", "–")
        where = ", ".join(filter(None, place))
        return f"{who} ({self.year or 'n.d.'}). {title}" + f" {where}." * bool(where)


@dataclass(frozen=True)
class Citation(Part):
    """What `Network.cite` was told.

    Attributes:
        is_adapted: Whether the model's structure has changed since.
    """

    called: str
    references: tuple[Reference, ...]
    note: str = ""
    is_adapted: bool = False


def checked_references(references: tuple[object, ...]) -> tuple[Reference, ...]:
    for each in references:
        if not isinstance(each, Reference):
            raise ModelError(f"Expected ns.Reference(authors, year, title, ...), not {each!r}.")
    return tuple(each for each in references if isinstance(each, Reference))
