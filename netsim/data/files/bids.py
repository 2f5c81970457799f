"""The folders of a BIDS data set: where its trials are, and what other files say about them.

See the BIDS specification: "Events", "Participants file" and "The Inheritance Principle".
"""

import json
import re
from pathlib import Path
from typing import Any

from ...errors import DataError
from ..account import Account
from ..options import Options
from ..spelling import text
from .formats import read_file
from .loaded import Loaded

_EVENTS = re.compile(r"(sub-[^_]+)(_[^_]+-[^_]+)*_(events|beh)\.tsv(\.gz)?")
_ENTITY_COLUMNS = {"task": "task", "ses": "session", "run": "run"}


def event_files(root: Path) -> list[Path]:
    """The tables of trials, if `root` has a folder for each subject. Derivatives are not read."""
    found = sorted(each for each in root.glob("sub-*/**/*") if _EVENTS.fullmatch(each.name))
    # A run that is saved as both behaviour and events counts once.
    return sorted({str(each).rpartition("_")[0]: each for each in reversed(found)}.values())


class Datasets:
    """Reads what a data set says about its files, with each list of participants read once."""

    def __init__(self) -> None:
        self._participants: dict[Path, dict[str, dict[str, Any]]] = {}

    def complete(self, file: Loaded, path: Path, collection: bool) -> Loaded:
        """The file with its sidecar, its participant's details and, among others, its task."""
        match = _EVENTS.fullmatch(path.name)
        if not match or file.frame.empty:
            return file
        entities = _entities(path.name)
        # The root is the folder above the subject's.
        own = [folder.name for folder in path.parents]
        folders = list(path.parents)[: own.index(match[1]) + 2 if match[1] in own else 1]
        details = dict(self._participants_in(folders[-1]).get(match[1], {}))
        if collection:
            details |= {
                new: entities[old] for old, new in _ENTITY_COLUMNS.items() if old in entities
            }
        added = {name: value for name, value in details.items() if name not in file.frame}
        sidecar = _sidecar(folders, entities, match[3])
        return Loaded(file.name, file.frame.assign(**added), sidecar, tuple(added))

    def _participants_in(self, root: Path) -> dict[str, dict[str, Any]]:
        if root not in self._participants:
            path, self._participants[root] = root / "participants.tsv", {}
            if path.is_file():
                table = read_file(path, path.name, Options(separator="\t"), Account())
                for row in table.to_dict("records"):
                    label = text(row.pop("participant_id", "")).removeprefix("sub-")
                    self._participants[root][f"sub-{label}"] = row
        return self._participants[root]


def _entities(name: str) -> dict[str, str]:
    """`{"sub": "01", "task": "flanker"}` from `sub-01_task-flanker_events.tsv`."""
    return dict(re.findall(r"([^_-]+)-([^_]+)_", name))


def _sidecar(folders: list[Path], entities: dict[str, str], kind: str) -> dict[str, Any]:
    """The JSON files that apply to a table, merged so that the nearest wins."""
    merged: dict[str, Any] = {}
    for folder in reversed(folders):
        for path in sorted(folder.glob(f"*{kind}.json"), key=lambda each: len(each.name)):
            if _entities(path.name).items() <= entities.items():
                try:
                    merged |= json.loads(path.read_bytes())
                except (ValueError, TypeError) as error:
                    raise DataError(f"Cannot read the sidecar {path.name}: {error}.") from None
    return {name: each for name, each in merged.items() if isinstance(each, dict)}
