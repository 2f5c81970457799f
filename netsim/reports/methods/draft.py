"""A paragraph in the writing, and the small phrases that every one needs."""

from collections.abc import Iterable, Mapping

from ...model import DEFAULT, Reference
from ...versions import versions
from .paragraph import Methods


class Draft:
    """Collects sentences, and the references that they cite."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._references: list[Reference] = []

    def add(self, *sentences: str) -> None:
        """Empty ones are left out."""
        self._sentences += filter(None, sentences)

    def add_for_each(self, by_label: Mapping[str, Iterable[str]]) -> None:
        """Say once what holds for every model, and of the rest say for which models it holds."""
        owners: dict[str, list[str]] = {}
        for label, sentences in by_label.items():
            for sentence in dict.fromkeys(filter(None, sentences)):
                owners.setdefault(sentence, []).append(label)
        by_owners: dict[tuple[str, ...], list[str]] = {}
        for sentence, labels in owners.items():
            by_owners.setdefault(tuple(labels), []).append(sentence)
        self.add(*by_owners.pop(tuple(by_label), ()))
        for some, own in by_owners.items():
            # Every such sentence starts with a plain word, so its capital can go.
            clauses = "; ".join(each[0].lower() + each[1:].removesuffix(".") for each in own)
            self.add(f"For {listing(some)}, {clauses}.")

    def cite(self, *references: Reference, short: str = "") -> str:
        """Such as " (BIC; Schwarz, 1978)", with its leading space. Empty if there is nothing."""
        self._references += references
        inside = "; ".join(filter(None, [short, *sorted(each.in_text for each in references)]))
        return f" ({inside})" * bool(inside)

    def finished(self, ran_with: Iterable[Mapping[str, str]] | None = None) -> Methods:
        """With the versions of the software: those that a result recorded, or else today's."""
        phrases = []
        for each in [versions()] if ran_with is None else ran_with:
            own, *others = (f"{name} {version}" for name, version in each.items())
            phrases.append(own + f" ({', '.join(others)})" * bool(others))
        if phrases:
            self.add(f"The software was {listing(dict.fromkeys(phrases))}.")
        return Methods(" ".join(self._sentences), self._references)


def listing(items: Iterable[object], last: str = "and") -> str:
    """Such as "a, b and c"."""
    *others, final = map(str, items)
    return f"{', '.join(others)} {last} {final}" if others else final


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def span(values: Iterable[float], style: str = ".4g") -> str:
    """Such as "190 to 200", or one number if they all read alike."""
    values = list(values)
    return " to ".join(dict.fromkeys(format(end, style) for end in (min(values), max(values))))


def in_conditions(names: Iterable[str], most: int = 8) -> str:
    names = list(names)
    if names == [DEFAULT]:
        return "in one condition"
    if len(names) > most:
        return f"in {len(names):,} conditions"
    return f"in the condition{'s' * (len(names) > 1)} {listing(names)}"
