import inspect
import io
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import netsim as ns
from netsim.cli import main
from netsim.reports import report as reporting

HOSTILE = "=<script>../$x$"
RESULTS = "experiment condition measure unit model published human"
COMMANDS = {
    "demo": RESULTS,
    "list": "kind name description",
    "list ddm": "parameter value",
    "run slam.filtering": RESULTS,
    "predict spotlight --conditions congruent": "condition accuracy mean_correct_rt",
    "simulate ddm --trials 50 --seed 1": "condition response correct rt",
    "summary two.csv": "condition trials accuracy mean_correct_rt",
    "fit ddm two.csv --jobs 1": "subject a ter v[congruent] s loglik",
    "fit ddm one.csv --method chi2": "subject a loglik chi2",
    "compare ddm --data one.csv --folds 2": "subject model loglik aic bic",
    "compare ddm --network mine.py:model --starts 1": "model divergence a",
    "recover ddm --subjects 2 --trials 100 --jobs 1": "parameter bias coverage",
    "double-pass one.csv --fix s_z,s_t": "subject agreement eta_external eta_internal",
}


def netsim(line, status=0):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def table_of(line):
    return pd.read_csv(io.StringIO(netsim(f"{line} --csv").stdout))


@pytest.fixture(autouse=True)
def trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = ns.simulate(ns.load("spotlight"), 100, 1, ["congruent", "incongruent"], passes=2)
    table.to_csv("one.csv", index=False)
    table.assign(subject=[10, 2] * 200).to_csv("two.csv", index=False)
    table[:3].to_csv("tiny.csv", index=False)
    Path("mine.py").write_text(
        "import netsim as ns\n"
        "model = ns.Network('mine', step=0.02, duration=3)\n"
        "units = model.module('units', ['yes', 'no'], ns.leaky(1))\n"
        "model.respond(ns.luce_recovery(units), 0.2)\n"
        "model.condition('default', ns.stimulus(units, [0.5, 0.1]), correct='yes')\n"
    )
    return table


@pytest.fixture
def quick_figures(monkeypatch):
    """Draws every figure, and saves the time that making images of them takes."""
    import matplotlib.pyplot as plt

    def draw(block, formats):
        block.draw()
        plt.close("all")
        return dict.fromkeys(formats, bytes(24))

    monkeypatch.setattr(reporting, "render", draw)


@pytest.mark.parametrize(("line", "columns"), COMMANDS.items())
def test_every_command(line, columns, quick_figures):
    assert set(columns.split()) <= set(table_of(line).columns)
    result = netsim(f"{line} --out out")
    assert result.stdout.strip()
    assert "index.html" in result.stderr
    assert Path("out/index.html").is_file()


@pytest.mark.parametrize(
    "line",
    [
        "list {}",
        "predict {} --set a=0.2",
        "simulate {} --trials 20 --seed 1",
        "fit {} one.csv --starts 1",
        "compare {} --data one.csv --folds 0 --starts 1",
        "compare {} --network mine.py:model --starts 1",
        "compare spotlight --network {} --starts 1 --conditions congruent",
        "recover {} --subjects 2 --trials 100 --jobs 1 --seed 1",
        "double-pass one.csv --model {} --fix s_z,s_t",
    ],
)
def test_a_saved_model_does_what_its_name_does(line):
    name = "dmc" if "--network {}" in line else "ddm"
    ns.load(name).save("m.json")
    pd.testing.assert_frame_equal(table_of(line.format("m.json")), table_of(line.format(name)))


def test_fit_is_the_librarys(trials):
    row = table_of(
        "fit ddm one.csv --set s=1 --free z --fix eta=0.5 --bounds ter=0.1:0.3 --vary v= "
        "--contaminants 0.03 --contaminant-range 0:2 --deadline 0.7 --by-response --starts 2"
    ).iloc[0]
    fit = ns.fit(
        ns.load("ddm", s=1), trials, free="z", fix={"eta": 0.5}, bounds={"ter": (0.1, 0.3)},
        vary={"v": []}, contaminants=0.03, contaminant_range=(0, 2), deadline=0.7,
        by_response=True, starts=2,
    )  # fmt: skip
    assert (row["subject"], row["loglik"]) == ("all", pytest.approx(fit.loglik))
    swapped = table_of("fit ddm one.csv --match upper=lower,lower=upper")
    assert swapped["v[congruent]"].item() < 0


@pytest.mark.parametrize("name", ["fit", "compare", "recover", "double_pass"])
def test_every_option_of_the_library_is_reachable(name):
    parameters = inspect.signature(getattr(ns, name)).parameters.values()
    wanted = {each.name for each in parameters if each.kind == each.KEYWORD_ONLY} - {"study"}
    assert wanted <= {each.name for each in main.commands[name.replace("_", "-")].params}


def test_subjects_are_in_natural_order_and_a_study_resumes(quick_figures):
    first, again = (netsim("fit ddm two.csv --jobs 1 --csv --out out") for _ in range(2))
    assert [line.split(",")[0] for line in first.stdout.splitlines()] == ["subject", "2", "10"]
    assert again.stdout == first.stdout
    assert "Resuming: 2 of 2" in again.stderr
    assert "Resuming" not in netsim("fit ddm two.csv --jobs 1 --out out --free z").stderr
    assert list(ns.load_fit("out/fit.json")) == ["2", "10"]


def test_nothing_is_overwritten_unasked(quick_figures):
    Path("summary.csv").write_text("mine")
    assert "--overwrite" in netsim("summary tiny.csv --out .", status=1).stderr
    assert Path("summary.csv").read_text() == "mine"
    netsim("summary tiny.csv --out . --overwrite")
    assert Path("summary.csv").read_text() != "mine"


def test_a_reused_folder_holds_only_the_new_report_and_the_commands_input(quick_figures):
    netsim("predict slam --out out")
    netsim("simulate ddm --trials 50 --seed 1 --out out")
    for folder in ("out", "out", "fresh"):
        netsim(f"fit ddm out/trials.csv --starts 1 --out {folder}")
    assert set(os.listdir("out")) == {*os.listdir("fresh"), "trials.csv"}


def test_results_are_printed_even_if_they_cannot_be_written(quick_figures):
    Path("summary.csv").write_text("mine")
    assert "accuracy" in netsim("summary tiny.csv --out .", status=1).stdout


def test_hostile_labels_stay_text(trials):
    trials.assign(subject=HOSTILE, condition=HOSTILE).to_csv("hostile.csv", index=False)
    before = set(Path().iterdir())
    result = netsim("compare ddm --data hostile.csv --folds 0 --csv --out out")
    assert result.stdout.splitlines()[1].startswith(f"'{HOSTILE},")
    assert "<script" not in Path("out/index.html").read_text()
    assert set(Path().iterdir()) - before == {Path("out")}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fit spotlite one.csv", "Did you mean 'spotlight'"),
        ("fit ddm absent.csv", "absent.csv"),
        ("fit ddm tiny.csv", "at least 10"),
        ("fit ddm one.csv --set ter=301", "milliseconds"),
        ("fit ddm one.csv --set ter", "NAME=VALUE"),
        ("fit ddm one.csv --bounds a=x:y", "LOW:HIGH"),
        ("fit ddm one.csv --fix a=big", "a must be"),
        ("fit ddm one.csv --jobs 0", "jobs"),
        ("fit ddm one.csv --seed -1", "seed"),
        ("fit ddm one.csv --out one.csv", "one.csv"),
        ("fit mine.py:other one.csv", "other"),
        ("compare ddm", "--data"),
        ("compare ddm --network slam --min-rt 0.1", "--min-rt"),
        ("compare ddm --data one.csv --folds 999", "999 folds"),
        ("compare ddm spotlight --data one.csv --set q=1", "'q'"),
        ("compare spotlight --network lca", "condition"),
        ("recover ddm --range a=2:1", "(low, high)"),
        ("predict lca --set choices=many", "choices"),
        ("predict slam --conditions odd", "odd"),
        ("predict ddm --trials 50", "netsim simulate"),
        ("predict ddm --overwrite", "--out"),
        ("run lca --trials 5 --set trials=6", "not both"),
        ("recover ddm --jobs 2 --scheduler tcp://127.0.0.1:8786", "not both"),
        ("simulate ddm --trials 0", "trials"),
        ("run slam.stroop --set colour=red", "colour"),
        ("run slamm", "Did you mean 'slam'"),
        ("double-pass one.csv --model absent", "absent"),
    ],
)
def test_bad_input_gets_a_message(line, message):
    result = CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)
    assert (result.exit_code > 0, result.stdout) == (True, "")
    assert message in result.stderr


def test_a_papers_parts_are_in_its_order_and_not_named_on_every_row():
    names = table_of("list")["name"].tolist()
    parts = [f"slam.{part}" for part in ("simple", "competing", "filtering", "soa", "stroop")]
    assert [name for name in names if name in parts] == parts
    assert "slam.filtering" not in netsim("run slam.filtering").stdout
    assert "slam.filtering" in netsim("run slam.filtering --csv").stdout


def test_only_what_a_command_needs_is_loaded():
    code = """
import sys
from netsim.cli import main
for line in "--help", "fit --help":
    main(line.split(), standalone_mode=False)
assert not {"numba", "numpy", "pandas"} & set(sys.modules)
for line in "list", "list spotlight", "summary two.csv", "summary two.csv --csv":
    main(line.split(), standalone_mode=False)
    assert not {"numba", "matplotlib"} & set(sys.modules), line
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert result.returncode == 0, result.stderr
    assert b"double-pass" in result.stdout


def test_a_sequence_is_simulated_and_its_file_can_be_fitted_in_order():
    order = ns.sequence(["congruent", "incongruent"], 10, blocks=2, seed=1)
    order.to_csv("order.csv", index=False)
    ours = table_of("simulate conflict-adaptation --sequence order.csv --subjects 3 --seed 1")
    expected = ns.simulate("conflict-adaptation", sequence=order, subjects=3, seed=1)
    assert list(ours) == list(expected) and ours["subject"].nunique() == 3
    assert ours["control"].to_numpy() == pytest.approx(expected["control"].to_numpy())
    ours.to_csv("run.csv", index=False)
    from_file, own = (
        ns.loglik("conflict-adaptation", t, simulations=64) for t in ("run.csv", expected)
    )
    assert from_file == pytest.approx(own)
    assert len(table_of("simulate conflict-adaptation --trials 2 --subjects 2")) == 12
    for options, message in (
        ("order.csv --trials 5", "Leave out trials"),
        ("lost.csv", "lost.csv"),
    ):
        assert message in netsim(f"simulate conflict-adaptation --sequence {options}", 1).output
