import pickle

import pytest

import netsim as ns
from netsim.catalogue import registered


def fading():
    return ns.diffusion(ns.Param("k", 0.4, (0, 1)) * ns.exp(-ns.t), "fading")


def test_meanings_are_saved_pickled_and_part_of_the_digest(tmp_path):
    model = fading().describe(k="initial drift")
    model.save(tmp_path / "model.json")
    for twin in (ns.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert twin.meanings["k"] == "initial drift"
        assert twin.freeze() == model.freeze() != fading().freeze()


def test_mistakes_are_refused():
    with pytest.raises(ns.UnknownNameError, match="Did you mean 'ter'"):
        fading().describe(terr="delay")
    with pytest.raises(ns.ModelError, match="in a few words"):
        fading().describe(k=3)


def test_a_customary_name_has_its_meaning_only_in_its_usual_part():
    net = ns.Network("odd", step=0.01, duration=1)
    units = net.module("units", ["x", "y"], ns.leaky())
    net.respond(ns.threshold(units, ns.Param("s_t", 0.1)), nondecision=ns.Param("ter", 0.2))
    assert net.meanings == {"ter": "non-decision time"}


@pytest.mark.parametrize("name", sorted(registered("architectures")))
def test_every_built_in_parameter_is_described(name):
    model = ns.load(name)
    used = {key.partition("[")[0] for key in model.params}
    factors = {key for key, each in model.declared.items() if isinstance(each, ns.Factor)}
    assert used - factors <= set(model.meanings)


def test_a_methods_paragraph_uses_them():
    text = ns.methods(ns.fit("ddm", ns.simulate("ddm", 100, seed=1), starts=1)).text
    assert "were boundary separation (a), non-decision time (ter), drift rate (v" in text
    assert "s = 0.1 (diffusion coefficient)" in text
