"""The five tasks of Ratcliff, Voskuilen & McKoon (2018), with stand-in parameters.

Our copy of the paper lacks the numbers of its Table 1. These are earlier fits to the same tasks,
as compiled in the repository of the HDDM paper.
"""

import math
from typing import NamedTuple

import netsim as ns

STAND_INS = (
    "The parameters are stand-ins: earlier fits to the same tasks, from a second-hand "
    "compilation, since our copy of the paper lacks the numbers of its Table 1. There is none for "
    "dynamic brightness, which repeats static brightness. The external etas are the paper's, "
    "except for the stand-in 0.05 of the brightness tasks."
)


class Task(NamedTuple):
    a: float
    ter: float
    eta: float
    s_z: float
    s_t: float
    drifts: tuple[float, ...]
    external: float
    pairs: int  # Of one subject.

    def model(self, external: float, internal: float = 0) -> ns.Network:
        """The task's diffusion model, with its conditions from hard to easy."""
        model = ns.load("ddm", a=self.a, ter=self.ter, s_z=self.s_z, s_t=self.s_t)
        names = ("hard", "medium", "easy") if len(self.drifts) == 3 else ("hard", "easy")
        for name, drift in zip(names, self.drifts, strict=True):
            model.condition(name, v=drift)
        return ns.split_eta(model, external, internal)

    @property
    def internal(self) -> float:
        """What the external eta leaves of the total, if anything."""
        return math.sqrt(max(self.eta**2 - self.external**2, 0))


TASKS = {
    # Ratcliff & Smith (2004)
    "numerosity": Task(0.144, 0.311, 0.148, 0.032, 0.100, (0.039, 0.132, 0.194), 0.10, 810),
    # Thapar, Ratcliff & McKoon (2003)
    "letter": Task(0.121, 0.353, 0.246, 0.055, 0.126, (0.141, 0.313, 0.423), 0.10, 864),
    # Ratcliff & McKoon (2008)
    "motion": Task(0.111, 0.418, 0.122, 0.067, 0.199, (0.079, 0.133, 0.227), 0.15, 864),
    # Ratcliff, Thapar & McKoon (2003)
    "static brightness": Task(0.128, 0.406, 0.124, 0.030, 0.170, (0.120, 0.273), 0.05, 864),
    "dynamic brightness": Task(0.128, 0.406, 0.124, 0.030, 0.170, (0.120, 0.273), 0.05, 960),
}
