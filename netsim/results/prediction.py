"""What a model predicts: the distribution of its responses and their times."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..engine import Solution, batches, response_of, solve
from ..errors import ModelError, unknown
from ..limits import TRIALS, check_limit
from ..model import Condition, Network
from ..notes import for_console
from . import QUANTILES
from .checks import ModelLike, checked_count, checked_model, checked_seed, latest_time
from .ranges import refuse_impossible
from .usage import Solved, how_solved, is_watched, note_use
from .wrong_answers import note_predicted

if TYPE_CHECKING:
    import pandas as pd

Numbers: TypeAlias = Floats | Any
"""An array in the shape of the argument, or one number for one number."""

_NEGLIGIBLE = 1e-12  # A smaller chance of no response is only rounding.


def predict(
    model: ModelLike,
    conditions: str | Sequence[str] | None = None,
    *,
    trials: int = 20_000,
    seed: int | None = 0,
    quiet: bool = False,
    sequence: pd.DataFrame | Sequence[str] | None = None,
) -> Prediction:
    """The model's distribution of responses and response times.

    It is exact wherever the model's structure allows, and otherwise estimated by stepping.

    Args:
        model: Any model with a response rule, or its name or file.
        conditions: Names of its conditions. By default, all of them.
        trials: How many trials a condition to step, if there is no exact method.
        seed: The seed for those trials.
        quiet: Whether to leave it unsaid if a network mostly gives a wrong answer.
        sequence: Trials to run in order, as in `ns.simulate`. A model with memory needs them.
            Each condition's prediction is then that over all its trials in the sequence.
    """
    model = checked_model(model)
    trials, seed = checked_count("trials", trials), checked_seed(seed)
    if sequence is not None:
        from .over_sequence import predict_over  # The readers of data are slow to import.

        return predict_over(model, sequence, conditions, trials, seed)
    chosen = model.select(conditions)
    check_limit("trials", trials * len(chosen), TRIALS)
    solved: dict[str, tuple[Condition, Solution, int]] = {}
    for batch in batches(model.structure, chosen):
        group = [chosen[k] for k in batch.members]
        rows = np.array([model.row(condition) for condition in group], float)
        refuse_impossible(model, group, rows)
        solution = solve(
            batch.structure, batch.conditions, batch.extended(rows), "both", trials, seed
        )
        solved |= {
            condition.name: (condition, solution, row) for row, condition in enumerate(group)
        }
    prediction = Prediction(model, {c.name: solved[c.name] for c in chosen}, trials)
    if is_watched():
        note_use(model, [prediction.how_solved])
    if model.modules and not quiet:
        note_predicted(prediction, trials)
    return prediction


class Prediction:
    """The result of `ns.predict`.

    Most methods take a `condition`, which may be left out if there is only one, and narrow the
    trials by `correct` (True or False) or by the name of the `response`. Distributions are
    defective: each adds up to the chance of such a response.

    Attributes:
        model: The model.
        conditions: The names of the conditions.
        responses: The names of the responses.
    """

    def __init__(
        self,
        model: Network,
        solved: dict[str, tuple[Condition, Solution, int]],
        trials: int | dict[str, int],
    ) -> None:
        self.model, self.solved, self._trials = model.copy(), solved, trials
        self.conditions, self.responses = list(solved), response_of(model.structure).names
        self._moments: dict[tuple[str, int], Floats] = {}
        self._chances: dict[Solution, Floats] = {}

    @property
    def method(self) -> str:
        """How the prediction was made."""
        return " and ".join(dict.fromkeys(each[1].method for each in self.solved.values()))

    @property
    def how_solved(self) -> Solved:
        """The kind of method, for code to read."""
        return how_solved(solution.solver for _, solution, _ in self.solved.values())

    @property
    def simulations(self) -> int | dict[str, int]:
        """The trials a condition, if it is simulated. Over a sequence, each condition's own."""
        return self._trials

    @property
    def is_simulated(self) -> bool:
        """Whether any condition was estimated by Monte Carlo, and so has sampling error."""
        return any(solution.solver.is_simulated for _, solution, _ in self.solved.values())

    def cdf(
        self,
        rts: ArrayLike,
        condition: str | None = None,
        correct: bool | None = None,
        response: str | None = None,
    ) -> Numbers:
        """The chance of such a response by each of the times."""
        times, deadline = np.asarray(rts, float), self.model.deadline
        times = times if deadline == math.inf else np.minimum(times, deadline)
        return self._evaluate(times, condition, correct, response, cumulative=True)

    def pdf(
        self,
        rts: ArrayLike,
        condition: str | None = None,
        correct: bool | None = None,
        response: str | None = None,
    ) -> Numbers:
        """The density of such a response at each of the times."""
        if not self._find(condition)[1].has_density:
            raise ModelError(
                f"The response times of {self.model.name} lie on a lattice, so they have masses "
                "but no density. Use .masses(), .cdf(), or predict from ns.continuous(model)."
            )
        times = np.asarray(rts, float)
        density = self._evaluate(times, condition, correct, response, cumulative=False)
        return density * (times <= self.model.deadline)

    def masses(
        self, condition: str | None = None, correct: bool | None = None, response: str | None = None
    ) -> tuple[Floats, Floats]:
        """The times on a network's lattice, and the chance of such a response at each."""
        _, solution, row = self._find(condition)
        if not solution.spacings[row]:
            raise ModelError(f"The response times of {self.model.name} are continuous: use .pdf().")
        times, masses = solution.masses(row, self._outcomes(condition, correct, response))
        in_time = times <= latest_time(self.model)
        return times[in_time], masses[in_time]

    def probability(
        self, condition: str | None = None, correct: bool | None = None, response: str | None = None
    ) -> float:
        """The chance of such a response."""
        _, solution, row = self._find(condition)
        if solution not in self._chances:  # All of its conditions cost little more than one.
            self._chances[solution] = solution.chances(self.model.deadline)
        chances = self._chances[solution][row].tolist()
        return math.fsum([chances[k] for k in self._meant(correct, response)])

    def mean_rt(
        self, condition: str | None = None, correct: bool | None = None, response: str | None = None
    ) -> float:
        """The mean time of such responses, or NaN if there are none."""
        return self._mean_and_sd(condition, correct, response)[0]

    def sd_rt(
        self, condition: str | None = None, correct: bool | None = None, response: str | None = None
    ) -> float:
        """The standard deviation of the times of such responses."""
        return self._mean_and_sd(condition, correct, response)[1]

    def quantiles(
        self,
        shares: ArrayLike = QUANTILES,
        condition: str | None = None,
        correct: bool | None = None,
        response: str | None = None,
    ) -> Numbers:
        """The times by which the given shares of such responses have been made."""
        _, solution, row = self._find(condition)
        shares, outcomes = np.asarray(shares, float), self._outcomes(condition, correct, response)
        if not ((shares >= 0) & (shares <= 1)).all():
            raise ModelError(f"Quantiles are shares from 0 to 1, not {shares}.")
        if not self.probability(condition, correct, response) > 0:
            return shares * np.nan
        return solution.quantiles(row, outcomes, shares, latest_time(self.model))

    def summary(self) -> pd.DataFrame:
        """A row for each condition. Accuracy is among the trials with a response."""
        import pandas as pd

        return pd.DataFrame([self._summary_of(name) for name in self.conditions])

    def by_response(self) -> pd.DataFrame:
        """A row for each condition and each response that can be given in it."""
        import pandas as pd

        rows = [
            (name, response, chance, *self._mean_and_sd(name, None, response))
            for name in self.conditions
            for response in self.responses
            if (chance := self.probability(name, response=response)) > 0
        ]
        return pd.DataFrame(
            rows, columns=["condition", "response", "probability", "mean_rt", "sd_rt"]
        )

    def __repr__(self) -> str:
        return f"{self._title}\n{self.summary().to_string(index=False, float_format='%.4f')}"

    def __str__(self) -> str:
        return for_console(repr(self))

    def _repr_html_(self) -> str:
        import html

        table = self.summary().to_html(index=False, float_format="%.4f")
        return f"<p>{html.escape(self._title)}</p>{table}"

    @property
    def _title(self) -> str:
        return f"Prediction of {self.model.name} (times in {self.model.unit})"

    def _summary_of(self, name: str) -> dict[str, Any]:
        condition, solution, _ = self.solved[name]
        right, wrong = self.probability(name, True), self.probability(name, False)
        is_scored = condition.correct is not None or right > 0
        accuracy = right / (right + wrong) if is_scored and right + wrong else np.nan
        missing = 1 - right - wrong
        mean, sd = self._mean_and_sd(name, True, None)
        row = {
            "condition": name,
            "accuracy": accuracy,
            "no_response": missing if missing > _NEGLIGIBLE else 0.0,
            "mean_correct_rt": mean,
            "mean_error_rt": self.mean_rt(name, False) if is_scored else np.nan,
            "sd_correct_rt": sd,
            "mean_rt": self.mean_rt(name),
        }
        if solution.solver.is_simulated:
            count = self._trials if isinstance(self._trials, int) else self._trials[name]
            answered = max((right + wrong) * count, 1)
            row["accuracy_se"] = (accuracy * (1 - accuracy) / answered) ** 0.5
            row["mean_correct_rt_se"] = sd / max(right * count, 1) ** 0.5
        return row | {"method": solution.method}

    def _find(self, condition: str | None) -> tuple[Condition, Solution, int]:
        if condition is None and len(self.conditions) > 1:
            raise ModelError(f"Say which condition: {', '.join(self.conditions)}.")
        name = self.conditions[0] if condition is None else condition
        if name not in self.solved:
            raise unknown("predicted condition", name, self.conditions)
        return self.solved[name]

    def _outcomes(
        self, condition: str | None, correct: bool | None, response: str | None
    ) -> list[int]:
        _, solution, row = self._find(condition)
        return [k for k in self._meant(correct, response) if solution.is_possible(row, k)]

    def _meant(self, correct: bool | None, response: str | None) -> list[int]:
        """The outcomes of that description, whether or not they can happen."""
        if response is not None and response not in self.responses:
            raise unknown("response", response, self.responses)
        count = len(self.responses)
        numbers = range(count) if response is None else [self.responses.index(response)]
        offsets = (0, count) if correct is None else (count * bool(correct),)
        return [k + o for o in offsets for k in numbers]

    def _evaluate(
        self, times: Floats, condition: str | None, correct: bool | None, response: str | None,
        cumulative: bool,
    ) -> Numbers:  # fmt: skip
        _, solution, row = self._find(condition)
        flat = times.ravel()
        values = solution.read(row, self._meant(correct, response), flat, cumulative)
        values[np.isnan(flat)] = np.nan
        return values.reshape(times.shape)[()]

    def _mean_and_sd(
        self, condition: str | None, correct: bool | None, response: str | None
    ) -> tuple[float, float]:
        name, outcomes = self._find(condition)[0].name, self._outcomes(condition, correct, response)
        mass, first, second = sum(self._moments_of(name, outcomes), np.zeros(3))
        if not mass > 0:
            return np.nan, np.nan
        return float(first / mass), float(max(second / mass - (first / mass) ** 2, 0) ** 0.5)

    def _moments_of(self, name: str, outcomes: list[int]) -> Iterator[Floats]:
        """For each outcome, its mass and the first two moments of its time, up to the deadline."""
        (_, solution, row), deadline = self.solved[name], latest_time(self.model)
        for outcome in outcomes:
            if (name, outcome) not in self._moments:
                self._moments[name, outcome] = solution.moments(row, outcome, deadline)
            yield self._moments[name, outcome]
