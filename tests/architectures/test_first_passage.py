"""The diffusion models against distributions from independent solvers."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import netsim as ns

TESTS = Path(__file__).parents[1]
REFERENCE = pd.read_csv(TESTS / "reference/first_passage.csv").groupby(["model", "params"])


@pytest.mark.parametrize(("name", "params"), list(REFERENCE.groups))
def test_distributions_match_the_reference(name, params):
    values = {key: float(value) for key, value in (each.split("=") for each in params.split())}
    prediction = ns.predict(ns.load(name, **values))
    for condition, rows in REFERENCE.get_group((name, params)).groupby("condition"):
        for correct, kind in ((True, "correct"), (False, "error")):
            arguments = rows["rt"], condition, correct
            cdf, pdf = prediction.cdf(*arguments), prediction.pdf(*arguments)
            np.testing.assert_allclose(cdf, rows[f"cdf_{kind}"], rtol=0, atol=1e-4)
            np.testing.assert_allclose(pdf, rows[f"pdf_{kind}"], rtol=0.02, atol=0.001)


@pytest.mark.parametrize("number", range(9))
def test_the_full_model_matches_stan(number, shared_data):
    row = pd.read_csv(shared_data / "wiener_full_stan.csv").iloc[number]
    variability = {"eta": row.sv, "s_z": row.sw * row.a, "s_t": row.st0}
    model = ns.load("ddm", s=1, a=row.a, v=row.v, z=row.w, ter=row.t0 + row.st0 / 2, **variability)
    density = ns.predict(model).pdf(row.rt, correct=True)
    assert np.log(density) == pytest.approx(row.log_density_upper, abs=1e-4)


def test_ddm_has_the_textbook_accuracy_and_mean():
    a, v, s, ter = 0.11, 0.2, 0.1, 0.25
    row = ns.predict(ns.load("ddm", a=a, v=v, ter=ter)).summary().iloc[0]
    assert row.accuracy == pytest.approx(1 / (1 + np.exp(-a * v / s**2)), abs=1e-6)
    assert row.mean_rt == pytest.approx(ter + a / (2 * v) * np.tanh(a * v / (2 * s**2)), abs=1e-5)


def test_dstp_that_cannot_tell_the_phases_apart_is_the_ddm():
    rts, same = np.linspace(0.3, 1.2, 30), {"a": 0.12, "ter": 0.3}
    dstp = ns.predict(ns.load("dstp", mu_tar=0.1, mu_fl=0.2, mu_rs2=0.3, **same), "congruent")
    ddm = ns.predict(ns.load("ddm", v=0.3, **same))
    np.testing.assert_allclose(dstp.cdf(rts, correct=True), ddm.cdf(rts, correct=True), atol=1e-4)


def test_dstp_gets_no_drift_from_a_neutral_flanker_even_once_selected():
    model = ns.load("dstp", mu_ss=0)
    selection, decision = model.accumulators.values()
    watched = {"chosen": selection.outcome, "drift": decision.drift}
    drifts = ns.record(model, watched, "neutral", trials=20, seed=1).groupby("chosen")["drift"]
    assert drifts.median().to_dict() == pytest.approx({-1: 0, 0: 0.108, 1: 0.414})
