"""Models as JSON files."""

import functools
import json
import operator

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import netsim as ns
from netsim.catalogue import registered
from netsim.cli import main


def awkward():
    """Names that are no identifiers, shared draws and noise, and a rule that modules share."""
    net = ns.Network('an "odd" name, é', step=ns.Param("t", 0.01), duration=0.5)
    rule, draw, flicker = ns.leaky(ns.Param("lambda", 2), noise=0.3), ns.normal(0.2), ns.noise()
    low = net.module("low: 'x'", [("a", 1), ("b", 2.5), np.int64(3)], rule, bias={"3": 0.1})
    high = net.module("f1", ["π", "\\"], rule, noise=ns.Param("f1", 0.1), start=ns.uniform(0.1))
    own = ns.rule(lambda x, net, shown: x + 0.1 * (net - x) ** 3 - shown * ns.noise(), ns.tanh)
    net.module("own", 2, own, bias=low["3"], sends=lambda a: (-2) ** ns.floor(a), level=4)
    net.connect(low, high, ns.matrix([[1, -2], [0.5, 0], [1e-9, 3]], ns.Param("my weight", 1)))
    net.connect(high, net.modules["own"], ns.one_to_one(flicker))
    net.respond(ns.hazards({"π": high["π"] / 9, "no": high.total([-0.1, 0.2]) + flicker / 99}), 0.2)
    net.condition("one, two", ns.stimulus(low, 1 + draw), ns.stimulus(high, draw, 0.02, 0.1))
    net.condition("", ns.stimulus(low, [1, 2, 3], ns.Factor("soa", 0)), correct="π", soa=-0.1)
    net.signal(energy=-(high["π"] * high["\\"]))
    net.report(ratio=ns.Param("lambda") / ns.Param("unit", 2, (0, np.inf), by="group"))
    return net.set(deadline=0.6, **{"f1[one, two]": 0.3})


def reloaded(model, folder):
    model.save(folder / "model.json", overwrite=True)
    return ns.load(folder / "model.json")


@pytest.mark.parametrize("name", ["awkward", *registered("architectures")])
def test_a_model_comes_back_whole(name, tmp_path):
    model = awkward() if name == "awkward" else ns.load(name)
    again = reloaded(model, tmp_path)
    assert (again.freeze(), repr(again), type(again)) == (model.freeze(), repr(model), type(model))
    ours, theirs = (ns.simulate(each, 20, 1, method="steps") for each in (model, again))
    assert ours.equals(theirs)


LEAVES = [ns.Param("p", 1), ns.Factor("state", 2), ns.t, ns.normal(1), ns.beta(0.1, 0.5)]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv, operator.pow, operator.lt]
BINARY += [operator.ge, operator.eq, operator.ne, ns.minimum, lambda x, y: ns.where(x, y, x)]
UNARY = [
    operator.neg,
    abs,
    ns.exp,
    ns.log,
    ns.cos,
    ns.normal_cdf,
    lambda x: -(1.5**x),
    lambda x: (-1.5) ** x,
]
NUMBERS = st.floats(-1e20, 1e20)
FORMULAS = st.recursive(
    st.sampled_from(range(len(LEAVES))).map(LEAVES.__getitem__),
    lambda terms: (
        st.builds(lambda f, x: f(x), st.sampled_from(UNARY), terms)
        | st.builds(lambda f, x, y: f(x, y), st.sampled_from(BINARY), terms, terms | NUMBERS)
    ),
    max_leaves=12,
)


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(FORMULAS.map(lambda formula: [formula]))
def test_any_formula_comes_back_the_same(tmp_path_factory, drift):
    model = ns.diffusion(drift[0])
    assert reloaded(model, tmp_path_factory.getbasetemp()).freeze() == model.freeze()


def test_a_sum_of_thousands_and_a_formula_that_doubles_at_each_level(tmp_path):
    net = ns.Network()
    m = net.module("m", 2000, ns.leaky())
    doubling = functools.reduce(lambda x, _: x * x + x, range(100), ns.t)
    net.respond(ns.hazards({"sum": sum(m), "doubling": doubling}))
    assert reloaded(net, tmp_path).freeze() == net.freeze()


def test_a_reloaded_slam_takes_new_schemes(tmp_path):
    models = [ns.load("slam"), reloaded(ns.load("slam"), tmp_path)]
    for model in models:
        model.scheme("new", correct="blue").name("colour").show(colour="blue", position="left")
    assert models[0].freeze() == models[1].freeze()


def test_every_way_of_running_takes_a_file(tmp_path):
    ns.load("ddm", v=0).save(path := tmp_path / "my.py model.JSON")
    assert ns.predict(path).probability(correct=True) == pytest.approx(0.5)
    assert ns.load(str(path), v=0.383).freeze() == ns.load("ddm").freeze()
    result = CliRunner().invoke(main, ["predict", str(path), "--set", "v=0.383"])
    assert result.output == CliRunner().invoke(main, ["predict", "ddm"]).output != ""
    with pytest.raises(ns.UnknownNameError, match="no file"):
        ns.load(tmp_path / "absent.json")


def test_no_file_is_replaced_unasked(tmp_path):
    (path := tmp_path / "model.json").write_text("mine")
    with pytest.raises(ns.DataError, match="overwrite=True"):
        ns.load("ddm").save(path)
    assert path.read_text() == "mine"
    with pytest.raises(ns.DataError, match="cannot be written"):
        ns.load("ddm").save(tmp_path / "absent" / "model.json")


def test_a_python_function_is_not_dropped(tmp_path):
    model = ns.load("lca")
    model.condition("own", starts=lambda rng, n: ns.Starts(rng.random((n, 3))))
    with pytest.raises(ns.ModelError, match=r"'own'.*ns\.probes"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def edited(folder, edit, model=None):
    (model or ns.load("cohen-stroop")).save(path := folder / "model.json", overwrite=True)
    content = json.loads(path.read_text("utf-8"))
    edit(content["model"])
    path.write_text(json.dumps(content), "utf-8-sig")  # As Notepad may save it
    return ns.load(path)


def test_an_edit_by_hand_takes_effect(tmp_path):
    def edit(model):
        model["parameters"]["a"]["value"] = 0.1
        model["accumulators"]["decision"]["drift"] = "where(t > 0.1, v, -v) + normal(eta, 0)"

    expected = ns.diffusion(ns.where(ns.t > 0.1, 0.383, -0.383), a=0.1, ter=0.301)
    found = edited(tmp_path, edit, ns.load("ddm"))
    assert ns.predict(found).mean_rt() == pytest.approx(ns.predict(expected).mean_rt())


def first(section):
    return next(iter(section.values()))


DAMAGE = {
    "unknown field `colour`": lambda m: m.update(colour=1),
    r"unknown field `nois` - at `\$.model.accumulators": lambda m: first(m["accumulators"]).update(
        nois=1
    ),
    "missing required field `deadline`": lambda m: m.pop("deadline"),
    "missing required field `onset`": lambda m: first(m["conditions"])["stimuli"][0].pop("onset"),
    "Invalid value 'relay'": lambda m: m["response"].update(kind="relay"),
    "Expected `str`": lambda m: m.update(name=3),
    "In parameters.a: a=-1 is impossible": lambda m: m["parameters"]["a"].update(value=-1),
    "in terms of itself": lambda m: m["parameters"]["a"].update(value="2 * a"),
    "Did you mean 'ter'": lambda m: m.update(nondecision="terr"),
    "no parameter 'other'": lambda m: m.update(nondecision="parameter('other')"),
    "In links.0: There is no element": lambda m: m["links"][0].update(
        senders=["pink"], receivers=["red"]
    ),
    "as many senders": lambda m: m["links"][0]["senders"].append("red"),
    "no module 'none'": lambda m: m["links"][0].update(source="none"),
    "no response 'pink'": lambda m: first(m["conditions"]).update(correct="pink"),
    "no accumulator 'other'": lambda m: m["response"].update(accumulator="other"),
    "must have shape": lambda m: first(m["modules"]).update(bias="each([1, 2, 3, 4, 5, 6, 7])"),
    "milliseconds": lambda m: m.update(deadline=1500),
    "is no formula": lambda m: m.update(nondecision="ter +"),
    "not allowed": lambda m: m.update(nondecision="exp(1, 2)"),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_damage_is_named(message, tmp_path):
    with pytest.raises(ns.DataError, match=rf"model\.json cannot be read.*{message}"):
        edited(tmp_path, DAMAGE[message])


@pytest.mark.parametrize(
    "formula",
    ["open({path!r}, 'w')", "ter.__class__", "each([open({path!r}, 'w')])", "(lambda: 1)()"],
)
def test_a_formula_is_never_run(formula, tmp_path):
    text = formula.format(path=str(tmp_path / "made"))
    with pytest.raises(ns.DataError, match="not allowed"):
        edited(tmp_path, lambda m: m.update(nondecision=text))
    assert not (tmp_path / "made").exists()


def test_a_class_that_is_not_installed_leaves_a_plain_network(tmp_path):
    found = edited(tmp_path, lambda m: m.update(builder="elsewhere"))
    assert (type(found), found.freeze()) == (ns.Network, ns.load("cohen-stroop").freeze())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cut short"),
        (b'{"format": "netsim model", "version": 2, "model": {"na', "cut short"),
        (b"\xff\xfe\x00", "UTF-8"),
        (b'[{"rt": 1}]', '"format"'),
        (b'{"format": "netsim model"}', "version"),
        (b'{"format": "netsim model", "version": 3}', "newer"),
    ],
)
def test_other_files_are_refused(content, message, tmp_path):
    (tmp_path / "other.json").write_bytes(content)
    with pytest.raises(ns.DataError, match=message):
        ns.load(tmp_path / "other.json")
