"""The files of R, SPSS and Stata, and Parquet. Their libraries are in the `formats` extra."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import pandas as pd

from ...errors import DataError
from ..account import Account
from ..options import Options
from .header import unique_names
from .workbooks import choose_sheet


def _rds(file: io.BytesIO) -> Any:
    import rdata

    return rdata.read_rds(file)


def _rda(file: io.BytesIO) -> Any:
    import rdata

    return rdata.read_rda(file)


def _sav(file: io.BytesIO) -> Any:
    import pyreadstat

    return pyreadstat.read_sav(file, apply_value_formats=True)[0]


# Each reader gives a table, or a dict of named objects.
READERS: dict[str, tuple[str, Callable[[io.BytesIO], Any]]] = {
    ".rds": ("R", _rds),
    ".rda": ("R", _rda),
    ".rdata": ("R", _rda),
    ".sav": ("SPSS", _sav),
    ".dta": ("Stata", pd.read_stata),
    ".parquet": ("Parquet", pd.read_parquet),
}


def read_statistical(data: bytes, suffix: str, options: Options, account: Account) -> pd.DataFrame:
    """The table in such a file. Labelled values are read as their labels."""
    program, read = READERS[suffix]
    try:
        # rdata warns of each class that it reads as its parent, such as a tibble.
        with warnings.catch_warnings(action="ignore"):
            content = read(io.BytesIO(data))
    except ImportError:
        raise DataError(
            f'{program} files need an extra: pip install "cognetsim[formats]"'
        ) from None
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise DataError(f"It is no sound {program} file: {error}") from None
    objects = content if isinstance(content, dict) else {"": content}
    tables = {str(name): each for name, each in objects.items() if isinstance(each, pd.DataFrame)}
    if not tables:
        raise DataError("It holds no data frame.")
    headers = {name: unique_names(table.columns) for name, table in tables.items()}
    frame = tables[choose_sheet(headers, options, account)]
    frame = frame.reset_index(drop=not any(frame.index.names))
    frame = frame.set_axis(unique_names(frame.columns), axis="columns")
    return frame.set_axis(range(1, len(frame) + 1))
