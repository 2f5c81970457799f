"""One file as a frame of raw cells, indexed by row number."""

import bz2
import gzip
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import chardet
import pandas as pd

from ... import limits
from ...errors import DataError, LimitError
from ..account import Account
from ..options import Options, option
from . import statistical, workbooks
from .delimited import read_delimited
from .records import is_json, read_json

# Where a folder has one run in several formats, the first of these is read.
SUFFIXES = (
    *(".csv", ".tsv", *workbooks.SUFFIXES, ".iqdat", ".dat", ".jsonl", ".json", ".txt"),
    *statistical.READERS,
)
_DECOMPRESSORS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
# A few accented labels are little to go by. Choosing among all encodings, chardet misread 21 of 66
# small Western European tables. Among these it misread 8, and none of 15 Central European ones.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "latin-1", "cp1250"),
]
_UNREAD = {
    ".mat": "a MATLAB file",
    **dict.fromkeys([".edat", ".edat2", ".edat3", ".emrg", ".emrg2", ".emrg3"], "an E-Prime file"),
    ".psydat": "PsychoPy's own pickle",
    **dict.fromkeys([".pkl", ".pickle"], "a Python pickle"),
    **dict.fromkeys([".npy", ".npz"], "a NumPy file"),
    **dict.fromkeys([".h5", ".hdf5"], "an HDF5 file"),
    **dict.fromkeys([".feather", ".arrow"], "an Arrow file"),
    **dict.fromkeys([".db", ".sqlite"], "a database"),
    **dict.fromkeys([".tar", ".tgz", ".7z", ".rar"], "an archive other than zip"),
    **dict.fromkeys([".doc", ".docx"], "a Word document"),
    ".sas7bdat": "a SAS file",
    ".jasp": "a JASP file",
    ".omv": "a jamovi file",
    ".numbers": "a Numbers file",
    ".pdf": "a PDF document",
}


class NoTableError(DataError):
    """The file is sound but holds no table, so among other files it can be skipped."""


def split_suffix(name: str) -> tuple[str, str]:
    """`("p1", ".csv")` for `p1.CSV` and for `p1.csv.gz`."""
    path = Path(name)
    if path.suffix.lower() in _DECOMPRESSORS:
        path = path.with_suffix("")
    return path.with_suffix("").as_posix(), path.suffix.lower()


def read_file(path: Path, name: str, options: Options, account: Account) -> pd.DataFrame:
    """The cells of a file, which messages call `name`."""
    suffix = split_suffix(path.name)[1]
    try:
        if suffix in _UNREAD:
            raise NoTableError(_not_read(_UNREAD[suffix]))
        data = _bytes_of(path)
        if not data:
            raise NoTableError("The file is empty.")
        if suffix in statistical.READERS:
            return statistical.read_statistical(data, suffix, options, account)
        # Programs often call a text table .xls, so that Excel opens it.
        if suffix in workbooks.SUFFIXES and data.startswith(workbooks.SIGNATURES):
            return workbooks.read_workbook(data, options, account)
        return _read_text(_decode(data, options, account), suffix, options, account)
    except LimitError:
        raise
    except NoTableError as error:
        raise NoTableError(f"Cannot read {name}. {error}") from None
    except (OSError, ValueError, LookupError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise DataError(f"Cannot read {name}. {str(error).strip()}") from None


def _not_read(kind: str) -> str:
    return f"It is {kind}, a format that netsim does not read. Export its trials as CSV."


def _bytes_of(path: Path) -> bytes:
    limits.check_limit(f"bytes in {path.name}", path.stat().st_size, limits.FILE_BYTES)
    if path.suffix.lower() not in _DECOMPRESSORS:
        return path.read_bytes()
    with _DECOMPRESSORS[path.suffix.lower()](path) as file:
        data: bytes = file.read(limits.FILE_BYTES + 1)
    limits.check_limit(f"or more unpacked bytes in {path.name}", len(data), limits.FILE_BYTES)
    return data


def _decode(data: bytes, options: Options, account: Account) -> str:
    """The text, less any NULs, with which a crash can pad a file."""
    encoding = (
        options.encoding
        or chardet.detect(data.rstrip(b"\0"), max_bytes=len(data), include_encodings=_ENCODINGS)[
            "encoding"
        ]
    )
    if encoding is None:
        raise DataError(_not_read("a binary file"))
    if not (options.encoding or encoding.lower().startswith(("ascii", "utf"))):
        account.say(f"Text is read as {encoding}. If labels look wrong, give {option('encoding')}.")
    return data.decode(encoding).removeprefix("\ufeff").replace("\0", "")


def _read_text(content: str, suffix: str, options: Options, account: Account) -> pd.DataFrame:
    if not content or content.isspace():
        raise NoTableError("The file is empty.")
    if content.startswith("*** Header Start ***"):
        raise NoTableError(
            "This is an E-Prime log, not a table"
            + ("" if re.search(r"\bRT: ", content) else ", and it holds no RTs")
            + ". Export a table with RTs from E-DataAid as tab-delimited text."
        )
    if suffix == ".json" or is_json(content):
        return read_json(content)
    return read_delimited(content, options, account)
