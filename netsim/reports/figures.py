"""Drawing a report's figures into image files."""

import io
from collections.abc import Callable
from importlib import import_module
from typing import Any

from ..errors import ModelError
from .content import Figure

DOTS_PER_INCH = 192  # Twice a web page's 96, to be sharp on dense screens.
_PADDING = 0.1  # Inches
# Without a date, the same figure gives the same bytes.
_METADATA = {"png": {}, "pdf": {"CreationDate": None}}


def render(block: Figure, formats: tuple[str, ...]) -> dict[str, bytes]:
    """Draw a figure once, and return its bytes in each format. No window is left open."""
    import matplotlib.figure
    import matplotlib.pyplot as plt
    import numpy as np

    already_open = set(plt.get_fignums())
    try:
        with plt.ioff():
            drawn = block.draw()
        first = next(iter(np.ravel(np.asarray(drawn, dtype=object))), None)
        figure = getattr(getattr(first, "figure", None), "figure", None)  # through a subfigure
        if not isinstance(figure, matplotlib.figure.Figure):
            raise ModelError(
                f"The function that draws {block.name!r} must return matplotlib axes or a "
                f"figure, not {type(drawn).__name__}."
            )
        images = {kind: io.BytesIO() for kind in formats}
        # Laying out is most of the work, and savefig would do it anew for each format.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        frame = figure.get_tightbbox().padded(_PADDING)
        for kind, image in images.items():
            figure.savefig(
                image, format=kind, dpi=DOTS_PER_INCH, bbox_inches=frame, metadata=_METADATA[kind]
            )
        return {kind: image.getvalue() for kind, image in images.items()}
    finally:
        for number in set(plt.get_fignums()) - already_open:
            plt.close(number)


def later(name: str, *args: Any) -> Callable[[], Any]:
    """A figure to draw later, so that a report that is only printed never loads matplotlib."""
    return lambda: getattr(import_module("..plots", __package__), name)(*args)
