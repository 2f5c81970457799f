"""One file as a frame of raw cells, indexed by row number."""

import csv
import json
import re
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import python_calamine

from .. import limits
from ..errors import DataError, unknown
from .cells import listing, text
from .delimited import read_delimited
from .files import WORKBOOKS
from .header import below_header, find_header
from .names import roles_among
from .options import Options, option
from .table import Account

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]


class NoTableError(DataError):
    """The file is sound but holds no table, so among other files it can be skipped."""


def read_file(path: Path, options: Options, account: Account) -> pd.DataFrame:
    """The cells of a workbook, a JSON file or a text table."""
    size = path.stat().st_size
    limits.check_limit(f"bytes in {path.name}", size, limits.FILE_BYTES)
    try:
        if path.suffix.lower() in WORKBOOKS and size:
            return _read_workbook(path, options, account)
        # A crash can leave a file padded with NULs.
        content = _decode(path.read_bytes(), options.encoding).replace("\0", "")
        if not content or content.isspace():
            raise NoTableError("The file is empty.")
        if content.startswith("*** Header Start ***"):
            raise NoTableError(
                "This is an E-Prime log, not a table"
                + ("" if re.search(r"\bRT: ", content) else ", and it holds no RTs")
                + ". Export a table with RTs from E-DataAid as tab-delimited text."
            )
        if path.suffix.lower() == ".json" or re.match(r'\s*(\{\s*"|\[\s*[\[{\]])', content):
            return _read_json(content)
        return read_delimited(content, options, account)
    except NoTableError as error:
        raise NoTableError(f"Cannot read {path}. {error}") from None
    except (OSError, ValueError, LookupError, csv.Error, python_calamine.CalamineError) as error:
        raise DataError(f"Cannot read {path}. {str(error).strip()}") from None


def _decode(data: bytes, encoding: str | None) -> str:
    if encoding:
        return data.decode(encoding)
    match = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if match is None:
        raise DataError(f"If it is text, name its encoding with {option('encoding')}.")
    return str(match)


def _read_workbook(path: Path, options: Options, account: Account) -> pd.DataFrame:
    with python_calamine.load_workbook(path) as book:
        grids = {name: _grid(book, name) for name in book.sheet_names}
    if options.sheet is not None and options.sheet not in grids:
        raise unknown("sheet", options.sheet, grids)
    filled = [name for name, grid in grids.items() if not grid.empty]
    if not filled:
        raise NoTableError("The workbook is empty.")
    timed = [name for name in filled if _names_rts(grids[name], options)]
    sheets = [options.sheet] if options.sheet is not None else timed or filled
    if len(sheets) > 1:
        raise DataError(
            f"The trials could be on the sheets {listing(sheets)}. Name one with {option('sheet')}."
        )
    if len(filled) > 1:
        account.say(f"Of the sheets {listing(filled)}, only {sheets[0]!r} is read.")
    return below_header(grids[sheets[0]], options, account)


def _grid(book: python_calamine.CalamineWorkbook, name: str) -> pd.DataFrame:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    grid = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    # A label merged down a block of trials belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        if top < len(grid) and left < grid.shape[1]:
            grid.iloc[top : bottom + 1, left] = grid.iat[top, left]
    return grid


def _names_rts(grid: pd.DataFrame, options: Options) -> bool:
    row = find_header(grid, options)
    names = [] if row is None else [text(cell) for cell in grid.iloc[row]]
    return options.rt in names or "rt" in roles_among(names)


def _read_json(content: str) -> pd.DataFrame:
    """One JSON document or many in a row, as JSON Lines and JATOS write them."""
    records: list[dict[str, Any]] = []
    decoder, visible, end = json.JSONDecoder(), re.compile(r"\S"), 0
    while start := visible.search(content, end):
        try:
            document, end = decoder.raw_decode(content, start.start())
        except (json.JSONDecodeError, RecursionError) as error:
            raise DataError(f"Its JSON is broken: {error}.") from None
        records += _records(document)
    frame = pd.json_normalize(records, max_level=1)
    return frame.set_axis(range(1, len(frame) + 1))


def _records(document: Any) -> list[dict[str, Any]]:
    if isinstance(document, list):
        return [record for each in document for record in _records(each)]
    if not isinstance(document, dict):
        raise DataError("Its JSON is not a list of trials, each with named values.")
    if all(isinstance(each, list | dict) for each in document.values()) and roles_among(
        list(document)
    ) >= {"rt"}:
        return list(pd.DataFrame(document).to_dict("records"))
    lists = [each for each in document.values() if isinstance(each, list) and each]
    nested = [each for each in lists if isinstance(each[0], dict)]
    if len(nested) != 1 or "rt" in roles_among(list(document)):
        return [document]
    shared = {name: each for name, each in document.items() if not isinstance(each, list | dict)}
    return [shared | record for record in _records(nested[0])]
