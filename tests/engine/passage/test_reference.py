"""The tests' own solver, against stored solutions that were made without it or netsim."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.special import ndtr

from . import reference

STORED = pd.read_csv(Path(__file__).parents[2] / "reference/first_passage.csv")
STORED = STORED[STORED.condition.isin(["default", "incongruent"])].groupby(["model", "params"])


def spotlight(p, width):
    """The drift from incongruent flankers."""
    return p * (1 - 4 * ndtr(-0.5 / width))


def process_of(name, given):
    p, a, start = given.get("p"), given["a"], np.array([given.get("z", 0.5)])
    selector = None
    if name == "ddm":
        drifts = [lambda t: given["v"]]
    elif name == "spotlight":
        drifts = [lambda t: spotlight(p, np.maximum(given["sd_a"] - given["r_d"] * t, 0.001))]
    elif name == "dual-process":
        drifts = [lambda t: np.where(t < given["t_s"], spotlight(p, given["sd_a"]), p)]
    else:
        values = given["mu_tar"] - given["mu_fl"], given["mu_rs2"], -given["mu_rs2"]
        drifts = [lambda t, value=value: value for value in values]
        selector = reference.Process(
            [lambda t: given["mu_ss"]], lambda t: given["c"], lambda t: 0.1
        )
    return reference.Process(drifts, lambda t: a, lambda t: 0.1, start, selector=selector)


def plain_cases():
    for name, params in STORED.groups:
        given = {key: float(value) for key, value in (each.split("=") for each in params.split())}
        if not {"eta", "s_z", "s_t", "p_outer"}.intersection(k for k in given if given[k]):
            yield pytest.param(name, given, STORED.get_group((name, params)), id=f"{name} {params}")


@pytest.mark.parametrize(("name", "given", "rows"), list(plain_cases()))
def test_the_reference_matches_the_stored_solutions(name, given, rows):
    asked, expected = rows.rt.to_numpy() - given["ter"], rows[["cdf_correct", "cdf_error"]].T
    times = reference.time_grid(asked.max(), [(0, given.get("t_s", 0), 1)], fineness=2)
    cdfs = reference.finite_differences(process_of(name, given), times, 200)
    np.testing.assert_allclose(CubicSpline(times, cdfs, axis=1)(asked), expected, atol=1e-5, rtol=0)
    if name == "ddm":
        cdfs = reference.mirror_images(asked, given["v"], given["a"], 0.1, given["z"])
        np.testing.assert_allclose(cdfs, expected, atol=2e-7, rtol=0)
