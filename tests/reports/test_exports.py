"""Tables and references in the programs that they are written for, where those are installed."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.reports.latex import escaped

LABELS = [
    r"\input{/none}", "50% & $5 #1", "a_b^c~{d", "[1em]", "*star", "<a>|\"b\"", "x--y", "^^5cend",
    "Müller Čech", "α ≤ Ω", "日本", "}\\", "two\nlines",
]  # fmt: skip
EFFECTS = pd.DataFrame(
    {
        "parameter": "v[incongruent]",
        "term": ["centre", "condition[incongruent]:lab[Cardiff]"],
        **{name: [0.3656, -0.0248] for name in ("mean", "sd", "low", "high")},
        "rhat": 1.01,
        "ess": 1319,
    }
)


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {missing}")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, timeout=120, check=False)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-1500:]
    return done.stdout.decode(errors="replace")


def test_text_is_escaped():
    assert escaped(r"\x{5%}_") == r"\textbackslash{}x\textbraceleft{}5\%\textbraceright{}\_"
    assert escaped("ü χ² --") == r"{\"{u}} $\chi$\textsuperscript{2} -{}-"


def test_numbers_are_set_as_numbers():
    table = pd.DataFrame({"name": ["-1", "b", "c"], "x": [-0.25, 2e-7, np.inf]})
    report = ns.Report("R").table("my table", table, "A caption.")
    latex = report.latex("my table")
    for part in (
        r"-1 & $-$0.250",
        r"$2.0 \times 10^{-7}$",
        r"$\infty$",
        "@{}lr@{}",
        "{tab:my-table}",
    ):
        assert part in latex
    with pytest.raises(ns.UnknownNameError, match="my table"):
        report.latex("my_table")


def test_an_estimate_stays_beside_its_interval():
    latex = ns.Report("R").table("effects", EFFECTS).latex("effects")
    assert "parameter & term & mean & sd & low & high & rhat & ess" in latex


def test_every_part_of_a_split_table_names_its_rows():
    report = ns.Report("R").table("effects", pd.concat([EFFECTS] * 30, ignore_index=True))
    heads = re.findall(r"toprule\n(.*)", report.latex("effects"))
    assert len(set(heads)) > 1 and all(head.startswith("parameter & term & ") for head in heads)


def test_references_have_the_italics_of_apa_style():
    models = [ns.load(name) for name in ("ddm", "hopfield-stroop")]
    latex = ns.Methods("Text.", [model.citation.references[0] for model in models]).latex()
    assert r"retrieval. \emph{Psychological Review, 85}, 59--108." in latex
    assert r"\emph{Modelling the Stroop effect" in latex


def test_a_summary_is_not_taken_for_trials():
    trials = pd.DataFrame({"condition": "a", "correct": True, "rt": [0.4, 0.5]})
    with pytest.raises(ns.DataError, match=r"ns\.Report\(title\)"):
        ns.report(ns.summarise(trials))


@needs("pdflatex", "bibtex", "pdftotext")
def test_everything_compiles_fits_the_page_and_reads_as_it_was_given(tmp_path):
    rng = np.random.default_rng(0)
    wide = pd.DataFrame(rng.normal(size=(3, 20)) * 100).add_prefix("parameter_")
    long = pd.DataFrame(rng.normal(size=(90, 12))).add_prefix("v").assign(note="some words " * 5)
    report = ns.Report("R").table("labels", pd.DataFrame({LABELS[1]: LABELS}), " ".join(LABELS))
    report.table("wide", wide).table("long", long).table("empty", pd.DataFrame())
    report.table("effects", EFFECTS)
    odd = ns.Reference("Müller, {A.; The R & D_Team".replace(" & ", "&"), 2001, LABELS[2], "A & B")
    report.methods = ns.Methods(" ".join(LABELS), [odd, *ns.load("dmc").citation.references])
    report.write(tmp_path)
    inputs = "".join(rf"\input{{{n}}}" for n in ("methods", *report.tables))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,longtable}\begin{document}"
        + inputs
        + r"\nocite{*}\bibliographystyle{plain}\bibliography{methods}\end{document}"
    )
    latex = "pdflatex", "-halt-on-error", "-no-shell-escape", "paper"
    run(*latex, cwd=tmp_path)
    run("bibtex", "paper", cwd=tmp_path)
    too_wide = re.findall(r"Overfull .hbox \((\d+)", run(*latex, cwd=tmp_path))
    assert max(map(int, too_wide), default=0) < 10  # In points. A word may jut out of a paragraph.
    read = run("pdftotext", "-layout", "paper.pdf", "-", cwd=tmp_path)
    for part in (r"\input{/none}", "50% & $5 #1", "[1em]", "*star", "x--y", "[U+65E5]", "Table 4"):
        assert part in read
    assert "Table 5" not in read and read.count("Superimposed") == 2


@needs("Rscript")
def test_r_reads_each_column_as_its_type(tmp_path):
    table = pd.DataFrame(
        {
            "label": ['a,"b"', "two\nlines", "plain"],
            "v[congruent]": [1 / 3, np.nan, -np.inf],
            "trials": pd.array([10, None, 30]),
            "converged": [True, False, True],
        }
    )
    ns.Report("R").table("fits", table).write(tmp_path)
    check = """d <- read.csv("fits.csv"); cat(sapply(d, class), nrow(d), d[1, 1], d[1, 2] == 1/3,
        is.na(d[2, 2:3]), d[3, 2], sum(d$converged))"""
    expected = 'character numeric integer logical 3 a,"b" TRUE TRUE TRUE -Inf 2'
    assert run("Rscript", "-e", " ".join(check.split()), cwd=tmp_path) == expected
