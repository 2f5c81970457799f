"""Excel and OpenDocument workbooks."""

import io

import pandas as pd
import python_calamine

from ...errors import DataError, unknown
from ..account import Account, listing
from ..column_names import roles_among
from ..options import Options, option
from ..spelling import text
from .header import below_header, find_header

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SIGNATURES = (b"PK", b"\xd0\xcf\x11\xe0")  # a zip file, and the container of Excel 97-2003


def read_workbook(data: bytes, options: Options, account: Account) -> pd.DataFrame:
    """The cells under the header of the sheet that holds the trials."""
    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        grids = {name: _grid(book, name) for name in book.sheet_names}
    except python_calamine.CalamineError as error:
        raise DataError(f"The workbook is damaged or locked: {error}") from None
    filled = {name: grid for name, grid in grids.items() if not grid.empty}
    if not filled:
        return pd.DataFrame()
    headers = {name: _header(grid, options) for name, grid in filled.items()}
    return below_header(filled[choose_sheet(headers, options, account)], options, account)


def choose_sheet(headers: dict[str, list[str]], options: Options, account: Account) -> str:
    """Of a file's several tables, given by their column names, the one named or the one of RTs."""
    if options.sheet is not None and options.sheet not in headers:
        raise unknown("sheet", options.sheet, headers)
    timed = [n for n, names in headers.items() if options.rt in names or "rt" in roles_among(names)]
    sheets = [options.sheet] if options.sheet is not None else timed or list(headers)
    if len(sheets) > 1:
        raise DataError(
            f"The trials could be in any of {listing(sheets)}. Name one with {option('sheet')}."
        )
    if len(headers) > 1:
        account.say(f"Of the tables {listing(headers)}, only {sheets[0]!r} is read.")
    return sheets[0]


def _grid(book: python_calamine.CalamineWorkbook, name: str) -> pd.DataFrame:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except python_calamine.MergedCellsNotSupported:  # OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    grid = pd.DataFrame(sheet.to_python(skip_empty_area=False), dtype=object)
    # A label merged down a block of trials belongs to each of them.
    for (top, left), (bottom, _) in merged:
        if top < len(grid) and left < grid.shape[1]:
            grid.iloc[top : bottom + 1, left] = grid.iat[top, left]
    return grid


def _header(grid: pd.DataFrame, options: Options) -> list[str]:
    row = find_header(grid, options)
    return [] if row is None else [text(cell) for cell in grid.iloc[row]]
