"""The largest inputs that netsim accepts. Each lies well above real use."""

from .errors import LimitError

FILE_BYTES = 2_000_000_000
ELEMENTS = 1_000_000
DRAWN_ELEMENTS = 10_000  # One by one, in a diagram or the explorer.
LINKS = 120_000_000
LEARNING_LINKS = 50_000
STEPS = 1_000_000
SUBJECTS = 2_000  # In a power analysis.
TRIALS = 200_000_000
RECORDED_VALUES = 250_000_000


def check_limit(what: str, amount: float, limit: int) -> None:
    """Refuse an `amount` of `what` that is past its limit."""
    if amount > limit:
        raise LimitError(f"{amount:,.0f} {what} is past the limit of {limit:,}.")
