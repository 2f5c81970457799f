"""The account of what the reader assumed and left out, and the wording of its messages."""

import dataclasses
from collections import Counter
from collections.abc import Iterable

_LONGEST_QUOTE = 60  # characters; a cell can hold a whole page of HTML


@dataclasses.dataclass
class Account:
    """Remarks, each made once, and the number of rows left out for each reason."""

    remarks: list[str] = dataclasses.field(default_factory=list)
    left_out: Counter[str] = dataclasses.field(default_factory=Counter)

    def say(self, remark: str) -> None:
        if remark not in self.remarks:
            self.remarks.append(remark)

    def losses(self) -> list[str]:
        return [f"Left out {count(n, 'row')} {why}." for why, n in self.left_out.items() if n]


def count(amount: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def listing(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    quoted = [repr(str(value)[:_LONGEST_QUOTE]) for value in values]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
