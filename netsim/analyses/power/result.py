"""What a power analysis found."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ...arrays import Floats
from ...errors import ModelError
from ...inference.display import Block, Displayed
from ...model import Network

USUAL_POWER = 0.8
_LARGE_ERROR = 0.1


class Curve(NamedTuple):
    """One question at one number of trials. Its arrays run over the numbers of subjects."""

    labels: dict[str, Any]
    columns: Mapping[str, Floats]  # `power` and `se` among them.
    bootstraps: Floats  # The power from other pools, as rows.


class Simulated(NamedTuple):
    """The pool of people from whom the studies were drawn."""

    models: dict[str, Network]  # By label
    conditions: list[str]
    size: int  # From each model
    seed: int
    failures: int


class Power(Displayed):
    """How often a planned study would find what it looks for.

    Attributes:
        design: "between" or "within" people for a change, or "models" for telling them apart.
        population: The simulated people: each parameter's `centre` and `spread`, and its change.
        alpha: The level of the test.
        pool: Who was simulated.
    """

    def __init__(
        self, design: str, population: pd.DataFrame, alpha: float, sizes: list[int],
        asked: list[int], curves: list[Curve], others: list[Curve], notes: list[str],
        pool: Simulated,
    ) -> None:  # fmt: skip
        self.design, self.population, self.alpha = design, population, alpha
        self._sizes, self._asked, self._notes = sizes, asked, notes
        self._curves, self._others, self.pool = curves, others, pool

    def table(self) -> pd.DataFrame:
        """The `power` at each number of `trials` and `subjects`, with its Monte Carlo error `se`.

        A row is of a `parameter` and its `change`, or of a `generator` and its `rival`. For
        models, `misled` is how often the rival would be selected.
        """
        return self._tabled(self._curves, self._asked)

    def curves(self) -> pd.DataFrame:
        """The same table for more numbers of subjects, to draw."""
        return self._tabled(self._curves, self._sizes)

    def false_alarms(self) -> pd.DataFrame:
        """Between groups, how often each parameter that did not change would seem to."""
        if self.design != "between":
            raise ModelError("Only a study between groups tests the parameters that do not change.")
        table = self._tabled(self._others, self._asked).rename(columns={"power": "rate"})
        return table.reindex(columns=["parameter", "trials", "subjects", "rate", "se"])

    def needed(self, power: float = USUAL_POWER) -> pd.DataFrame:
        """The fewest `subjects` that reach this power, with the Monte Carlo error of that number.

        It is missing where the largest study that was asked for falls short.
        """
        if not (isinstance(power, Real) and 0 < power < 1):
            raise ModelError(f"power must be between 0 and 1, such as 0.8, not {power!r}.")
        rows = []
        for curve in self._curves:
            size = self._size_at(curve.columns["power"], power)
            others = np.array([self._size_at(each, power) for each in curve.bootstraps])
            se = np.nan_to_num(others, nan=self._sizes[-1]).std(ddof=1) if size > 0 else np.nan
            rows.append(curve.labels | {"subjects": np.ceil(size), "se": se})
        return pd.DataFrame(rows).astype({"subjects": "Int64"})

    def _size_at(self, powers: Floats, target: float) -> float:
        rising = np.maximum.accumulate(powers)
        return float(np.interp(target, rising, self._sizes, right=np.nan))

    def _tabled(self, curves: list[Curve], sizes: list[int]) -> pd.DataFrame:
        places = np.searchsorted(self._sizes, sizes)
        return pd.DataFrame(
            curve.labels | {"subjects": size} | {k: v[place] for k, v in curve.columns.items()}
            for curve in curves
            for size, place in zip(sizes, places, strict=True)
        )

    def headline(self) -> list[str]:
        """The test, and what the numbers of subjects and trials count."""
        tests = {
            "between": f"Two groups' fits are compared by a rank-sum test, at p < {self.alpha:g}. "
            "Subjects are those in each group.",
            "within": "Two sessions are fitted together for each person, and compared by a "
            f"signed-rank test, at p < {self.alpha:g}. Trials are those in each session.",
            "models": "The generator is told from a rival if, by BIC, its protected exceedance "
            f"probability is over {1 - self.alpha:g}.",
        }
        return [tests[self.design]]

    def footnotes(self) -> list[str]:
        """What to know when reading the tables."""
        notes = list(self._notes)
        if self.needed()["subjects"].isna().any():
            notes.insert(0, f"Where no number is given, {self._sizes[-1]} subjects are too few.")
        if (error := self.table()["se"].max()) > _LARGE_ERROR:
            notes.append(
                f"The Monte Carlo error of the power is up to {error:.2f}. A pool four times as "
                "large (pool=, --pool) would halve it."
            )
        if self.design == "models":
            worst = self.table().groupby(["generator", "rival"], sort=False)["misled"].max()
            notes += [
                f"Where people follow {generator}, up to {rate:.0%} of studies select {rival}."
                for (generator, rival), rate in worst[worst > self.alpha].items()
            ]
        if self.design == "between" and len(alarms := self.false_alarms()):
            # Twice the level, beyond any doubt from the Monte Carlo error.
            misleading = alarms[alarms["rate"] - 3 * alarms["se"] > 2 * self.alpha]
            notes += [
                f"{name} does not change, but would seem to in up to {rate:.0%} of studies."
                for name, rate in misleading.groupby("parameter", sort=False)["rate"].max().items()
            ]
        return notes

    def _blocks(self) -> list[Block]:
        needed = self.needed().round({"se": 1}).astype({"subjects": float})
        return [
            *self.headline(),
            self.table().round({"power": 3, "se": 3, "misled": 3}),
            f"Subjects for a power of {USUAL_POWER:.0%}:",
            needed,
            "The simulated population:",
            self.population,
            *self.footnotes(),
        ]
