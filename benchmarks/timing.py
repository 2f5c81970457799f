"""Timing a call. The peers' environments use this too, so it needs only the standard library."""

import math
import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(call: Callable[[], T]) -> tuple[float, T]:
    began = time.perf_counter()
    result = call()
    return time.perf_counter() - began, result


def best_of(repeats: int, call: Callable[[], T], patience: float = math.inf) -> tuple[float, T]:
    """The shortest time, and the last result. It stops early after `patience` seconds in all."""
    times: list[float] = []
    while True:
        seconds, result = timed(call)
        times.append(seconds)
        if len(times) >= repeats or sum(times) > patience:
            return min(times), result
