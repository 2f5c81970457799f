"""Random declarations against the reference: none may miss the stated accuracy unannounced.

NETSIM_DECLARATIONS=2000 runs that many, and `pytest -s` prints the tally. A range of seeds, such as
5000:7000, is taken too.
"""

import os
from collections import Counter

import numpy as np

import netsim as ns

from .declarations import Declaration

SEEDS = range(*map(int, os.environ.get("NETSIM_DECLARATIONS", "40").split(":")))
TOLERANCES = {
    "Wiener series": 1e-6,
    "first-passage solver": 1e-4,
    "coupled first-passage densities": 1e-4,
}


def error_of(prediction, declaration, tolerance):
    """The reference errs too, so it is refined until the two plainly agree or it is very fine."""
    for fineness in (1, 2, 4, 8):
        times, expected = declaration.expected(fineness)
        cdfs = [prediction.cdf(times, response=name) for name in ("upper", "lower")]
        error = abs(cdfs - expected).max()
        if error < tolerance * (0.5 if fineness < 4 else 1):
            break
    return error


def test_no_declaration_misses_the_stated_accuracy_unannounced():
    methods, worst, misses = Counter(), Counter(), []
    for seed in SEEDS:
        declaration = Declaration(seed)
        prediction = ns.predict(declaration.model(), trials=8)
        methods[prediction.method] += 1
        if prediction.is_simulated:
            assert ", because " in prediction.method
            continue
        method = prediction.method.partition(",")[0]
        error = error_of(prediction, declaration, TOLERANCES[method])
        worst[method] = np.fmax(worst[method], error)
        if not error < TOLERANCES[method]:
            misses.append((seed, declaration.parts, error))
    print(f"\n{dict(methods)}\nWorst errors: {dict(worst)}")
    assert not misses
    assert sum(methods[name] for name in TOLERANCES) >= 0.97 * len(SEEDS)
