"""A model's diagram: its modules by level, and the links between them."""

import itertools
import textwrap
from collections import defaultdict
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import networkx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Arc, FancyBboxPatch

from ..model import Expr, Network
from ..model.graph import influences, present_weight
from ..results.checks import ModelLike, checked_model
from .style import EXCITATORY, INHIBITORY, axes, literal

_HUES = {"excitatory": EXCITATORY, "inhibitory": INHIBITORY, "drift or varying weight": "0.4"}
_EXCITES, _INHIBITS, _DRIVES = _HUES
_MOST_ELEMENTS_NAMED, _LONGEST_LINE = 10, 24
_LETTER, _LINE, _GAP, _RISE = 0.075, 0.16, 0.42, 1.15  # Inches

_Link = tuple[str, str, str]  # Source, target and kind


@dataclass(eq=False)
class _Box:
    """A module or an accumulator. With no text, a place where a long link passes a level."""

    level: int
    text: tuple[str, ...] = ()
    x: float = 0
    y: float = 0

    @property
    def width(self) -> float:
        return max(1, _LETTER * max(map(len, self.text)) + 0.25) if self.text else -0.7 * _GAP

    @property
    def height(self) -> float:
        return _LINE * len(self.text) + 0.16


def diagram(model: ModelLike, *, ax: Axes | None = None) -> Axes:
    """The modules and accumulators by level, with a line for each kind of link between two.

    An arrowhead excites and a dot inhibits. A loop stands for the links within a module. Links
    whose weight is 0 are left out. For single links, see `model.graph()`.
    """
    model = checked_model(model)
    links = _links(model)
    boxes = {name: _Box(level, _text(model, name)) for name, level in _levels(model, links).items()}
    routes = {
        (source, target, kind): _route(boxes[source], boxes[target])
        for source, target, kind in links
        if source != target and not (source > target and (target, source, kind) in links)
    }
    width, height = _place(list(boxes.values()), list(routes.values()))
    is_ours, ax = ax is None, axes(ax, (max(width, 4.5), height + 0.3))
    ax.set(xlim=(-width / 2, width / 2), ylim=(0, height), aspect="equal")
    ax.set_axis_off()
    room = min(ax.bbox.width / width, ax.bbox.height / height) / ax.figure.dpi
    scale = 1 if is_ours else min(1, room)

    for name, box in boxes.items():
        _draw_box(ax, box, "#FFF4D6" if name in model.accumulators else "0.96", scale)
    for (source, target, kind), points in zip(routes, _ports(list(routes.values())), strict=True):
        _draw_link(ax, points, kind, (target, source, kind) in links, scale)
    for name, _, kind in (link for link in links if link[0] == link[1]):
        _draw_loop(ax, boxes[name], kind, scale)
    key = [
        Line2D([], [], color=hue, marker="o" if kind == _INHIBITS else ">", label=kind)
        for kind, hue in _HUES.items()
        if any(kind == link[2] for link in links)
    ]
    style: dict[str, Any] = {"frameon": False, "fontsize": 9 * scale, "ncols": 3}
    ax.legend(handles=key, loc="upper center", bbox_to_anchor=(0.5, 0.02), **style)
    return ax


def _links(model: Network) -> list[_Link]:
    structure, frozen = model.structure, model.freeze()

    def kinds(weight: Expr, scales: np.ndarray) -> list[str]:
        if np.isnan(value := present_weight(frozen, weight)):
            return [_DRIVES]
        signs = np.sign(scales * value)
        return [kind for kind, sign in ((_EXCITES, 1), (_INHIBITS, -1)) if sign in signs]

    links = [(b.source, b.target, k) for b in structure.links for k in kinds(b.weight, b.scales)]
    for module in structure.modules:
        rivals = -np.ones(len(module) - 1)
        links += [(module.name, module.name, kind) for kind in kinds(module.inhibition, rivals)]
    links += [(source.part, target.part, _DRIVES) for source, target in influences(frozen)]
    return list(dict.fromkeys(links))


def _levels(model: Network, links: list[_Link]) -> dict[str, int]:
    """A part with no level goes above those that feed it. In a loop, the earlier one is lower."""
    names = [*model.modules, *model.accumulators]
    graph = networkx.DiGraph(link[:2] for link in links)
    graph.add_nodes_from(names)
    graph.remove_edges_from(
        [
            (a, b)
            for a, b in graph.edges
            if names.index(a) >= names.index(b) and networkx.has_path(graph, b, a)
        ]
    )
    levels = {name: m.level for name, m in model.modules.items() if m.level is not None}
    for name in networkx.topological_sort(graph):
        levels.setdefault(name, 1 + max((levels[x] for x in graph.predecessors(name)), default=-1))
    used = sorted(set(levels.values()))
    return {name: used.index(levels[name]) for name in names}


def _text(model: Network, name: str) -> tuple[str, ...]:
    kind = type(model.accumulators.get(name)).__name__.lower()
    lines = list(model.modules[name].elements) if name in model.modules else [kind]
    if len(lines) > _MOST_ELEMENTS_NAMED:
        lines = [f"{len(lines):,} elements"]
    elif len(lines) > 5:
        unbroken = (line.replace(" ", "\N{NO-BREAK SPACE}") for line in lines)
        lines = textwrap.wrap(", ".join(unbroken), _LONGEST_LINE)
    return name, *(x if len(x) <= _LONGEST_LINE else x[: _LONGEST_LINE - 1] + "…" for x in lines)


def _route(source: _Box, target: _Box) -> list[_Box]:
    way = 1 if target.level > source.level else -1
    return [source, *map(_Box, range(source.level + way, target.level, way)), target]


def _place(boxes: list[_Box], routes: list[list[_Box]]) -> tuple[float, float]:
    """Set each box near those it links to, and return the size of the whole."""
    rows: dict[int, list[_Box]] = defaultdict(list)
    for box in dict.fromkeys(itertools.chain(boxes, *routes)):
        rows[box.level].append(box)
    linked = networkx.Graph(pair for route in routes for pair in itertools.pairwise(route))
    width = max(sum(box.width + _GAP for box in row) for row in rows.values())
    for sweep, level in itertools.product(range(6), sorted(rows)):
        row = rows[level]
        if sweep:
            row.sort(key=lambda b: fmean(n.x for n in linked.adj.get(b, [b])))
        spans = np.array([box.width + _GAP for box in row])
        spans += min((width - spans.sum()) / len(row), 0.3)
        for box, x in zip(row, spans.cumsum() - spans / 2 - spans.sum() / 2, strict=True):
            box.x = x
    floor = 0.15
    for _, row in sorted(rows.items()):
        tallest = max(box.height for box in row)
        for box in row:
            box.y = floor + tallest / 2
        floor += tallest + _RISE
    return width + _GAP, floor - _RISE + 0.4


def _ports(routes: list[list[_Box]]) -> list[list[tuple[float, float]]]:
    """Each route as points, with the lines that meet one edge of a box spread along it."""
    points = [[(box.x, box.y) for box in route] for route in routes]
    edges: dict[tuple[_Box, int], list[tuple[float, int, int]]] = defaultdict(list)
    for number, route in enumerate(routes):
        for end, box, other in ((0, route[0], route[1]), (-1, route[-1], route[-2])):
            edges[box, -1 if other.level < box.level else 1].append((other.x, number, end))
    for (box, side), lines in edges.items():
        spacing = min(0.13, (box.width - 0.1) / len(lines))
        for k, (_, number, end) in enumerate(sorted(lines)):
            x = box.x + spacing * (k - (len(lines) - 1) / 2)
            points[number][end] = x, box.y + side * (box.height / 2 + 0.045)
    return points


def _draw_box(ax: Axes, box: _Box, fill: str, scale: float) -> None:
    corner, style = (box.x - box.width / 2, box.y - box.height / 2), "round,pad=0,rounding_size=.06"
    ax.add_patch(FancyBboxPatch(corner, box.width, box.height, style, fc=fill, ec="0.3", zorder=3))
    for k, line in enumerate(box.text):
        y, weight = box.y + _LINE * ((len(box.text) - 1) / 2 - k), "normal" if k else "bold"
        ax.text(box.x, y, literal(line), size=8 * scale, weight=weight, ha="center", va="center")


def _draw_link(
    ax: Axes, points: list[tuple[float, float]], kind: str, both_ways: bool, scale: float
) -> None:
    share, pieces = np.linspace(0, 1, 40)[:, None], []
    for start, end in itertools.pairwise(np.array(points)):
        # Cubic curves that leave and arrive upright. Within a level, they arch.
        rise = (end[1] - start[1]) / 2
        out, into = ((0, 0.4), (0, 0.4)) if abs(rise) < _RISE / 3 else ((0, rise), (0, -rise))
        pieces.append(
            (1 - share) ** 3 * start
            + 3 * (1 - share) ** 2 * share * (start + out)
            + 3 * (1 - share) * share**2 * (end + into)
            + share**3 * end
        )
    line = np.concatenate(pieces)
    ax.plot(*line.T, color=_HUES[kind], linewidth=1.1 * scale)
    for tip, before in (line[[-1, -2]], line[[0, 1]])[: 1 + both_ways]:
        _draw_head(ax, tip[0], tip[1], "^" if tip[1] > before[1] else "v", kind, scale)


def _draw_loop(ax: Axes, box: _Box, kind: str, scale: float) -> None:
    side = 1 if kind == _INHIBITS else -1
    x = box.x + side * box.width / 2
    ax.add_patch(Arc((x, box.y), 0.3, 0.22, color=_HUES[kind], linewidth=1.1 * scale))
    _draw_head(ax, x + side * 0.04, box.y + 0.105, ">", kind, scale)


def _draw_head(ax: Axes, x: float, y: float, arrow: str, kind: str, scale: float) -> None:
    marker = "o" if kind == _INHIBITS else arrow
    ax.plot(x, y, marker=marker, markersize=4.5 * scale, color=_HUES[kind], zorder=4)
