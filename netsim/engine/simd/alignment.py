"""Arrays whose lanes do not straddle the processor's cache lines."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

_CACHE_LINE = 64  # In bytes. numba aligns to only 32, which splits every load of eight doubles.


@register_jitable  # type: ignore[untyped-decorator]
def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float64) -> Any:
    """For use in Python or in a kernel."""
    size = 1
    for length in shape:
        size *= length
    room = np.zeros(size + _CACHE_LINE, dtype)
    skipped = -np.intp(room.ctypes.data) % _CACHE_LINE // room.itemsize
    return room[skipped : skipped + size].reshape(shape)
