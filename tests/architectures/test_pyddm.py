"""The conversion to PyDDM that the docs give. PyDDM's own grid limits the agreement."""

import numpy as np
import pytest

import netsim as ns

pyddm = pytest.importorskip("pyddm")


@pytest.mark.parametrize("scale", [1, 10])
@pytest.mark.parametrize(("z", "s_z", "s_t"), [(0.6, 0, 0.1), (0.5, 0.03, 0)])
def test_converted_parameters_give_the_same_distribution(scale, z, s_z, s_t):
    v, a, ter = 0.2, 0.12, 0.3
    theirs = pyddm.Model(
        drift=pyddm.DriftConstant(drift=v * scale),
        noise=pyddm.NoiseConstant(noise=0.1 * scale),
        bound=pyddm.BoundConstant(B=a / 2 * scale),
        IC=pyddm.ICRange(sz=s_z / 2 * scale) if s_z else pyddm.ICPointRatio(x0=2 * z - 1),
        overlay=pyddm.OverlayNonDecisionUniform(nondectime=ter, halfwidth=s_t / 2),
        dx=0.0002 * scale,
        dt=0.0005,
        T_dur=3,
    )
    solution = theirs.solve()
    ours = ns.predict(ns.load("ddm", v=v, a=a, z=z, ter=ter, s_z=s_z, s_t=s_t))
    for choice in ("correct", "error"):
        expected = ours.cdf(theirs.t_domain(), correct=choice == "correct")
        np.testing.assert_allclose(solution.cdf(choice), expected, rtol=0, atol=0.002)
