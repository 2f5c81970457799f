import json

import pytest

import netsim as ns
from netsim.explorer.state import opened
from netsim.explorer.view import Exploration

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def explore():
    """Opens a model with no server, and returns a function from an action to the page's view."""

    def start(model, trials=None, **options):
        exploration = Exploration(
            opened(ns.load(model) if type(model) is str else model, trials, options)
        )

        def act(action):
            return json.loads(exploration.act(action))

        act.exploration = exploration
        return act

    return start


@pytest.fixture
def marked_up():
    """A network in which every label is HTML."""
    net = ns.Network(f"net{MARKUP}", step=0.01, duration=1)
    units = net.module(f"m{MARKUP}", [f"a{MARKUP}", "__proto__"], ns.leaky(), noise=0.05)
    net.respond(ns.threshold(units, ns.Param(f"p{MARKUP}", 0.1, (0.05, 0.5))), nondecision=0.2)
    for name in (f"c{MARKUP}", "other"):
        net.condition(name, ns.stimulus(units[f"a{MARKUP}"], 1), correct=f"a{MARKUP}")
    return net.describe(**{f"p{MARKUP}": f"level{MARKUP}"})
