"""The posterior against one that was computed independently."""

import numpy as np
import pytest

import netsim as ns

# Means and SDs of the posterior for the flanker data of Ulrich et al. (2015), on the scales
# log a, log ter, v and v. EMC2 agrees with them within 0.1 SD once its floor is lowered.
MEANS = [0.238, -1.410, 4.068, 2.950], [0.045, 0.043, 0.292, 0.193]
SDS = [0.173, 0.169, 1.129, 0.738], [0.035, 0.034, 0.224, 0.149]
CORRELATION = 0.765, 0.124


def test_the_ddm_matches_the_reference_posterior(shared_data):
    trials = ns.read_trials(shared_data / "flanker_ulrich2015.csv")
    priors = {
        "v": ns.Prior(centre=(2, 3), spread=1),
        "a": ns.Prior(centre=(1, 1), spread=0.3),
        "ter": ns.Prior(centre=(0.3, 1), spread=0.3),
    }
    group = ns.hierarchical(
        ns.load("ddm").set(s=1), trials[trials["rt"] >= 0.2], fix={"s_t": 0}, contaminants=0,
        priors=priors, correlation_df=2, ess=1500, seed=1, study=ns.Study(jobs=1),
    )  # fmt: skip
    assert group.converged
    assert group.names == ["a", "ter", "v[congruent]", "v[incongruent]"]
    posterior = group.posterior
    found = [
        (posterior.coefficients[:, :, 0], MEANS),
        (np.sqrt(posterior.covariance.diagonal(axis1=2, axis2=3)), SDS),
        (group.sample.correlations["v[congruent]", "v[incongruent]"], CORRELATION),
    ]
    for draws, (means, sds) in found:
        assert np.abs((draws.mean(axis=(0, 1)) - means) / sds).max() < 0.1
        assert draws.std(axis=(0, 1)) == pytest.approx(sds, rel=0.1)
