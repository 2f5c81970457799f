import numpy as np
import pandas as pd
import pytest

import netsim as ns


@pytest.fixture(scope="session")
def simulated():
    """A function from a model and each person's values to their trials."""

    def simulate(model, values, trials, seed=0, **traits):
        tables = [
            ns.simulate(ns.load(model).set(**own) if isinstance(model, str) else model.set(**own),
                        trials, seed=1000 * seed + k)
            .assign(subject=str(k + 1), **{name: each[k] for name, each in traits.items()})
            for k, own in enumerate(pd.DataFrame(values).to_dict("records"))
        ]  # fmt: skip
        return pd.concat(tables, ignore_index=True)

    return simulate


@pytest.fixture(scope="session")
def people(simulated):
    """Eight people in two groups, with two blocks each."""
    rng = np.random.default_rng(1)
    values = {"v": rng.normal(0.25, 0.05, 8), "a": rng.lognormal(np.log(0.11), 0.15, 8)}
    trials = simulated("ddm", values, 60, age=["young", "old"] * 4, iq=[90, 95, 99, 120] * 2)
    return trials.assign(block=np.tile(["b10", "b2"], len(trials) // 2))


@pytest.fixture(scope="session")
def quick():
    """Options under which a fit takes a fraction of a second, and does not converge."""
    return {"fix": {"s_t": 0}, "max_iterations": 60, "study": ns.Study(jobs=1), "seed": 1}


@pytest.fixture(scope="session")
def group(people, quick):
    return ns.hierarchical("ddm", people, between=["age", "iq"], vary={"a": "block"}, **quick)
