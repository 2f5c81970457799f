"""What `files` hands to `trials`."""

import dataclasses
from typing import Any

import pandas as pd


@dataclasses.dataclass(frozen=True)
class Loaded:
    """The table in one file.

    Attributes:
        name: The shortest path that tells the file from the others.
        frame: Its cells. The index numbers the rows as the file does.
        sidecar: What a BIDS sidecar says of each column, such as its `Units` and `Levels`.
        details: Columns that were joined in from elsewhere, such as the participant's age.
    """

    name: str
    frame: pd.DataFrame
    sidecar: dict[str, Any] = dataclasses.field(default_factory=dict)
    details: tuple[str, ...] = ()
