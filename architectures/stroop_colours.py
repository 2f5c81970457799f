"""What the Stroop networks for any number of colours share."""

from collections.abc import Sequence

import netsim as ns


def checked_colours(colours: Sequence[str]) -> list[str]:
    is_list = isinstance(colours, list | tuple) and all(isinstance(c, str) for c in colours)
    if not is_list or len(colours) < 2 or len(set(colours)) < len(colours):
        raise ns.ModelError(f"colours must list two or more different names, not {colours!r}.")
    return list(colours)


def distractors(colours: Sequence[str]) -> dict[str, str | None]:
    """Each condition's distractor, if the target is the first colour. A fit finds the rest."""
    return {"congruent": colours[0], "incongruent": colours[1], "neutral": None}
