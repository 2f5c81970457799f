"""How often the default intervals hold the truth, and how often a true model is said to misfit."""

import functools
from collections.abc import Iterator

import netsim as ns

from .tables import Row, attempt, heading

SIZES = 200, 768
# Subjects for each model and size. The slow models get fewer.
SUBJECTS = {
    "ddm": 2000,
    **dict.fromkeys(["spotlight", "dual-process", "dmc", "dstp"], 400),
    **dict.fromkeys(["lba", "racing-diffusion", "lognormal-race", "racing-conflict"], 100),
    **dict.fromkeys(["slam", "slam-stroop", "cohen-stroop"], 100),
    "botvinick-stroop": 150,
    **dict.fromkeys(["hopfield-stroop", "eriksen", "lca"], 100),
    **dict.fromkeys(["attentional-blink", "word-superiority", "task-conflict"], 50),
}
TARGET = 0.9, 0.98
SEED = 2027


def main(quick: bool) -> None:
    note = (
        "The percentage of default 95% intervals that hold the true value, in `ns.recover`. Bold "
        f"figures are outside\n{TARGET[0]:.0%} to {TARGET[1]:.0%}. Misfits are the subjects for "
        "whom the true model has p < .05."
    )
    heading("Coverage", note, "Model", "Trials", "Subjects", "Coverage", "Misfits")
    for name in list(SUBJECTS)[: 1 if quick else None]:
        attempt(name, functools.partial(rows, name, 2 if quick else SUBJECTS[name]))


def rows(name: str, subjects: int) -> Iterator[Row]:
    for trials in SIZES:
        recovery = ns.recover(name, trials, subjects, seed=SEED)
        shares = recovery.table().set_index("parameter")["coverage"]
        cells = [f"`{parameter}` {_percentage(share)}" for parameter, share in shares.items()]
        p = recovery.criteria["misfit_p"].dropna()
        fitted = recovery.criteria["bic"].count()
        yield f"`{name}`", trials, fitted, ", ".join(cells), f"{(p < 0.05).mean():.0%}"


def _percentage(share: float) -> str:
    text = f"{100 * share:.3g}"
    return text if TARGET[0] <= share <= TARGET[1] else f"**{text}**"
