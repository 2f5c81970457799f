import numpy as np
import pandas as pd
import pytest

import netsim as ns
from netsim.analyses.doublepass.curves import AgreementCurves

# From an independent implementation, at accuracies of 0.5 to 0.9.
EXPECTED = {
    0.00: [0.5000, 0.5200, 0.5800, 0.6800, 0.8200],
    0.05: [0.5263, 0.5442, 0.5984, 0.6903, 0.8229],
    0.10: [0.5809, 0.5955, 0.6400, 0.7170, 0.8324],
    0.15: [0.6364, 0.6483, 0.6850, 0.7491, 0.8471],
    0.20: [0.6839, 0.6940, 0.7249, 0.7793, 0.8630],
}


def test_the_reference_table():
    model = ns.load("ddm", a=0.111, s_z=0.067)
    curves = ns.agreement_curves(model, list(EXPECTED), [0.5, 0.6, 0.7, 0.8, 0.9])
    assert curves["agreement"].to_numpy() == pytest.approx(np.ravel([*EXPECTED.values()]), abs=2e-4)


@pytest.mark.parametrize(("name", "condition"), [("ddm", None), ("spotlight", "incongruent")])
def test_a_models_own_point_is_on_its_curve(name, condition):
    model = ns.split_eta(ns.load(name), 0.2, 0.15)
    point = ns.agreement(model, condition).iloc[0]
    curve = ns.agreement_curves(model, [0.2], [point["accuracy"]], condition)
    assert curve["agreement"][0] == pytest.approx(point["agreement"], abs=3e-4)


def test_the_reading_is_right_only_without_internal_variability(subject):
    curves = AgreementCurves(subject(0, 0), "hard")
    pure, mixed = (ns.agreement(subject(0.1, sd)).assign(pairs=1) for sd in (0, 0.11))
    assert curves.reading(pure) == pytest.approx(0.1, abs=5e-4)
    assert curves.reading(mixed) < 0.08


def test_readings_off_the_curves():
    def reading(accuracy, agreement):
        point = pd.DataFrame({"accuracy": [accuracy], "agreement": agreement, "pairs": 9})
        return AgreementCurves(ns.load("ddm")).reading(point)

    assert reading(0.7, 0.55) == 0
    assert np.isnan(reading(0.7, 1))
    assert np.isnan(reading(1, 1))


def test_bad_input():
    with pytest.raises(ns.ModelError, match="Say which condition: congruent"):
        ns.agreement_curves(ns.load("spotlight"))
    with pytest.raises(ns.ModelError, match="accuracy=80 is impossible"):
        ns.agreement_curves(ns.load("ddm"), accuracy=[80])
