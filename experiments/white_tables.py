"""The tables of White, Ratcliff & Starns (2011): human means, and group fits as models."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

import netsim as ns

_PUBLISHED = Path(__file__).parent / "published"
_ARCHITECTURES = {"spotlight": "spotlight", "dual": "dual-process", "dstp": "dstp"}
_TO_SECONDS = {"ter": 1e-3, "t_s": 1e-3, "s_t": 1e-3, "r_d": 1e3}
_ENDINGS = {"speed": "speed", "accuracy": "acc"} | {f"con{n}": f"con{n}" for n in (66, 50, 33)}
_BIAS = {"toward": 1, "away": -1}
MEASURES_OF_FIT = ("chi2", "aBIC")


@dataclass(frozen=True)
class GroupFit:
    """One row of a table of parameters, as printed."""

    label: str
    architecture: str
    table: str
    printed: dict[str, float]

    def model(self, block: str = "") -> ns.Network:
        """The model with the values that hold in one block of the experiment."""
        values = {}
        for printed, value in self.printed.items():
            name = printed.removesuffix(f"_{_ENDINGS.get(block)}").removesuffix("_inner")
            if name not in MEASURES_OF_FIT and name.rpartition("_")[2] not in _ENDINGS.values():
                values[name] = value * _TO_SECONDS.get(name, 1)
        values["z"] = 0.5 + _BIAS.get(block, 0) * values.pop("z1", 0) / values["a"]
        return ns.load(self.architecture, **values)


def group_fits(experiment: int) -> list[GroupFit]:
    """Every published group fit to an experiment: the main table's, then the appendix's."""
    rows = _read("white_parameters.csv", experiment)
    fits = []
    for (table, name), part in rows.groupby(["table", "model"]):
        architecture = _ARCHITECTURES[name.removesuffix("_full")]
        label = architecture + " full" * name.endswith("_full") + " A1" * (table == "A1")
        printed = dict(zip(part["parameter"], part["value"], strict=True))
        fits.append(GroupFit(label, architecture, table, printed))
    order = list(_ARCHITECTURES.values())
    return sorted(fits, key=lambda fit: (fit.table, order.index(fit.architecture)))


def human_means(experiment: int) -> pd.DataFrame:
    """A row for each block and condition, with means and SDs over participants."""
    return _read("white_human.csv", experiment).fillna({"block": ""})


def _read(name: str, experiment: int) -> pd.DataFrame:
    table = pd.read_csv(_PUBLISHED / name, dtype={"table": str, "block": str})
    return table[table["experiment"] == experiment]
