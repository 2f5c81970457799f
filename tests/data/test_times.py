import numpy as np
import pytest
from numpy.testing import assert_array_equal

import netsim as ns


@pytest.fixture
def rts(table):
    return lambda cells, **options: table(options, rt=cells, correct=[1] * len(cells)).rt


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        ([500, 0.4, 400_000, 600, 700], [0.5, 0.0004, 400, 0.6, 0.7]),
        ([0.5, 0.0004, 400, 0.6, 0.7], [0.5, 0.0004, 400, 0.6, 0.7]),
        (["[0.53]", "[0.6, 0.9]", "[]"], [0.53, 0.6, np.nan]),
        (["567", "1,234", "600"], [0.567, 1.234, 0.6]),
        (["567", "1,234", "1,500.5"], [0.567, 1.234, 1.5005]),
        (["0,567", "1,234", "400"], [0.567, 1.234, 400]),
        (["567,5", "1.234,5", "1 000"], [0.5675, 1.2345, 1]),
    ],
)
def test_spellings_and_units(rts, cells, seconds):
    assert_array_equal(rts(cells), seconds)


@pytest.mark.parametrize("code", ["", 0, -1, -999, "None", "n/a", "NaN", "timeout"])
def test_a_timeout_is_no_response_and_not_correct(table, code):
    trials = table(rt=[500, code, code, 600], correct=[1, 1, 1, 0])
    assert_array_equal(trials.rt, [0.5, np.nan, np.nan, 0.6])
    assert trials.correct.tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    "cells", [[40, 50, 60], [3, 4, 5], [5e5, 6e5], [0.5] * 9 + [500] * 3, [500, 600, 1.234]]
)
def test_an_unclear_unit_is_a_message(rts, cells):
    with pytest.raises(ns.DataError, match="--unit"):
        rts(cells)


def test_the_unit_option_settles_doubt_but_not_the_impossible(rts):
    assert rts([40, 50], unit="s").tolist() == [40, 50]
    with pytest.raises(ns.DataError, match="cannot be in s"):
        rts([400, 500], unit="s")


def test_a_header_that_contradicts_the_values_is_a_message(read):
    with pytest.raises(ns.DataError, match="--unit"):
        read("RT (ms),acc\n0.5,1\n0.6,1\n")


def test_a_negative_rt_is_reported(rts, capsys):
    with pytest.raises(ns.DataError, match=r"row 3: '-0.2'.*negative.*--min-rt"):
        rts([0.5, -0.2])
    assert rts([0.5, -0.2], min_rt=0).tolist() == [0.5]
    assert "1 row faster than 0 s" in capsys.readouterr().err
    assert_array_equal(rts([0.5, -0.2], no_response=-0.2), [0.5, np.nan])


@pytest.mark.parametrize("cell", ["inf", "#DIV/0!", "about 0.5"])
def test_other_text_is_not_taken_for_a_timeout(rts, cell):
    with pytest.raises(ns.DataError, match=r"row 3.*not a time"):
        rts([0.5, cell])


def test_trimming_keeps_timeouts(rts):
    assert_array_equal(rts([50, 500, 600, 5000, ""], min_rt=0.1, max_rt=2), [0.5, 0.6, np.nan])


def test_errors_piled_at_the_deadline_are_timeouts(table):
    columns = {"rt": [*range(400, 420), 2000, 2000, 2000], "correct": [1] * 20 + [0] * 3}
    assert table(**columns).rt.isna().sum() == 3
    assert table({"no_response": 0}, **columns).rt.isna().sum() == 0
