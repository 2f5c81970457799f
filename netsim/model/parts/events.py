"""The response as an event: its moment, and the further responses that a trial may hold."""

from dataclasses import dataclass

from ...errors import ModelError
from ..expressions.nodes import TIME, Expr, Symbol
from .part import Part
from .responses import Response, Settling

decision_time = Symbol("decision_time", TIME)
"""The moment at which the response rule answers. Until then it is later than any time.

So `ns.t >= ns.decision_time` holds from the response on. The non-decision time is no part of it.
"""


@dataclass(frozen=True, eq=False)
class FurtherResponse(Part):
    """A response beside the main one, such as the report of a second target."""

    name: str
    rule: Response
    nondecision: Expr

    def __post_init__(self) -> None:
        if isinstance(self.rule, Settling):
            raise ModelError("A network settles only once, so ns.settling belongs in net.respond.")
        if self.name == "previous":  # Its columns would be those of `ns.with_previous`.
            raise ModelError("A further response cannot be named 'previous'.")
