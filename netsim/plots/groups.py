"""Figures of a hierarchical fit: its effects, its people and its chains."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from ..analyses.groups.bayes_factors import checked_group, checked_posterior
from ..analyses.groups.comparison import GroupComparison
from ..analyses.groups.separate import separate_estimates
from ..errors import ModelError, unknown
from ..inference.hierarchical.quantities import CENTRE, SPREAD
from ..inference.hierarchical.result import GroupFit
from ..inference.options import several
from .style import PALETTE, axes, colours, grid, literal

_MOST_PEOPLE = 60  # More would be a blur, and each takes a fit.
_WILD = (
    3.0  # A separate estimate this many ranges beyond the hierarchical ones is drawn at the edge.
)
_MOST_TRACES = 12

Names = str | Sequence[str] | None


def effects(
    group: GroupFit, parameters: Names = None, *, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """The posterior of each effect, with its median and its central 50% and 95%.

    There is a panel for each of the `parameters`, or for all that have an effect.
    """
    found: dict[str, dict[str, np.ndarray]] = {}
    for (name, term), values in checked_group(group).sample.figures.items():
        if term not in (CENTRE, SPREAD):
            # The change for one year or one IQ point would be a sliver beside a group's difference.
            stride = group.strides.get(term, group.strides.get(term.rpartition("]:")[2], 1))
            label = term if stride == 1 else f"{term}, per {stride:g}"
            found.setdefault(name, {})[label] = stride * values.ravel()
    if not found:
        raise ModelError("This fit has no effects to draw. Fit it with between= or vary=.")
    names = _chosen(parameters, list(found))
    most = max(len(found[name]) for name in names)
    panels = grid(ax, len(names), (3.2, 1.0 + 0.6 * most))
    for panel, name in zip(panels, names, strict=True):
        for place, (term, values) in enumerate(found[name].items()):
            least, low, lower, median, upper, high, most_ = np.quantile(
                values, [0.002, 0.025, 0.25, 0.5, 0.75, 0.975, 0.998]
            )
            colour = PALETTE[0] if low <= 0 <= high else PALETTE[1]
            counts, edges = np.histogram(values, 30, (least, most_))
            top = -place + 0.55 * counts / counts.max()
            panel.stairs(top, edges, baseline=-place, fill=True, color=colour, alpha=0.25)
            panel.hlines([-place] * 2, [low, lower], [high, upper], colour, linewidths=[1.2, 3.5])
            panel.plot(median, -place, "o", color=colour, markerfacecolor="white", markersize=5)
            panel.text(
                0,
                0.62 - place,
                literal(term),
                fontsize="small",
                transform=panel.get_yaxis_transform(),
            )
        panel.axvline(0, color="0.5", linewidth=0.8, zorder=0)
        panel.use_sticky_edges = False
        panel.set(title=literal(name), yticks=[], ylim=(0.8 - len(found[name]), 0.85))
        panel.spines["left"].set_visible(False)
        panel.locator_params("x", nbins=4)
    return panels


def shrinkage(
    group: GroupFit, parameters: Names = None, *, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """A line for each person, from their separate fit to their hierarchical estimate.

    The less a person's own trials say, the more the lines converge. Of more than 60 people, an
    even sample is drawn. A triangle marks a separate estimate that is off the scale.
    """
    people = checked_posterior(group).people()
    names = _chosen(
        parameters, [n for n in people["parameter"].unique() if "contaminants" not in n]
    )
    shown = group.subjects[:: -(-len(group.subjects) // _MOST_PEOPLE)]
    table = separate_estimates(group, shown).merge(people)
    panels = grid(ax, len(names), (2.7, 2.6))
    for panel, name in zip(panels, names, strict=True):
        own = table[table["parameter"] == name]
        low, high = own["low"].min(), own["high"].max()
        alone = own["value"].clip(low - _WILD * (high - low), high + _WILD * (high - low))
        panel.plot([0, 1], [alone, own["mean"]], "o-", color=PALETTE[0], alpha=0.5, ms=3, lw=0.8)
        for marker, is_off in {"^": own["value"] > alone, "v": own["value"] < alone}.items():
            panel.plot(np.zeros(is_off.sum()), alone[is_off], marker, color=PALETTE[1], ms=5)
        panel.set_xticks([0, 1], ["Separate", "Hierarchical"])
        panel.set(title=literal(name), xlim=(-0.25, 1.35))
    return panels


def traces(
    group: GroupFit, parameters: Names = None, *, ax: Sequence[Axes] | None = None
) -> list[Axes]:
    """Each chain's draws after warm-up. Chains that have converged look like one band of noise.

    There is a panel for each term of the `parameters`, or by default for the 12 group quantities
    with the fewest effective draws.
    """
    table = checked_posterior(group).table()
    if parameters is None:
        table = table.sort_values("ess", na_position="first")[:_MOST_TRACES].sort_index()
    else:
        table = table[table["parameter"].isin(_chosen(parameters, list(table["parameter"])))]
    panels = grid(ax, len(table), (3.2, 1.9))
    for panel, row in zip(panels, table.itertuples(), strict=True):
        chains = group.sample.figures[row.parameter, row.term]
        for chain, colour in zip(chains, PALETTE, strict=False):
            panel.plot(chain, color=colour, linewidth=0.4, alpha=0.7)
        title = f"{row.parameter}, {row.term}\nR-hat {row.rhat:.3f}, {row.ess:,.0f} effective"
        panel.set_title(literal(title), fontsize="medium")
        panel.set(xlim=(0, chains.shape[1]), xlabel="Draw")
    return panels


def loo(comparison: GroupComparison, *, ax: Axes | None = None) -> Axes:
    """Each model's distance from the best, with two standard errors over trials and people."""
    if not isinstance(comparison, GroupComparison):
        raise ModelError("Expected a comparison of hierarchical fits. Try ns.plots.criteria.")
    table, hues = comparison.table(), colours(comparison.fits)
    ax = axes(ax, (5.5, 1.2 + 0.55 * len(table)))
    for place, row in enumerate(table.itertuples()):
        margins, colour = 2 * np.array([row.se_people, row.se_trials]), hues[row.model]
        ends = row.difference - margins, row.difference + margins
        ax.hlines([place + 0.1, place - 0.1], *ends, colour, linewidths=[1.2, 3.5])
        ax.plot(row.difference, place, "|", color=colour, markersize=20, markeredgewidth=1.5)
    ax.axvline(0, color="0.5", linewidth=0.8, zorder=0)
    for unit, width in {"trials": 3.5, "people": 1.2}.items():
        ax.plot([], [], color="0.4", linewidth=width, label=f"± 2 SE over {unit}")
    ax.legend(loc="upper left")  # The best model's row is empty there.
    ax.set_yticks(range(len(table)), map(literal, table["model"]))
    ax.set(xlabel="Difference in elpd from the best model", ylim=(len(table) - 0.5, -0.5))
    return ax


def _chosen(parameters: Names, known: list[str]) -> list[str]:
    names = list(dict.fromkeys(known if parameters is None else several(parameters)))
    for name in set(names) - set(known):
        raise unknown("parameter to draw named", name, dict.fromkeys(known))
    if not names:
        raise ModelError("The list of parameters is empty.")
    return names
