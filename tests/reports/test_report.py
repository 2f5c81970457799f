import base64
import re
import subprocess
import sys

import matplotlib.figure
import matplotlib.pyplot as plt
import pandas as pd
import pytest

import netsim as ns

MEANS = pd.DataFrame({"condition": ["congruent", "不一致"], "rt": [0.41234, None], "n": [96, 4]})


def test_terminal_text():
    report = ns.Report("Flanker").text("One\n  line.\n\nTwo.").heading("Means")
    report.table("means", MEANS, "In seconds.").figure("never drawn", lambda: 1 / 0)
    assert str(report).split("\n\n") == [
        "Flanker\n=======",
        "One line.",
        "Two.",
        "Means\n-----",
        "In seconds.",
        "condition     rt   n\n---------  -----  --\ncongruent  0.412  96\n不一致             4",
    ]


def test_prose_and_wide_tables_fit_the_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    frame = pd.DataFrame({"subject": ["ann"]} | {f"parameter_{n}": [700 + n] for n in range(6)})
    text = str(ns.Report("Fits").text("word " * 50).table("fits", frame))
    assert max(map(len, text.splitlines())) <= 40
    assert re.findall(r"ann +(\d+) +(\d+)", text) == [(str(n), str(n + 1)) for n in (700, 702, 704)]


def test_printing_imports_no_drawing_library():
    script = (
        "import sys, netsim as ns; str(ns.Report('t').figure('f', print));"
        "print(*{'matplotlib', 'jinja2', 'pandas', 'numpy'} & sys.modules.keys(), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", script]) == b""


def test_users_text_stays_text(tmp_path):
    label = '"><b>\x1b[2J\u202e{{ 6 * 7 }}'
    report = ns.Report(label).text(label).table(label, pd.DataFrame({label: [label]}), label)
    report.figure(label, lambda: plt.subplots()[1], label)
    for _ in range(4):
        report.heading(label)
    page = report.write(tmp_path).read_text()
    for html in (page, report._repr_html_()):
        assert "<b>" not in html
        assert "&#34;&gt;&lt;b&gt;\\x1b[2J\\u202e{{ 6 * 7 }}" in html
    assert all(line.isprintable() for line in str(report).split("\n"))


@pytest.mark.parametrize(
    "draw",
    [
        lambda: plt.subplots()[1],
        lambda: plt.subplots(2, 2)[1],
        lambda: plt.figure().subfigures(1, 2)[0].subplots(),
        lambda: matplotlib.figure.Figure(),
    ],
)
def test_the_folder_has_every_part_and_the_page_needs_none(tmp_path, draw):
    already_open = plt.get_fignums()
    page = ns.Report("t").table("means", MEANS).figure("means", draw).write(tmp_path).read_text()
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "means.csv"), MEANS)
    assert (tmp_path / "means.pdf").read_bytes().startswith(b"%PDF")
    png = base64.b64encode((tmp_path / "means.png").read_bytes()).decode()
    assert re.findall(r'(?:src|href)="(.*?)"', page) == ["data:,", f"data:image/png;base64,{png}"]
    assert plt.get_fignums() == already_open


def test_extending_keeps_every_table_and_lists_the_sections():
    part = ns.Report("Part").heading("Means").table("means", MEANS)
    whole = ns.Report("All").extend(part).extend(part)
    assert list(whole.tables) == ["means", "means-2"]
    assert re.findall(r"<(h\d).*>(\w+)<", whole._repr_html_()) == [
        ("h1", "All"),
        *[("h2", "Part"), ("h3", "Means")] * 2,
    ]


def test_long_reports_get_contents_and_long_tables_are_cut(tmp_path):
    report = ns.Report("t").table("long", pd.DataFrame({"n": range(2500)}))
    assert "<nav" not in report.write(tmp_path).read_text()
    page = report.heading("a").heading("b").heading("c").heading("d").write(tmp_path).read_text()
    assert re.findall(r'href="#(.*?)"', page) == re.findall(r' id="(.*?)"', page) != []
    assert "first 2,000 of 2,500 rows" in page
    assert len(pd.read_csv(tmp_path / "long.csv")) == 2500


@pytest.mark.parametrize(
    ("frame", "lines"),
    [
        (pd.DataFrame(), []),
        (pd.DataFrame({"n": []}), ["n", "-"]),
        (pd.DataFrame({"id": ["007", None, "1e3"]}), ["id", "---", "007", "", "1e3"]),
    ],
)
def test_odd_tables_print_as_they_are(frame, lines):
    assert str(ns.Report("t").table("x", frame)).split("\n")[3:] == lines


def test_only_a_fit_takes_trials():
    trials = ns.simulate(ns.load("ddm"), 10, seed=1)
    for result in (trials, ns.predict(ns.load("ddm"))):
        with pytest.raises(ns.ModelError, match="Only a fit"):
            ns.report(result, trials)


def test_bad_content_is_named(tmp_path):
    with pytest.raises(ns.ModelError, match="'x' must be a DataFrame"):
        ns.Report("t").table("x", MEANS["rt"])
    with pytest.raises(ns.ModelError, match="'x' needs a function"):
        ns.Report("t").figure("x", None)
    with pytest.raises(ns.ModelError, match="'x' must return matplotlib axes"):
        ns.Report("t").figure("x", lambda: None).write(tmp_path)
