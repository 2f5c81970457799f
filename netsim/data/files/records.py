"""JSON: a list of trials, a trial to a line, or a person to a line, as JATOS exports results."""

import json
import re
from typing import Any

import pandas as pd

from ...errors import DataError
from ..column_names import RESULT, roles_among

Record = dict[str, Any]

_CONTAINERS = frozenset({list, dict})


def is_json(content: str) -> bool:
    """Whether the text opens as an object or a list of them does."""
    return bool(re.match(r'\s*(\{\s*"|\[\s*[\[{\]])', content))


def read_json(content: str) -> pd.DataFrame:
    """A row for each record. Where there are several lists of them, a column numbers these."""
    documents = []
    decoder, visible, end = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := visible.search(content, end):
        try:
            document, end = decoder.raw_decode(content, start.start())
        except (json.JSONDecodeError, RecursionError) as error:
            raise DataError(f"Its JSON is broken: {error}.") from None
        documents.append(document)
    if len(documents) == 1 and isinstance(documents[0], list):
        documents = documents[0]
    lists = [_records(document) for document in documents]
    rows = [record for records in lists for record in records]
    is_flat = not any(dict in map(type, row.values()) for row in rows)  # Then it is twice as quick.
    frame = pd.DataFrame(rows) if is_flat else pd.json_normalize(rows, max_level=1)
    if sum(len(records) > 1 for records in lists) > 1:
        numbers = [number for number, records in enumerate(lists, 1) for _ in records]
        frame[RESULT] = numbers
    return frame.set_axis(range(1, len(frame) + 1))


def _records(document: Any) -> list[Record]:
    if isinstance(document, list):
        return [record for each in document for record in _records(each)]
    if not isinstance(document, dict):
        raise DataError("Its JSON is not a list of trials, each with named values.")
    if _CONTAINERS.isdisjoint(map(type, document.values())):
        return [document]
    lists = [each for each in document.values() if isinstance(each, list) and each]
    nested = [each for each in lists if isinstance(each[0], dict)]
    shared = {name: each for name, each in document.items() if not isinstance(each, list | dict)}
    if not shared and _names_rts(document):  # a list of values for each column
        return list(pd.DataFrame(document).to_dict("records"))
    if len(nested) != 1 or _names_rts(document):
        return [document]
    return [shared | record for record in _records(nested[0])]


def _names_rts(document: Record) -> bool:
    return "rt" in roles_among(list(document))
