"""Why a first-passage solver gave up on a process, and what the user is told."""

from ...errors import ModelError
from .protocol import Unresolved

# 0 is no fault. Of several, the highest is the one to report.
OUT_OF_KNOTS, TOO_LONG, TOO_ABRUPT, TOO_STEEP, NOT_FINITE, CLOSED = range(1, 7)


def error_for(fault: int) -> Exception:
    """`Unresolved` if stepping can do better, and a refusal if the model itself is impossible."""
    return {
        OUT_OF_KNOTS: Unresolved("the drift, bounds or noise keep changing fast for too long"),
        TOO_LONG: Unresolved("it needs too many steps for bounds so wide against the noise"),
        TOO_ABRUPT: Unresolved("the bounds close too abruptly"),
        TOO_STEEP: Unresolved(
            "the noise is too weak against the drift, the separation or the speed of the bounds"
        ),
        NOT_FINITE: ModelError(
            "An accumulator's drift, bounds or noise stopped being finite numbers."
        ),
        CLOSED: ModelError(
            "An accumulator's separation and noise must start positive and finite, on every trial. "
            "If either has a normal draw, use a narrower one, or ns.uniform."
        ),
    }[fault]
