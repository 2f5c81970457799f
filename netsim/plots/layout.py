"""Where the parts of a model's diagram go, in inches. Figures and the explorer both draw it."""

import itertools
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

import networkx
import numpy as np

from ..arrays import Floats
from ..model import Expr, FrozenModel, Network
from ..model.graph import influences, present_weight
from .boxes import GAP, Box, box_of

KINDS = EXCITES, INHIBITS, DRIVES = "excitatory", "inhibitory", "drift or varying weight"
_RISE, _RISE_BETWEEN_UNITS = 1.15, 0.8  # Boxes of units are tall, so their levels lie closer.
_POINTS_ON_A_CURVE = 24

Link = tuple[str, str, str]
"""Source, target and kind."""


class Curve(NamedTuple):
    """The links of one kind from one box to another."""

    points: Floats
    kind: str
    both_ways: bool


class Layout(NamedTuple):
    """A whole diagram. x runs from -width / 2, and y up from 0. A loop is a box and a kind."""

    boxes: dict[str, Box]
    curves: list[Curve]
    loops: list[tuple[str, str]]
    width: float
    height: float

    @property
    def kinds(self) -> list[str]:
        used = {curve.kind for curve in self.curves} | {kind for _, kind in self.loops}
        return [kind for kind in KINDS if kind in used]


def layout_of(model: Network, by_unit: bool = False) -> Layout:
    """The modules and accumulators by level, as boxes of text or of single units."""
    links, rise = links_of(model), _RISE_BETWEEN_UNITS if by_unit else _RISE
    boxes = {
        name: box_of(model, name, level, by_unit) for name, level in _levels(model, links).items()
    }
    routes = {
        (source, target, kind): _route(boxes[source], boxes[target])
        for source, target, kind in links
        if source != target and not (source > target and (target, source, kind) in links)
    }
    width, height = _place(list(boxes.values()), list(routes.values()), rise)
    ports = _ports(list(routes.values()))
    curves = [
        Curve(_curve(route, *ends), kind, (target, source, kind) in links)
        for ((source, target, kind), route), ends in zip(routes.items(), ports, strict=True)
    ]
    return Layout(boxes, curves, [(a, kind) for a, b, kind in links if a == b], width, height)


def links_of(model: Network) -> list[Link]:
    """Each kind of link between two parts. Those whose weight is 0 are left out."""
    structure, frozen = model.structure, model.freeze()

    def kinds(weight: Expr, scales: np.ndarray) -> list[str]:
        if np.isnan(value := present_weight(frozen, weight)):
            return [DRIVES]
        signs = np.sign(scales * value)
        return [kind for kind, sign in ((EXCITES, 1), (INHIBITS, -1)) if sign in signs]

    links = [(b.source, b.target, k) for b in structure.links for k in kinds(b.weight, b.scales)]
    for module in structure.modules:
        rivals = -np.ones(len(module) - 1)
        links += [(module.name, module.name, kind) for kind in kinds(module.inhibition, rivals)]
    # No value changes these, and a large network takes longer to search than to run.
    links += structure.cached("drives", lambda: _drives(frozen))
    return list(dict.fromkeys(links))


def _drives(model: FrozenModel) -> list[Link]:
    return list(dict.fromkeys((a.part, b.part, DRIVES) for a, b in influences(model)))


def _levels(model: Network, links: list[Link]) -> dict[str, int]:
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


def _route(source: Box, target: Box) -> list[Box]:
    way = 1 if target.level > source.level else -1
    return [source, *map(Box, range(source.level + way, target.level, way)), target]


def _place(boxes: list[Box], routes: list[list[Box]], rise: float) -> tuple[float, float]:
    """Set each box near those it links to, and return the size of the whole."""
    rows: dict[int, list[Box]] = defaultdict(list)
    for box in dict.fromkeys(itertools.chain(boxes, *routes)):
        rows[box.level].append(box)
    linked = networkx.Graph(pair for route in routes for pair in itertools.pairwise(route))
    width = max(sum(box.width + GAP for box in row) for row in rows.values())
    for sweep, level in itertools.product(range(6), sorted(rows)):
        row = rows[level]
        if sweep:
            row.sort(key=lambda b: fmean(n.x for n in linked.adj.get(b, [b])))
        spans = np.array([box.width + GAP for box in row])
        spans += min((width - spans.sum()) / len(row), 0.3)
        for box, x in zip(row, spans.cumsum() - spans / 2 - spans.sum() / 2, strict=True):
            box.x = x
    floor = 0.15
    for _, row in sorted(rows.items()):
        tallest = max(box.height for box in row)
        for box in row:
            box.y, box.height = floor + tallest / 2, box.height if box.labels else tallest
        floor += tallest + rise
    return width + GAP, floor - rise + 0.4


def _ports(routes: list[list[Box]]) -> list[list[tuple[float, float]]]:
    """The two ends of each route. The lines that meet one edge of a box are spread along it."""
    points = [[(0.0, 0.0)] * 2 for _ in routes]
    edges: dict[tuple[Box, int], list[tuple[float, int, int]]] = defaultdict(list)
    for number, route in enumerate(routes):
        for end, box, other in ((0, route[0], route[1]), (-1, route[-1], route[-2])):
            edges[box, -1 if other.level < box.level else 1].append((other.x, number, end))
    for (box, side), lines in edges.items():
        spacing = min(0.13, (box.width - 0.1) / len(lines))
        for k, (_, number, end) in enumerate(sorted(lines)):
            x = box.x + spacing * (k - (len(lines) - 1) / 2)
            points[number][end] = x, box.y + side * (box.height / 2 + 0.045)
    return points


def _curve(route: list[Box], first: tuple[float, float], last: tuple[float, float]) -> Floats:
    """Cubic curves that leave and arrive upright. Within a level, they arch."""
    way = np.sign(route[-1].level - route[0].level)
    passed = [(b.x, b.y + way * side * b.height / 2) for b in route[1:-1] for side in (-1, 1)]
    share, pieces = np.linspace(0, 1, _POINTS_ON_A_CURVE)[:, None], []
    for start, end in itertools.pairwise(np.array([first, *passed, last])):
        rise = (end[1] - start[1]) / 2
        out, into = ((0, rise), (0, -rise)) if way else ((0, 0.4), (0, 0.4))
        pieces.append(
            (1 - share) ** 3 * start
            + 3 * (1 - share) ** 2 * share * (start + out)
            + 3 * (1 - share) * share**2 * (end + into)
            + share**3 * end
        )
    return np.concatenate(pieces)
