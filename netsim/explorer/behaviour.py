"""Accuracy and RTs over many trials: the model's, with any data and any mimic."""

import math
from typing import Any

import numpy as np

from ..plots import bars
from ..plots.key import usual_times
from ..plots.layers import Layer, Predicted
from ..plots.rts import density_of
from ..plots.style import PALETTE
from ..results import QUANTILES, summaries
from ..results.prediction import Prediction, predict
from ..results.summaries import Observed, Subjects
from .charts import INK, Chart, Look, Scales, Series, axis, series
from .memory import Experiment
from .state import State

_SIMULATIONS = 4000  # A condition. The seed is fixed, so only a slider moves the curves.
_BINS = 36
_CONGRUENCY = "congruent", "incongruent"
_LOOKS: dict[str, Look] = {"data": "points", "model": "line", "mimic": "dashed"}


def behaviour_view(state: State, run: Experiment | None, scales: Scales) -> dict[str, Any]:
    """With data, a condition that they lack is drawn only while it is the chosen one."""
    names, unit, observed = state.neighbours, state.runnable.unit, state.observed()
    if observed is not None:
        observed.conditions = [name for name in names if name in observed.conditions]
        names = [name for name in names if name in (*observed.conditions, state.condition)]
    if run is None:
        prediction = predict(state.runnable, names, trials=_SIMULATIONS, quiet=True)
        sources: dict[str, Any] = {"model": _predicted(prediction, names)}
        simulated = f"From {_SIMULATIONS:,} simulated trials a condition"
        method = simulated if prediction.is_simulated else "Computed exactly"
    else:
        sources = {"model": Observed(run.trials[run.trials["condition"].isin(names)])}
        method = f"From a simulated experiment of {len(run.trials):,} trials"
    if observed is not None:
        sources["data"] = observed
    if state.mimicked is not None:
        sources["mimic"] = _predicted(state.mimicked.prediction, names)
    layers = [
        Layer(label, Subjects({"": source}), unit, isinstance(source, Observed))
        for label, source in sources.items()
        if source.conditions
    ]
    hues = {name: PALETTE[state.neighbours.index(name)] for name in names}
    charts = [_accuracy(layers, hues, scales), _delta(layers, scales)]
    return {
        "method": method,
        "distribution": _distribution(layers, state.condition, hues, scales),
        "charts": [chart for chart in charts if chart is not None],
        "table": _table(layers, hues),
    }


def _predicted(prediction: Prediction, names: list[str]) -> Predicted:
    return Predicted(prediction, {name: name for name in names if name in prediction.conditions})


def _key(layers: list[Layer], data: Look = "points") -> list[tuple[str, str, Look]]:
    looks = _LOOKS | {"data": data}
    return [(layer.label, INK, looks[layer.label]) for layer in layers] * (len(layers) > 1)


def _distribution(layers: list[Layer], chosen: str, hues: dict[str, str], scales: Scales) -> Chart:
    """The chosen condition in full, over the model's other conditions."""
    span, lines = scales.steady("rt", *usual_times(layers)), []
    for layer in sorted(layers, key=lambda layer: layer.label != "data"):
        for name in sorted(layer.conditions, key=lambda name: name == chosen):
            look: Look = "bars" if layer.label == "data" else _LOOKS[layer.label]
            if layer.label == "model":
                look = "thin" if name != chosen else "area" if len(layers) == 1 else "bold"
            elif name != chosen:
                continue
            for correct in (True, False):
                times, density = density_of(layer, name, correct, span, _BINS)
                if density.any():
                    lines.append(series(times, density if correct else -density, hues[name], look))
    x = axis(span, f"RT ({layers[0].unit})", ticks=7)
    heights = scales.around("density", [0, *(line.y for line in lines)])
    y = axis(heights, "Density (errors downwards)", signed=False)
    return Chart("RT distributions", x, y, lines, _key(layers, "bars"))


def _accuracy(layers: list[Layer], hues: dict[str, str], scales: Scales) -> Chart | None:
    lines = []
    for layer in layers:
        table = summaries.conditional_accuracy(layer.subjects, by_subject=True)
        for name, line in table.groupby("condition"):
            if layer.label == "data":
                lines += _whiskers(line["rt"], bars.of_accuracy(layer, name, line), hues[name])
            lines.append(series(line["rt"], line["accuracy"], hues[name], _LOOKS[layer.label]))
    if len({time for line in lines for time in line.x if not math.isnan(time)}) < 2:
        return None
    x = axis(scales.around("bins", [line.x for line in lines]), f"RT ({layers[0].unit})", ticks=4)
    low, _ = scales.around("accuracy", [0.9, 1, *(line.y for line in lines)])
    y = axis((low, 1 + 0.04 * (1 - low)), ticks=4)
    return Chart("Accuracy by RT", x, y, lines, _key(layers))


def _delta(layers: list[Layer], scales: Scales) -> Chart | None:
    layers = [layer for layer in layers if set(_CONGRUENCY) <= set(layer.conditions)]
    if not layers:
        return None
    tables = {layer.label: summaries.delta(_smooth(layer), _CONGRUENCY) for layer in layers}
    lines = [series(each["rt"], each["delta"], INK, _LOOKS[k]) for k, each in tables.items()]
    for data in (layer for layer in layers if layer.label == "data"):
        lines += _whiskers(tables["data"]["rt"], bars.of_delta(data, _CONGRUENCY, QUANTILES), INK)
    unit = layers[0].unit
    x = axis(scales.around("quantiles", [line.x for line in lines]), f"RT ({unit})", ticks=4)
    y = axis(scales.around("delta", [0, *(line.y for line in lines)]), ticks=4)
    return Chart(f"Congruency effect ({unit})", x, y, lines, _key(layers))


class _BetweenSteps(Predicted):
    """Quantiles that move smoothly with a slider, though the model responds only at its steps.

    They are Parzen's mid-distribution quantiles. The plain ones jump by a whole step, which
    can be as large as the effect.
    """

    def quantiles(self, shares: Any, condition: str, correct: bool | None = None) -> Any:
        if self.lattice(condition) is not None:
            times, masses = self.prediction.masses(self.own_names[condition], correct)
            if (occurs := masses > 0).any():
                middles = (np.cumsum(masses) - masses / 2) / masses.sum()
                return np.interp(shares, middles[occurs], times[occurs])
        return super().quantiles(shares, condition, correct)


def _smooth(layer: Layer) -> Subjects:
    (source,) = layer.subjects.values()
    if not isinstance(source, Predicted):
        return layer.subjects
    return Subjects({"": _BetweenSteps(source.prediction, source.own_names)})


def _whiskers(times: Any, ends: bars.Ends, hue: str) -> list[Series]:
    return [series([x, x], y, hue, "thin") for x, *y in zip(times, *ends, strict=True)]


def _table(layers: list[Layer], hues: dict[str, str]) -> dict[str, Any]:
    """Under each measure, a column for each layer."""
    unit = layers[0].unit
    measures = {"Correct": ".1%", f"Mean correct RT ({unit})": ".3f" if unit == "s" else ".1f"}
    measures["No response"] = ".1%"
    values = np.array([[_measures(layer, name) for layer in layers] for name in hues])
    if not (values[..., -1] >= 0.0005).any():  # It would round to nothing.
        measures.popitem()
    rows = [
        [
            "" if math.isnan(value) else format(value, f"z{form}")
            for form, column in zip(measures.values(), row.T, strict=False)
            for value in column
        ]
        for row in values
    ]
    return {
        "measures": list(measures),
        "sources": [layer.label for layer in layers],
        "rows": list(zip(hues, hues.values(), rows, strict=True)),
    }


def _measures(layer: Layer, name: str) -> tuple[float, float, float]:
    (source,) = layer.subjects.values()
    if name not in source.conditions:
        return math.nan, math.nan, math.nan
    right, answered = source.cdf(np.inf, name, True), source.cdf(np.inf, name)
    if not right > 0:
        mean = math.nan
    elif isinstance(source, Observed):
        mean = float(source.rts(name, True).mean())
    else:
        mean = source.prediction.mean_rt(name, True)
    return right / (answered or math.nan), mean, 1 - answered
