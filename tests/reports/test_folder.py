import os

import pandas as pd
import pytest

import netsim as ns
from netsim.reports import check_folder, folder


def report(value, names=("fits",)):
    made = ns.Report(f"Run {value}")
    for name in names:
        made.table(name, pd.DataFrame({"x": [value]}))
    return made


def contents(path):
    return {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}


def test_a_rerun_replaces_only_its_own_files(tmp_path):
    (tmp_path / "data.csv").write_text("mine")
    report(1).write(tmp_path)
    report(2, ["other"]).write(tmp_path)
    check_folder(tmp_path)
    report(3).write(tmp_path)
    assert (tmp_path / "fits.csv").read_text() == "x\n3\n"
    assert (tmp_path / "data.csv").read_text() == "mine"


@pytest.mark.parametrize("overwrite", [False, True])
def test_another_report_moves_the_earlier_one_away_whole(tmp_path, capsys, overwrite):
    report(1, ["fits", "group", "edited", "trials"]).write(tmp_path)
    (tmp_path / "edited.csv").write_text("mine")
    (tmp_path / "data.csv").write_text("mine")
    report(2).write(tmp_path, overwrite, keep=[tmp_path / "trials.csv"])
    tables = {path.stem: path.read_text() for path in tmp_path.glob("*.csv")}
    assert tables == {"fits": "x\n2\n", "edited": "mine", "data": "mine", "trials": "x\n1\n"}
    earlier = tmp_path / ".netsim" / "earlier"
    moved = [name for name in sorted(os.listdir(earlier / "1")) if not name.endswith(".tex")]
    assert moved == ["fits.csv", "group.csv", "index.html"]
    assert (earlier / "1" / "fits.csv").read_text() == "x\n1\n"
    assert str(earlier / "1") in capsys.readouterr().err

    report(3).write(tmp_path)
    report(4).write(tmp_path)
    assert not (tmp_path / "trials.csv").exists()
    assert sorted(os.listdir(earlier)) == ["1", "2"]


@pytest.mark.parametrize("written_before", [False, True])
@pytest.mark.parametrize("name", ["fits.csv", "index.html"])
def test_users_files_are_refused_before_anything_is_touched(tmp_path, name, written_before):
    if written_before:
        report(1).write(tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    if name == "index.html":
        with pytest.raises(ns.DataError, match=f"{name}.*--overwrite"):
            check_folder(tmp_path)
    with pytest.raises(ns.DataError, match=f"{name}.*--overwrite"):
        report(2, ["a", "fits"]).write(tmp_path)
    assert contents(tmp_path) == before
    report(2).write(tmp_path, overwrite=True)
    assert (tmp_path / name).read_text() != "mine"


def test_names_cannot_choose_a_path_or_collide(tmp_path):
    names = ["../up", str(tmp_path / "abs"), "a\\b", "a/b", "A b", "..", "NUL", "é" * 300]
    report(1, names).write(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    files = {path.name.casefold() for path in (tmp_path / "out").glob("*.csv")}
    assert len(files) == len(names)
    assert "nul.csv" not in files


@pytest.mark.skipif(os.name != "posix", reason="links need privileges on Windows")
def test_links_are_not_written_through(tmp_path):
    (tmp_path / "data").write_text("mine")
    (tmp_path / "fits.csv").symlink_to(tmp_path / "data")
    report(1).write(tmp_path, overwrite=True)
    assert (tmp_path / "data").read_text() == "mine"


def test_an_interrupted_write_can_be_repeated(tmp_path, monkeypatch):
    write = folder.write_atomically

    def interrupted(path, content):
        if path.name == "index.html":
            raise KeyboardInterrupt
        write(path, content)

    report(1).write(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(folder, "write_atomically", interrupted)
        report(2).write(tmp_path)
    assert "Run 3" in report(3).write(tmp_path).read_text()


def test_a_damaged_manifest_protects_everything(tmp_path):
    report(1).write(tmp_path)
    (tmp_path / ".netsim" / "written.json").write_text("[1")
    with pytest.raises(ns.DataError, match="--overwrite"):
        report(2).write(tmp_path)


def test_the_check_makes_nothing_and_refuses_a_file(tmp_path):
    check_folder(tmp_path / "new" / "deeper")
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "file").touch()
    with pytest.raises(ns.DataError, match="not a folder"):
        check_folder(tmp_path / "file" / "out", overwrite=True)


def test_a_fit_is_loaded_from_its_report_s_folder(tmp_path):
    fit = ns.fit("ddm", ns.simulate("ddm", 60, seed=1), starts=1)
    ns.report(fit).write(tmp_path)
    assert ns.load_fit(tmp_path).params == fit.params
