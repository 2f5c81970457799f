"""Output survives a console that cannot encode it, and one that has gone away."""

import contextlib
import io
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import netsim as ns
from netsim.cli import main

LABEL = "不一致 χé"
ENCODINGS = ["ascii", "cp1252", "cp437", "shift_jis"]


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = ns.simulate(ns.load("ddm"), 100, seed=1).assign(condition=LABEL)
    table.to_csv("trials.csv", index=False)
    return table


def netsim(line, encoding):
    result = CliRunner(charset=encoding).invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout_bytes


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_text_is_escaped_and_csv_is_whole(encoding):
    assert b"chi2" in netsim("fit ddm trials.csv --method chi2 --starts 1 --csv", encoding)
    assert b"ter" in netsim("fit ddm trials.csv --method chi2 --starts 1", encoding)
    assert b"links" in netsim("list slam", encoding)
    assert b"accuracy" in netsim("summary trials.csv", encoding)
    table = pd.read_csv(io.BytesIO(netsim("summary trials.csv --csv", encoding)))
    assert table["condition"].tolist() == [LABEL]


def test_help_needs_only_ascii():
    lines = ["--help", *(f"{name} --help" for name in main.commands)]
    assert [line for line in lines if not netsim(line, "utf-8").isascii()] == []


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_script_can_print_results(encoding, trials):
    fit = ns.fit("ddm", trials, method="chi2", starts=1)
    model = ns.load("slam")
    model.name = LABEL
    console = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    with contextlib.redirect_stdout(console):
        print(fit, ns.Fits({LABEL: fit}), model, ns.predict(model), ns.Report("χ² of 한"))
    assert b"of \\ud55c" in console.buffer.getvalue()


def test_files_are_written_though_both_pipes_are_closed():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "netsim", "summary", "trials.csv", "--out", "out"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    subprocess.run(command, stdout=writing, stderr=writing, env=environment)
    os.close(writing)
    assert LABEL in Path("out/summary.csv").read_text("utf-8")
