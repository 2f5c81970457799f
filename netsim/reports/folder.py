"""Writing into an output folder without losing anything of the user's."""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..atomic import write_atomically
from ..errors import DataError
from ..notes import note

PAGE = "index.html"
METHODS = ("methods.txt", "methods.tex", "methods.bib")
FIGURE_FORMATS = ("png", "pdf")

_MANIFEST = Path(".netsim", "written.json")
_EARLIER = Path(".netsim", "earlier")
_LONGEST_STEM = 60  # Even in four-byte characters, this is within the 255 bytes of a file name.
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d", re.IGNORECASE)

# For each file name, the digests of what netsim may have left there.
Manifest = dict[str, list[str]]


def file_stem(name: str) -> str:
    """A file name, less its suffix, that stays inside the folder on every system."""
    stem = re.sub(r"[^\w-]+", "-", name).strip("-")[:_LONGEST_STEM] or "unnamed"
    return f"{stem}_" if _WINDOWS_DEVICE.fullmatch(stem) else stem


def check_folder(folder: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Refuse now, before long work, a folder that a report would be refused. Writes nothing."""
    folder = Path(folder).expanduser()
    _check(folder, [PAGE, *METHODS], _read_manifest(folder), overwrite)


def write_files(
    folder: Path, files: Mapping[str, bytes], overwrite: bool, keep: Iterable[Path]
) -> None:
    """Write all of `files` in place of the folder's earlier report, or refuse before touching any.

    If some of the earlier files would be left over, that report was of something else. It then
    moves away whole, except for the files to `keep`.
    """
    manifest = _read_manifest(folder)
    _check(folder, files, manifest, overwrite)
    kept = {path.name for path in map(Path.resolve, keep) if path.parent == folder.resolve()}
    earlier = {name for name in manifest.keys() - kept if _is_ours(folder / name, manifest)}
    new = {name: [hashlib.sha256(content).hexdigest()] for name, content in files.items()}
    either = {name: [*manifest.get(name, []), *digests] for name, digests in new.items()}
    try:
        (folder / _MANIFEST).parent.mkdir(parents=True, exist_ok=True)
        if earlier - files.keys():
            _move_away(folder, earlier)
        # If the writing is interrupted, both old and new files are still known to be ours.
        write_atomically(folder / _MANIFEST, json.dumps(manifest | either).encode())
        for name, content in files.items():
            write_atomically(folder / name, content)
        staying = {name: manifest[name] for name in kept & manifest.keys()}
        write_atomically(folder / _MANIFEST, json.dumps(staying | new).encode())
    except OSError as error:
        raise DataError(f"Cannot write the report in {str(folder)!r}: {error.strerror}.") from error


def _move_away(folder: Path, names: Iterable[str]) -> None:
    numbered = (folder / _EARLIER / str(number) for number in itertools.count(1))
    target = next(path for path in numbered if not os.path.lexists(path))
    target.mkdir(parents=True)
    for name in names:
        (folder / name).rename(target / name)
    note(f"The folder held another report, which is now in {target}")


def _check(folder: Path, names: Iterable[str], manifest: Manifest, overwrite: bool) -> None:
    nearest = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise DataError(f"{str(nearest)!r} is not a folder that you can write to. Choose another.")
    present = [folder / name for name in sorted(names) if os.path.lexists(folder / name)]
    for path in present:
        if path.is_dir():
            raise DataError(f"The folder {str(path)!r} has the name of a report file. Move it.")
    theirs = [path.name for path in present if not (overwrite or _is_ours(path, manifest))]
    if theirs:
        raise DataError(
            f"Writing to {str(folder)!r} would replace files that netsim did not write, or that "
            f"have changed since: {', '.join(map(repr, theirs))}. Choose another folder, or pass "
            "--overwrite (overwrite=True in Python)."
        )


def _is_ours(path: Path, manifest: Manifest) -> bool:
    if path.name not in manifest or path.is_symlink() or not path.is_file():
        return False
    return hashlib.sha256(path.read_bytes()).hexdigest() in manifest[path.name]


def _read_manifest(folder: Path) -> Manifest:
    """With no readable manifest, every file counts as the user's."""
    try:
        listed = json.loads((folder / _MANIFEST).read_bytes())
        return {name: list(digests) for name, digests in listed.items() if Path(name).name == name}
    except (OSError, ValueError, AttributeError, TypeError):
        return {}
