import numpy as np
import pandas as pd
import pytest

import netsim as ns


@pytest.fixture(scope="package")
def options():
    """With only the drift free, each person's likelihood is exactly normal."""
    priors = {"v": ns.Prior(centre=(0.3, 0.2), spread=0.05, effect=0.1)}
    held = {"fix": ["a", "ter", "s_t"], "contaminants": 0, "max_rt": np.inf}
    return held | {"priors": priors, "between": "age", "seed": 1, "study": ns.Study(jobs=1)}


@pytest.fixture(scope="package")
def trials():
    rng, parts = np.random.default_rng(5), []
    for person in range(12):
        drift = rng.normal(0.3 - 0.02 * (person % 2), 0.04)
        for k, condition in enumerate(["congruent", "incongruent"]):
            own = ns.simulate(ns.load("ddm", v=drift - 0.15 * k), 40, 2 * person + k)
            parts.append(own.assign(subject=person, condition=condition, age="ab"[person % 2]))
    return pd.concat(parts, ignore_index=True)


@pytest.fixture(scope="package")
def pooled(trials, options):
    """One drift for both conditions, which is wrong."""
    return ns.hierarchical("ddm", trials, vary={"v": []}, **options)


@pytest.fixture(scope="package")
def split(trials, options):
    return ns.hierarchical("ddm", trials, **options)
