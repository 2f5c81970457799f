import pytest

import netsim as ns


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="trials.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(save):
    """Read text as if it were a file."""
    return lambda content, **options: ns.read_trials(save(content), **options)


@pytest.fixture
def table(read):
    """Read a file that is given column by column."""

    def write(options=None, **columns):
        rows = [columns, *zip(*columns.values(), strict=True)]
        return read("".join(";".join(map(str, row)) + "\n" for row in rows), **(options or {}))

    return write
