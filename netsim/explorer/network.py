"""The network unit by unit, as plain data for `page/network.js` to draw and play."""

from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import to_hex

from ..model import Condition, Network
from ..plots.layout import layout_of
from ..plots.style import activation_scale
from ..plots.wiring import LINK_COLOURS, caption_of
from ..results.playback import Playback, number_of
from .charts import rounded

_SHADES = 41  # Odd, so that 0 has a shade of its own.
_MOST_LINKS = 40


def drawing(model: Network) -> dict[str, Any]:
    """What stays put during a trial. Lengths are inches, and y runs upwards."""
    layout = layout_of(model, by_unit=True)
    boxes = [
        {name: getattr(box, name) for name in ("x", "y", "width", "height", "radius", "caption")}
        | {"name": name, "labels": box.labels, "units": rounded(box.units)}
        | {"elements": model.modules[name].elements if name in model.modules else []}
        | {"loops": [kind for part, kind in layout.loops if part == name]}
        for name, box in layout.boxes.items()
    ]
    return {
        "size": (layout.width, layout.height),
        "boxes": boxes,
        "curves": [(rounded(points), *rest) for points, *rest in layout.curves],
        "colours": {kind: LINK_COLOURS[kind] for kind in layout.kinds},
    }


def activity(
    model: Network, frames: Playback, reach: float, captioned: list[str]
) -> dict[str, Any]:
    """Each unit's activation in each frame, and the colours that stand for them."""
    scale = activation_scale(reach, any(frames.parts[name].min() < 0 for name in model.modules))
    shades = matplotlib.colormaps[scale["cmap"]](np.linspace(0, 1, _SHADES))
    return {
        "values": [(name, rounded(frames.parts[name])) for name in model.modules],
        "captions": [
            (name, [caption_of(model, name, row) for row in frames.parts[name]])
            for name in captioned
        ],
        "range": (scale["norm"].vmin, scale["norm"].vmax),
        "shades": [to_hex(shade) for shade in shades],
    }


def links_into(
    model: Network, condition: Condition, module: str, unit: int
) -> list[tuple[str, int, float]]:
    """The sender and the weight of a unit's strongest links. A varying weight is NaN."""
    links: list[tuple[str, int, float]] = []
    for block in (block for block in model.links if block.target == module):
        own = block.target_indices == unit
        weights = block.scales[own] * number_of(model, block.weight, condition)
        pairs = zip(block.source_indices[own].tolist(), weights.tolist(), strict=True)
        links += [(block.source, sender, weight) for sender, weight in pairs if weight]
    return sorted(links, key=lambda link: -np.nan_to_num(abs(link[2]), nan=np.inf))[:_MOST_LINKS]
