"""The order in which subjects are listed."""

import re


def natural_order(name: str) -> list[tuple[int, str]]:
    """A sort key that puts s2 before s10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if k % 2 else (0, p) for k, p in enumerate(parts)]
