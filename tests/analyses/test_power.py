import matplotlib.pyplot as plt
import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

import netsim as ns
from netsim.analyses.power import pool, resampling
from netsim.analyses.power.population import Population
from netsim.analyses.selection import select
from netsim.cli import main
from netsim.inference.options import Options

QUICK = {"fix": "s_t", "pool": 24, "trials": 200, "study": ns.Study(jobs=1)}


def counted(drawn, members):
    """From members as [group, study, person] to counts as [group, member, study]."""
    return np.eye(members)[drawn].sum(axis=2).swapaxes(1, 2)


def test_the_rank_tests_agree_with_scipy():
    rng = np.random.default_rng(1)
    values = rng.standard_cauchy((300, 2, 1)) + np.array([[0], [1.2]])
    drawn = np.argsort(rng.random((2, 300, 300)))[..., :12]
    first, second = values[drawn[0], 0, 0], values[drawn[1], 1, 0]
    expected = stats.mannwhitneyu(first, second, axis=1, method="asymptotic").pvalue < 0.05
    assert 0.2 < expected.mean() < 0.8
    assert (resampling.rank_sum(values, 0.05)(counted(drawn, 300), 12)[:, 0] == expected).all()
    expected = stats.wilcoxon(second, axis=1, correction=True, method="approx").pvalue < 0.1
    found = resampling.signed_rank(values[:, 1], 0.1)(counted(drawn[1:], 300), 12)[:, 0]
    assert (found == expected).all()


def test_ties_at_a_bound_keep_the_level():
    rng = np.random.default_rng(2)
    values = np.maximum(rng.normal(-0.7, 1, (120, 1, 1)), 0).repeat(2, axis=1)
    found = resampling.rates(resampling.rank_sum(values, 0.05), np.arange(120) % 12, [60], 2, rng)
    assert found.estimate == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("size", [5, 40, 1000])
def test_the_quadrature_agrees_with_the_comparison(size):
    leads = np.random.default_rng(size).normal(4 / size**0.5, 3, size)
    expected = select(np.c_[leads, 0 * leads]).protected_exceedance[0]
    found = resampling.protected_exceedance(leads, np.ones((size, 1)))
    assert found == pytest.approx(expected, abs=1e-6)


def test_a_default_pool_grows_while_its_error_is_large(monkeypatch):
    seeds = []

    def measure(person, trials):
        seeds.append(person.seeds[0])
        return np.random.default_rng(person.seeds).normal([[0], [0.4]], 1, (2, 3))

    monkeypatch.setattr("netsim.analyses.power.analysis.between", measure)
    options = QUICK | {"subjects": 50}
    held = ns.power("ddm", {"a": 0.02}, **options | {"pool": 120})
    grown = ns.power("ddm", {"a": 0.02}, **options | {"pool": None})
    assert (held.pool.size, grown.pool.size) == (120, 480)
    assert len(set(seeds[120:])) == len(seeds[120:]) == 480
    assert grown.table()["se"][0] < 0.75 * held.table()["se"][0]


def test_the_error_is_the_scatter_over_pools():
    rng, blocks = np.random.default_rng(3), np.arange(120) % 12
    pools = rng.normal(0.4, 1, (120, 100))  # Each column is a pool of its own.
    found = resampling.rates(resampling.signed_rank(pools, 0.05), blocks, [25], 1, rng)
    assert np.sqrt((found.se**2).mean()) == pytest.approx(found.estimate.std(), rel=0.2)


def test_the_population_has_the_centres_and_spreads_that_were_asked_for():
    model = ns.load("ddm", v=0.4)
    people = Population(model, Options(), ["easy", "hard"], {"a": 0.06, "v[hard]": 0.2})
    people.set_change({"a": 0.02, "v[hard]": -0.1}, {"v": 0})
    scores = stats.norm.ppf((np.arange(400) + 0.5) / 400)[:, None, None] * [[1] * 3, [0] * 3]
    before = [people.person(each).params for each in scores]
    assert np.std([each["a"] for each in before]) == pytest.approx(0.06, rel=0.02)
    assert np.std([each["v[hard]"] for each in before]) == pytest.approx(0.2, rel=0.01)
    typical = people.person(np.zeros((2, 3)), is_changed=True).params
    assert [typical[k] for k in ("a", "v[easy]", "v[hard]")] == pytest.approx([0.149, 0.4, 0.3])


def test_the_evidence_is_that_of_a_fit():
    options = Options(fix={"s_t": None})
    people = Population(ns.load("ddm"), options, ["default"], {})
    person = pool.Person(people, np.ones((2, 3)), [1, 2])
    found = pool.evidence(person, 200, [(people.model, o) for o in (options, Options(free=["z"]))])
    plain, biased = (ns.fit("ddm", person.trials(200), fix="s_t", free=k) for k in ([], "z"))
    assert found[0] - found[1] == pytest.approx((biased.bic - plain.bic) / 2, abs=0.01)


@pytest.fixture(scope="module")
def between():
    """Non-decision time is measured so well that only its spread between people counts."""
    return ns.power("ddm", {"ter": 0.03}, spread={"ter": 0.05}, **QUICK | {"pool": 96})


def test_power_between_groups_against_the_textbook(between):
    sigma = np.sqrt(np.log(0.5 + np.sqrt(0.25 + (0.05 / 0.301) ** 2)))
    effect, table = np.log(0.331 / 0.301) / sigma * (3 / np.pi) ** 0.5, between.table()
    df, shift = 2 * table["subjects"] - 2, effect * np.sqrt(table["subjects"] / 2)
    assert table["power"].tolist() == pytest.approx(
        stats.nct.sf(stats.t.isf(0.025, df), df, shift), abs=0.04
    )
    assert between.needed()["subjects"][0] == pytest.approx(2 * 2.8**2 / effect**2 + 1, abs=5)
    assert between.needed(0.9)["subjects"][0] > between.needed()["subjects"][0]
    assert between.false_alarms()["rate"].between(0.035, 0.065).all()


def test_power_within_people_against_the_textbook():
    options = {"design": "within", "change_spread": {"ter": 0.04}, "subjects": [20, 40]}
    table = ns.power("ddm", {"ter": 0.02}, **options, **QUICK | {"pool": 48}).table()
    sigma = np.sqrt(np.log(0.5 + np.sqrt(0.25 + (0.04 / 0.321) ** 2)))
    rng = np.random.default_rng(1)
    for size, found, se in table[["subjects", "power", "se"]].to_numpy():
        changes = 0.321 * np.exp(rng.normal(0, sigma, (2000, int(size)))) - 0.301
        p = stats.wilcoxon(changes, axis=1, correction=True, method="approx").pvalue
        assert found == pytest.approx((p < 0.05).mean(), abs=0.02 + 2 * se)
        assert se < 0.08


@pytest.mark.parametrize("design", ["between", "within"])
def test_no_change_is_found_one_time_in_twenty(design):
    result = ns.power("ddm", {"v": 0}, design=design, subjects=[20, 80], **QUICK)
    assert result.table()["power"].between(0.035, 0.06).all()
    assert result.needed()["subjects"].isna().all()
    assert "80 subjects are too few" in repr(result)


def test_models_that_everyone_tells_apart_need_seven_people():
    models = {"fast": ns.load("ddm", ter=0.2), "slow": ns.load("ddm", ter=0.5)}
    result = ns.power(models, subjects=[6, 7], **QUICK | {"fix": ["s_t", "ter"]})
    assert result.table()["power"].tolist() == [0, 1, 0, 1]
    assert result.needed()["subjects"].tolist() == [7, 7]
    assert not result.table()["misled"].any()
    assert ns.plots.power(result)[1].get_title() == "slow against fast"
    plt.close("all")


def test_the_figure_and_the_report(between):
    (panel,) = ns.plots.power(between)
    assert panel.lines[0].get_ydata().tolist() == between.curves()["power"].tolist()
    assert list(ns.report(between).tables) == ["needed", "power", "population"]
    plt.close("all")


def test_the_command_gives_the_same_numbers():
    line = "power ddm --change a=0.02 --subjects 10,20 --trials 200 --pool 24 --fix s_t --jobs 1"
    printed = CliRunner().invoke(main, [*line.split(), "--csv"]).stdout.splitlines()
    table = ns.power("ddm", {"a": 0.02}, subjects=[10, 20], **QUICK).table()
    assert printed[0] == "parameter,change,trials,subjects,power,se"
    assert [float(row.split(",")[4]) for row in printed[1:]] == table["power"].tolist()


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        ("ddm", {}, "one model and a change"),
        (["ddm", "dmc"], {"change": {"a": 0.1}}, "one model and a change"),
        (["ddm", "dmc"], {"design": "within"}, "design is for a change"),
        ("ddm", {"change": "a"}, "as a mapping"),
        ("ddm", {"change": {"tre": 0.1}}, "ter"),
        ("ddm", {"change": {"v[hard]": 0.1}}, r"v\[hard\]"),
        ("ddm", {"change": {"ter": 30}}, "seconds"),
        ("ddm", {"change": {"a": -1}}, "outside its range"),
        ("ddm", {"change": {"a": np.nan}}, "must be a number"),
        ("ddm", {"change": {"a": 0.1}, "fix": "a"}, "both fixed and free"),
        ("ddm", {"change": {"a": 0.1}, "spread": {"a": -1}}, "from 0 up"),
        ("ddm", {"change": {"a": 0.1}, "spread": {"ter": 50}}, "seconds"),
        ("ddm", {"change": {"a": 0.1}, "change_spread": {"a": 1}}, "design='within'"),
        ("ddm", {"change": {"a": 0.1}, "design": "withn"}, "within"),
        ("ddm", {"change": {"a": 0.1}, "subjects": [1]}, "from 3 up"),
        ("ddm", {"change": {"a": 0.1}, "subjects": 10**6}, "limit"),
        ("ddm", {"change": {"a": 0.1}, "trials": []}, "empty"),
        ("ddm", {"change": {"a": 0.1}, "alpha": 5}, "alpha"),
        ("dmc", {"change": {"tau": 0.01}, "conditions": "neutral"}, "makes no difference"),
    ],
)
def test_bad_calls(models, options, message):
    with pytest.raises(ns.NetsimError, match=message):
        ns.power(models, **{"pool": 24, "trials": 40} | options)


def test_a_memory_starts_anew_in_each_session():
    # Each error slows all the later trials, so one that crossed into a session would shift its ter.
    net = ns.load("ddm", v=0.1)
    errors = net.memory("errors")
    net.after_trial(errors=errors + 1 - ns.correct)
    model = net.set(ter=ns.Param("first", 0.3, (0, 1)) + 0.005 * errors)
    options = QUICK | {"subjects": 10, "trials": 30, "fix": ["v", "a", "s_t"]}
    result = ns.power(model, {"first": 0.002}, design="within", **options)
    assert result.table()["power"].item() < 0.5
