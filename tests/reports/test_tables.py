import csv
import io
import re

import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.reports import to_csv
from netsim.reports.tables import readable_columns


def rows(frame):
    return list(csv.reader(io.StringIO(to_csv(frame))))


@pytest.mark.parametrize("dtype", ["str", "string", "object", "category"])
def test_formulas_become_text_and_quantities_stay(dtype):
    risky = ["=SUM(A1)", "+A1", "-1+2", "@A1", " =A1"]
    harmless = ["-400", "-1.5e-3", "+100 ms", "-", "a=b", 'x,"y"', "Müller"]
    frame = pd.DataFrame({"=name": pd.Series([*risky, *harmless, None], dtype=dtype), "v": -0.25})
    before = frame.copy()
    labels, numbers = zip(*rows(frame), strict=True)
    assert labels == ("'=name", *(f"'{label}" for label in risky), *harmless, "")
    assert set(numbers[1:]) == {"-0.25"}
    pd.testing.assert_frame_equal(frame, before)


def test_numbers_keep_full_precision_among_text():
    frame = pd.DataFrame({"x": [-1 / 3, "\t=A1", 7], "y": [1e-17, np.nan, 2.0]})
    assert rows(frame)[1:] == [[repr(-1 / 3), "1e-17"], ["\\t=A1", ""], ["7", "2.0"]]


def test_only_a_meaningful_index_is_kept():
    frame = pd.DataFrame({"group": ["=a", "b"], "rt": [0.5, 0.7]})
    assert rows(frame[1:]) == [["group", "rt"], ["b", "0.7"]]
    assert rows(frame[:0]) == [["group", "rt"]]
    assert rows(frame.groupby("group").agg(["min"]))[:2] == [["group", "rt min"], ["'=a", "0.5"]]
    assert rows(frame[["rt"]].corr()) == [["", "rt"], ["rt", "1.0"]]


@pytest.mark.parametrize(
    ("values", "cells"),
    [
        ([0.51234, 0.9, np.nan], ["0.512", "0.900", ""]),
        ([-1234.567, 523.44], ["-1234.6", "523.4"]),
        ([0.012345, 0.0456], ["0.0123", "0.0456"]),
        ([50.0, np.nan], ["50", ""]),
        ([0.95123, 523.4], ["0.951", "523.400"]),
        ([0.4321, 2e-7, -0.0], ["0.432", "2.0e-07", "0.000"]),
        ([np.inf, 1e300], ["inf", "1.0e+300"]),
        (pd.array([2001, None]), ["2001", ""]),
        (["007", None], ["007", ""]),
        ([True, False], ["True", "False"]),
    ],
)
def test_each_column_gets_its_own_digits(values, cells):
    assert readable_columns(pd.DataFrame({"x": values}))[0].cells == cells


def test_a_page_drops_empty_columns_and_continues_a_wide_table_below():
    numbers = {f"parameter_{k}": [k + 0.5, 1.5] for k in range(12)}
    frame = pd.DataFrame({"subject": ["a", "b"], "failure": None, "note": "", **numbers})
    report = ns.Report("Wide").table("wide", frame)
    parts = [re.findall(r">(\w+)</th>", part) for part in report._repr_html_().split("<table>")[1:]]
    assert parts == [["subject", *list(numbers)[:6]], ["subject", *list(numbers)[6:]]]
    assert "failure" not in str(report)
    assert "failure" in report.tables["wide"]


def test_rounded_figures_of_very_different_sizes_get_no_false_precision():
    (column,) = readable_columns(pd.DataFrame({"bayes_factor": [579.0, 12.3, 0.312, 0.0]}))
    assert column.cells == ["579", "12.3", "0.312", "0"]
