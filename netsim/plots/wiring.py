"""A model's diagram: its modules by level, the links between them, and its units at a moment."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PatchCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Arc, Circle, FancyBboxPatch

from ..errors import ModelError
from ..model import Network, Param
from ..results.checks import ModelLike, checked_model, checked_seed
from ..results.playback import Playback, duration_of, one_condition, playback
from .boxes import Box, shortened
from .layout import DRIVES, EXCITES, INHIBITS, Curve, Layout, layout_of
from .style import EXCITATORY, INHIBITORY, activation_scale, axes, literal

LINK_COLOURS = {EXCITES: EXCITATORY, INHIBITS: INHIBITORY, DRIVES: "#666666"}
_FRAMES_FOR_A_SCALE = 200  # Colours are relative to the largest activation so far.
_SCALE_WIDTH, _TITLE_HEIGHT = 0.9, 0.3  # Inches


def diagram(
    model: ModelLike,
    condition: str | None = None,
    *,
    at: float | None = None,
    seed: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """The modules and accumulators by level, with a line for each kind of link between two.

    An arrowhead excites and a dot inhibits. A loop stands for the links within a module. Links
    whose weight is 0 are left out. For single links, see `model.graph()`.

    Args:
        model: Any model, or its name or file.
        condition: With `at`, the condition of the trial. It may be left out if there is only one.
        at: A time within a trial. Each unit is then drawn, coloured by its activation. A model
            with memory is on its first trial.
        seed: With `at`, the trial's seed, as in `ns.record`.
        ax: The axes to draw on. By default, new ones.
    """
    model = checked_model(model)
    if at is None:
        if condition is not None or seed != 0:
            raise ModelError("A condition or a seed picks a trial. Give its time too, with at=.")
        return _draw(model, layout_of(model), ax)[0]
    model, at = first_trial(model), Param("at").checked(at)
    chosen = one_condition(model, condition)
    if at > (end := duration_of(model, chosen)):
        raise ModelError(f"at={at:g} is after the trial's end, at {end:g} {model.unit}.")
    frames = playback(model, chosen, checked_seed(seed), at, _FRAMES_FOR_A_SCALE)
    ax, show = draw_units(model, chosen.name, frames, ax)
    show(-1)
    return ax


def first_trial(model: Network) -> Network:
    return model.without_memory() if model.has_memory else model


def draw_units(
    model: Network, condition: str, frames: Playback, ax: Axes | None
) -> tuple[Axes, Callable[[int], None]]:
    """The diagram unit by unit, and a function that sets it to one of the frames."""
    layout = layout_of(model, by_unit=True)
    ax, scale = _draw(model, layout, ax, (_SCALE_WIDTH, _TITLE_HEIGHT))
    is_signed = any(frames.parts[name].min() < 0 for name in model.modules)
    colours, units, captions = activation_scale(frames.reach, is_signed), {}, {}
    for name, box in layout.boxes.items():
        if box.radius:
            circles = [Circle((box.x + x, box.y + y), box.radius) for x, y in box.units]
            look: dict[str, Any] = {"edgecolor": "0.5", "linewidth": 7 * box.radius * scale}
            units[name] = PatchCollection(circles, zorder=3, **colours, **look)
            ax.add_collection(units[name])
        if box.caption is not None:
            captions[name] = _write(ax, box.x, box.y + box.caption, "", scale)
    if units:
        bar = ScalarMappable(**colours)
        ax.figure.colorbar(bar, ax=ax, label="Activation", shrink=0.5, aspect=25, pad=0.01)

    def show(frame: int) -> None:
        title = f"{condition}, at {frames.times[frame]:.4g} {model.unit}"
        ax.set_title(literal(title), size=10 * scale, loc="left")
        for name, collection in units.items():
            collection.set_array(frames.parts[name][frame])
        for name, text in captions.items():
            text.set_text(literal(caption_of(model, name, frames.parts[name][frame])))

    return ax, show


def caption_of(model: Network, part: str, values: Any) -> str:
    """An accumulator's evidence, or a module's most active unit if it has just one."""
    if part in model.accumulators:
        return f"{values[0]:z.3f}"
    leader = int(np.argmax(values))
    is_alone = np.count_nonzero(values == values[leader]) == 1
    name = shortened(model.modules[part].elements[leader])
    return f"{name}: {values[leader]:z.2f}" if is_alone else ""


def _draw(
    model: Network, layout: Layout, ax: Axes | None, margins: tuple[float, float] = (0, 0)
) -> tuple[Axes, float]:
    """The axes, and how far text must shrink to suit them."""
    width, height = layout.width, layout.height
    is_ours, ax = ax is None, axes(ax, (max(width, 4.5) + margins[0], height + 0.3 + margins[1]))
    ax.set(xlim=(-width / 2, width / 2), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    room = min(ax.bbox.width / (width + margins[0]), ax.bbox.height / height) / ax.figure.dpi
    scale = 1 if is_ours else min(1, room)
    for name, box in layout.boxes.items():
        _draw_box(ax, box, "#FFF4D6" if name in model.accumulators else "0.96", scale)
    for curve in layout.curves:
        _draw_link(ax, curve, scale)
    for name, kind in layout.loops:
        _draw_loop(ax, layout.boxes[name], kind, scale)
    key = [
        Line2D(
            [], [], color=LINK_COLOURS[kind], marker="o" if kind == INHIBITS else ">", label=kind
        )
        for kind in layout.kinds
    ]
    style: dict[str, Any] = {"frameon": False, "fontsize": 9 * scale, "ncols": 3}
    ax.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0.02), **style)
    return ax, scale


def _draw_box(ax: Axes, box: Box, fill: str, scale: float) -> None:
    corner, style = (box.x - box.width / 2, box.y - box.height / 2), "round,pad=0,rounding_size=.06"
    ax.add_patch(FancyBboxPatch(corner, box.width, box.height, style, fc=fill, ec="0.3", zorder=3))
    for k, label in enumerate(box.labels):
        text = _write(ax, box.x + label.x, box.y + label.y, label.text, scale)
        text.set(weight="normal" if k else "bold", ha="center" if label.is_centred else "left")


def _write(ax: Axes, x: float, y: float, text: str, scale: float) -> Any:
    return ax.text(x, y, literal(text), size=8 * scale, ha="center", va="center")


def _draw_link(ax: Axes, curve: Curve, scale: float) -> None:
    line, kind, both_ways = curve
    ax.plot(*line.T, color=LINK_COLOURS[kind], linewidth=1.1 * scale)
    for tip, before in (line[[-1, -2]], line[[0, 1]])[: 1 + both_ways]:
        _draw_head(ax, tip[0], tip[1], "^" if tip[1] > before[1] else "v", kind, scale)


def _draw_loop(ax: Axes, box: Box, kind: str, scale: float) -> None:
    side = 1 if kind == INHIBITS else -1
    x = box.x + side * box.width / 2
    ax.add_patch(Arc((x, box.y), 0.3, 0.22, color=LINK_COLOURS[kind], linewidth=1.1 * scale))
    _draw_head(ax, x + side * 0.04, box.y + 0.105, ">", kind, scale)


def _draw_head(ax: Axes, x: float, y: float, arrow: str, kind: str, scale: float) -> None:
    marker = "o" if kind == INHIBITS else arrow
    ax.plot(x, y, marker=marker, markersize=4.5 * scale, color=LINK_COLOURS[kind], zorder=4)
