"""Compressed files, zip files, and the formats of other software."""

import bz2
import gzip
import lzma
import sys
import zipfile

import pandas as pd
import pytest

import netsim as ns
from netsim import limits

TRIALS = pd.DataFrame(
    {
        "subject": ["007", "007", "8"],
        "condition": ["célèbre", "new", "new"],
        "correct": [True, False, False],
        "rt": [0.5, 0.625, None],
    }
)
CSV = TRIALS.to_csv(index=False).encode()
CODED = TRIALS.assign(correct=[1.0, 0.0, 0.0]).astype({"subject": object, "condition": object})
CODED.columns = CODED.columns.astype(object)  # rdata cannot write pandas' own strings


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(("suffix", "codec"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_compressed_text(save, suffix, codec):
    path = save(codec.compress(CSV), f"trials.csv.{suffix}")
    pd.testing.assert_frame_equal(ns.read_trials(path), TRIALS)
    with pytest.raises(ns.DataError, match="Cannot read"):
        ns.read_trials(save(codec.compress(CSV)[:30], f"cut.csv.{suffix}"))


def test_a_zip_file_is_read_like_its_folder(tmp_path):
    one = zipped(tmp_path / "one.zip", {"trials.csv": CSV})
    pd.testing.assert_frame_equal(ns.read_trials(one), TRIALS)
    run = "rt,correct\n0.5,1\n"
    files = {"study/p1.csv": run, "study/p2.csv.gz": gzip.compress(run.encode())}
    files |= {"study/p1.log": "x", "__MACOSX/study/._p1.csv": b"\0\5"}
    assert ns.read_trials(zipped(tmp_path / "all.zip", files)).subject.tolist() == ["p1", "p2"]


@pytest.mark.parametrize("name", ["big.zip", "big.csv.gz"])
def test_the_limit_is_on_the_unpacked_size(save, tmp_path, monkeypatch, name):
    zipped(tmp_path / "big.zip", {"trials.csv": CSV * 1000})
    save(gzip.compress(CSV * 1000), "big.csv.gz")
    monkeypatch.setattr(limits, "FILE_BYTES", 5000)
    with pytest.raises(ns.LimitError):
        ns.read_trials(tmp_path / name)


@pytest.mark.filterwarnings("ignore")  # of the libraries that write
@pytest.mark.parametrize(
    ("name", "library", "write"),
    [
        ("t.rds", "rdata", lambda lib, path: lib.write_rds(path, CODED)),
        ("t.rda", "rdata", lambda lib, path: lib.write_rda(path, {"d": CODED})),
        ("t.RData", "rdata", lambda lib, path: lib.write_rda(path, {"n": 3, "d": CODED})),
        ("t.sav", "pyreadstat", lambda lib, path: lib.write_sav(CODED, path)),
        ("t.dta", "pandas", lambda _, path: CODED.to_stata(path, write_index=False, version=118)),
        ("t.parquet", "pyarrow", lambda _, path: TRIALS.set_index("subject").to_parquet(path)),
    ],
)
def test_files_of_statistical_software(save, tmp_path, name, library, write):
    write(pytest.importorskip(library), tmp_path / name)
    pd.testing.assert_frame_equal(ns.read_trials(tmp_path / name), TRIALS)
    with pytest.raises(ns.DataError, match="no sound"):
        ns.read_trials(save(CSV, name))


@pytest.mark.parametrize(("name", "library"), [("t.rds", "rdata"), ("t.sav", "pyreadstat")])
def test_a_missing_extra_gives_its_pip_line(save, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ns.DataError, match=r'pip install "cognetsim\[formats\]"'):
        ns.read_trials(save(b"x", name))


@pytest.mark.parametrize(
    ("name", "kind"), [("a.mat", "MATLAB"), ("a.edat3", "E-Prime"), ("a.csv", "binary")]
)
def test_an_unread_format_is_not_blamed_on_its_encoding(save, name, kind):
    with pytest.raises(ns.DataError, match=f"{kind}.*does not read") as refusal:
        ns.read_trials(save(bytes(range(256)), name))
    assert "encoding" not in str(refusal.value)


def test_text_that_is_called_a_workbook(save):
    pd.testing.assert_frame_equal(ns.read_trials(save(CSV, "trials.xls")), TRIALS)


def test_an_opendocument_workbook(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{''.join(map(cell.format, line.split(',')))}</table:table-row>"
        for line in CSV.decode().split()
    )
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f'<table:table table:name="data">{rows}</table:table>',
    }
    pd.testing.assert_frame_equal(ns.read_trials(zipped(tmp_path / "t.ods", files)), TRIALS)
