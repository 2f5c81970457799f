"""The leaky competing accumulator (Usher & McClelland, 2001).

The default values are an illustration, not a published fit.
"""

from math import inf

import netsim as ns


def lca(choices: int = 3) -> ns.Network:
    """The leaky competing accumulator: noisy, leaky units inhibit each other up to a threshold."""
    inputs = [
        ns.Param(f"input_{k + 1}", max(2.5 - k / 2, 0), (0, 12), widens=True)
        for k in range(choices)
    ]
    leak = ns.Param("leak", 0.5, (0, 10), free=False, widens=True)
    inhibition = ns.Param("inhibition", 0.5, (0, 10), free=False, widens=True)
    noise = ns.Param("noise", 0.5, (0.05, 3), free=False, valid=(0, inf), widens=True)
    level = ns.Param("threshold", 1, (0.1, 4), valid=(1e-6, inf), widens=True)
    ter = ns.Param("ter", 0.2, (0, 1.5), valid=(0, inf), seconds=True, widens=True)

    net = ns.Network("lca", step=0.001, duration=10)
    names = [str(k + 1) for k in range(choices)]
    units = net.module("units", names, ns.leaky(leak, noise=noise), inhibition=inhibition)
    net.respond(ns.threshold(units, level), nondecision=ter)
    net.condition("default", *map(ns.stimulus, units, inputs), correct="1")
    return net
