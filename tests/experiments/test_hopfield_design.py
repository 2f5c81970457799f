import functools

from netsim.experiments.hopfield_stroop import FROM_TARGET, _design

import netsim as ns


def test_the_extra_condition_is_the_model_with_attention_from_the_target():
    load = functools.partial(ns.load, "hopfield-stroop")
    other = load(memory_set=3, attention_from="target")
    other.condition(FROM_TARGET, starts=other.conditions["incongruent"].starts)
    found = _design(load, 3, 4)[1].query("condition == @FROM_TARGET")
    expected = ns.simulate(other, len(found), 3, FROM_TARGET)
    for column in ("response", "correct", "rt", "attention"):
        assert found[column].tolist() == expected[column].tolist()
