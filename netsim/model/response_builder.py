"""The methods of `Network` that say how a model answers."""

import math

from ..errors import ModelError
from .builder import Builder
from .expressions.nodes import Expr, Value, as_expr
from .expressions.symbols import Param
from .parts.events import FurtherResponse
from .parts.responses import Passage, Response


class ResponseBuilder(Builder):
    def respond(
        self,
        rule: Response,
        nondecision: Value = 0,
        *,
        time_scale: Value = 1,
        run_on: Value | None = None,
    ) -> None:
        """Say how the model answers. RT is `time_scale` * decision time + `nondecision`.

        In a sequence, the trial goes on for `run_on` seconds after the decision, and memories read
        it as it then stands. By default it ends at once or, if the model reads `ns.decision_time`,
        when its duration is up.
        """
        delay, scale = self._delay(rule, nondecision), as_expr(time_scale, "time_scale")
        if isinstance(rule, Passage) and not scale.is_number(1):
            raise ModelError("An accumulator or a race runs in seconds, so it takes no time_scale.")
        more = None if run_on is None else self._time("run_on", run_on)
        fields = {"response": rule, "nondecision": delay, "time_scale": scale, "run_on": more}
        self._change(*fields.values(), **fields)

    def also_respond(self, name: str, rule: Response, nondecision: Value = 0) -> None:
        """Add a further response to each trial, such as the report of a second target.

        Its rule answers once, before or after the main one. Simulated trials gain the columns
        `name_response`, `name_correct` and `name_rt`. Predictions and fits are of the main one.
        """
        if not isinstance(name, str) or name in self.further:
            raise ModelError(f"A further response needs a name of its own, not {name!r}.")
        further = FurtherResponse(name, rule, self._delay(rule, nondecision))
        self._change(further, further={**self.further, name: further})

    def _delay(self, rule: Response, nondecision: Value) -> Expr:
        if not isinstance(rule, Response):
            raise ModelError(f"Expected a response rule such as ns.threshold(...), not {rule!r}.")
        return self._time("nondecision", nondecision)

    def _time(self, name: str, value: Value) -> Expr:
        formula = as_expr(value, name)
        if not isinstance(value, Expr):
            Param(name, valid=(0, math.inf), seconds=self.unit == "s").checked(value)
        return formula
