"""What SLAM's default weights must do beyond the paper's tables, even when they are nudged."""

import dataclasses
import functools
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

import netsim as ns

from .slam_tables import with_schemes

WEIGHTS = [
    "decay",
    *(f"{level}_rivalry" for level in ("mapping", "feature", "motor", "word")),
    *(
        f"{link}_{sign}"
        for link in ("up", "down", "motor", "word", "word_down")
        for sign in ("excite", "inhibit")
    ),
]
NUDGE = 0.05  # Each weight goes up or down by this share.
LEAST_CORRECT = 0.8

_MOST_NUDGES = 1000
_COLOURS = ("red", "blue", "green", "yellow", "purple", "orange")
# Times are iterations of 25 ms. The paper's Stroop stimuli last 4, and a trial 80.
_FLASH, _STAYS_ON = 4, 100
_EXPOSURES = (1, 2, 5, 8, 20, _STAYS_ON)
_SOAS = (-16, -12, -8, -4, 4, 8, 12, 16)
_INPUT, _CUE = 0.4, 0.05  # The paper's strengths
_ORDER = ("congruent", "neutral", "incongruent")

_Line = tuple[str, float, int, int]  # An element's code, and its input's strength, start and length


def robustness(nudges: int = 8, seed: int | None = 0) -> ns.Report:
    """SLAM, our own schemes: accuracy at any exposure and SOA, with 2 to 6 colours and nudges."""
    if not isinstance(nudges, int) or not 0 <= nudges <= _MOST_NUDGES:
        raise ns.ModelError(f"nudges must be a whole number up to {_MOST_NUDGES}, not {nudges!r}.")
    factors = np.vstack([np.ones(len(WEIGHTS)), nudge_factors(nudges, np.random.default_rng(seed))])
    found = outcomes(ns.load("slam-stroop").params, factors)
    plain = found[found["nudge"] == 0]
    least = {"as they are": plain, "with nudges": found}
    table = pd.DataFrame({k: x.groupby("demand")["correct"].min() for k, x in least.items()})
    times = 1000 * plain.pivot_table("rt", "colours", "demand")[list(_ORDER)]
    times["least gap with nudges"] = 1000 * order_gaps(found).groupby("colours").min()
    return (
        ns.Report("SLAM: the default weights beyond the paper's tables")
        .text(
            "Every scheme runs with 2 to 6 colours. Exposures run from 25 ms (50 ms in reading and "
            "filtering) to the whole trial, and SOAs from -400 to 400 ms. In each of "
            f"{nudges} nudges, every weight is {NUDGE:.0%} higher or lower at random. The "
            f"calibration demands {LEAST_CORRECT:.0%} correct throughout."
        )
        .table("robustness", table.reset_index(), "The least chance of the right answer.")
        .table("set-size", times.rename_axis(columns=None).reset_index(), "Naming times in ms.")
    )


def nudge_factors(count: int, rng: np.random.Generator) -> Any:
    """A row for each nudge, with what multiplies each of the `WEIGHTS`."""
    return 1 + NUDGE * rng.choice([-1, 1], (count, len(WEIGHTS)))


def outcomes(weights: Mapping[str, float], factors: Any) -> pd.DataFrame:
    """The chance of the `correct` answer and its mean `rt`, for each scheme under each nudge."""
    nudged = [{k: weights[k] * x for k, x in zip(WEIGHTS, row, strict=True)} for row in factors]
    rows = []
    for name, colours in product(("slam", "slam-stroop"), range(2, len(_COLOURS) + 1)):
        model = _network(name, colours)
        own = [{k: x for k, x in each.items() if k in model.declared} for each in nudged]
        copies = [
            dataclasses.replace(each, name=f"{each.name}/{k}", values={**each.values, **values})
            for each in model.conditions.values()
            for k, values in enumerate(own)
        ]
        prediction = ns.predict(model.with_conditions(copies), quiet=True)
        for key in prediction.conditions:
            demand, case, nudge = key.split("/")
            right = prediction.probability(key, True)
            rt = prediction.mean_rt(key, True) if demand in _ORDER else np.nan
            rows.append((demand, case, colours, int(nudge), right, rt))
    return pd.DataFrame(rows, columns=["demand", "case", "colours", "nudge", "correct", "rt"])


def order_gaps(found: pd.DataFrame) -> pd.Series:
    """The lesser of facilitation and interference, in seconds, by set size and nudge."""
    times = found.pivot_table("rt", ["colours", "nudge"], "demand").reindex(columns=list(_ORDER))
    return times.diff(axis="columns").min(axis="columns")


@functools.cache
def _network(name: str, colours: int) -> Any:
    schemes = dict(_filtering(colours))
    if name == "slam-stroop":
        schemes |= _stroop(colours)
    lines = [(key, *line) for key, scheme in schemes.items() for line in scheme]
    table = pd.DataFrame(lines, columns=["key", "element", "strength", "start", "duration"])
    answers = {key: "RC2" for key in schemes if key.startswith("reading")}
    model = ns.load(name, colours=_COLOURS[:colours])
    return with_schemes(model, table.assign(clock_start=0), answers)


def _filtering(colours: int) -> Iterator[tuple[str, list[_Line]]]:
    objects = ("C1P1", "C1F1", "F1P1", "C2P2", "C2F2", "F2P2")
    for length in _EXPOSURES[1:]:
        shown = _shown(objects, length)
        yield f"filtering/{length}", [*_asked("C", colours), ("F1", _CUE, 0, _STAYS_ON), *shown]


def _stroop(colours: int) -> Iterator[tuple[str, list[_Line]]]:
    naming = _asked("C", colours)
    for demand, other in zip(_ORDER, ("W1", "F1", "W2"), strict=True):
        yield f"{demand}/{_FLASH}", naming + _inked(other, _FLASH)
    for length in _EXPOSURES:
        yield f"exposure/{length}", naming + _inked("W2", length)
    for length in _EXPOSURES[1:]:
        yield f"reading/{length}", _asked("RC", colours) + _inked("W2", length)
    for length in (_FLASH, _STAYS_ON):
        form = _shown(("C1F1", "F1P1", "W2F1"), length)
        yield f"word with a form/{length}", naming + _inked("W2", length) + form
        for among, word in product(range(2, colours), ("W2", f"W{colours}")):
            yield f"among/{among} {word} {length}", _asked("C", among) + _inked(word, length)
        for soa in _SOAS:
            start = min(soa, 0)
            asked = [*_asked("C", colours, start), ("PTR", 1, start, -start)]
            yield f"SOA/{soa} {length}", asked + _inked("W2", length, soa)


def _asked(prefix: str, count: int, start: int = 0) -> list[_Line]:
    return [(f"{prefix}{k + 1}", _INPUT, start, _STAYS_ON) for k in range(count)]


def _shown(codes: Sequence[str], length: int, start: int = 0) -> list[_Line]:
    return [(code, _INPUT, start, length) for code in codes]


def _inked(other: str, length: int, soa: int = 0) -> list[_Line]:
    """The first colour, and a word or form in its place that comes on `soa` later."""
    both = _shown([f"{other}C1"], max(length - abs(soa), 0), max(soa, 0))
    return _shown(["C1P1"], length) + _shown([f"{other}P1"], length, soa) + both
