"""Races with a runner for each response. The default values are typical ones, not published fits.

In the first three, the right response's runner has its own speed in each condition, and the wrong
ones share one. A distractor that calls for a wrong response speeds up that response's runner.
"""

from collections.abc import Sequence
from math import e, inf

import netsim as ns

from .meanings import LOGNORMAL_RACE, RACE, described
from .race_choices import Choices
from .references import BROWN_2008, HEATHCOTE_2012, TILLMAN_2020, ULRICH_2015

POSITIVE, NOT_NEGATIVE = (1e-4, inf), (0, inf)
_NOTE = "It follows the code of Lüken, Heathcote, Haaf and Radev."


def lba(
    choices: int | None = None, responses: Sequence[str] | None = None, truncated: bool = False
) -> ns.Network:
    """The linear ballistic accumulator: noiseless runners whose drifts and starts vary by trial.

    After Brown & Heathcote (2008). `sv` sets the scale, since it is measured better than
    `sv_error`, which rests on the errors alone.

    Args:
        choices: The number of runners, 2 by default. The first is the correct one.
        responses: Their names. The model then has congruent, incongruent and neutral displays.
        truncated: Whether drifts are always positive. If not, some trials have no response.
    """
    task = Choices(choices, responses)
    v = ns.Param("v", 5, (0, 12), by="condition", widens=True)
    v_error = ns.Param("v_error", 1, (-10, 10), widens=True)
    v_distractor = ns.Param("v_distractor", 1, (-4, 8), widens=True)
    start_range = ns.Param("A", 1, (0, 5), valid=NOT_NEGATIVE, widens=True)
    gap = ns.Param("B", 0.8, (0, 5), valid=NOT_NEGATIVE, widens=True)
    sv = ns.Param("sv", 1, (0.1, 3), free=False, valid=POSITIVE, widens=True)
    sv_error = ns.Param("sv_error", 2, (0.3, 8), valid=POSITIVE, widens=True)
    net = ns.Network("lba")
    net.declare(v, v_error, v_distractor * task.has_displays, start_range, gap, sv, sv_error)

    def runner(k: int, name: str) -> ns.Runner:
        mean = task.by_role(k, v, v_error + v_distractor * task.distractor(k))
        sd = task.by_role(k, sv, sv_error)
        drift = mean + (ns.truncated_normal(sd, above=-mean) if truncated else ns.normal(sd))
        start = start_range / 2 + ns.uniform(start_range)
        return net.runner(name, drift, start_range + gap, start=start)

    described(task.race(net, runner, ter=0.2), RACE)
    return net.cite("the linear ballistic accumulator", BROWN_2008)


def racing_diffusion(
    choices: int | None = None, responses: Sequence[str] | None = None
) -> ns.Network:
    """The racing diffusion model: noisy runners with constant drifts.

    After Tillman, Van Zandt & Logan (2020).

    Args:
        choices: The number of runners, 2 by default. The first is the correct one.
        responses: Their names. The model then has congruent, incongruent and neutral displays.
    """
    task = Choices(choices, responses)
    v = ns.Param("v", 3.5, (0, 12), by="condition", widens=True)
    v_error = ns.Param("v_error", 0.8, (-5, 8), widens=True)
    v_distractor = ns.Param("v_distractor", 0.5, (-3, 6), widens=True)
    start_range = ns.Param("A", 0, (0, 3), free=False, valid=NOT_NEGATIVE, widens=True)
    gap = ns.Param("B", 1.1, (0.1, 5), valid=POSITIVE, widens=True)
    s = ns.Param("s", 1, (0.2, 3), free=False, valid=POSITIVE, widens=True)
    s_error = ns.Param("s_error", 1, (0.2, 3), free=False, valid=POSITIVE, widens=True)
    net = ns.Network("racing-diffusion")
    net.declare(v, v_error, v_distractor * task.has_displays, start_range, gap, s, s_error)

    def runner(k: int, name: str) -> ns.Runner:
        drift = task.by_role(k, v, v_error + v_distractor * task.distractor(k))
        start, noise = start_range / 2 + ns.uniform(start_range), task.by_role(k, s, s_error)
        return net.runner(name, drift, start_range + gap, start=start, noise=noise)

    described(task.race(net, runner, ter=0.2), RACE)
    return net.cite("the racing diffusion model", TILLMAN_2020)


def lognormal_race(
    choices: int | None = None, responses: Sequence[str] | None = None
) -> ns.Network:
    """The lognormal race: each runner's finishing time is lognormal.

    After Heathcote & Love (2012). `m` and `s` are the mean and the SD of the log of the seconds.

    Args:
        choices: The number of runners, 2 by default. The first is the correct one.
        responses: Their names. The model then has congruent, incongruent and neutral displays.
    """
    task = Choices(choices, responses)
    m = ns.Param("m", -1.2, (-3.5, 1.5), by="condition", widens=True)
    m_error = ns.Param("m_error", 0, (-3, 7), widens=True)
    m_distractor = ns.Param("m_distractor", -0.2, (-3, 2), widens=True)
    s = ns.Param("s", 0.45, (0.08, 2), valid=POSITIVE, widens=True)
    s_error = ns.Param("s_error", 0.7, (0.08, 4), valid=POSITIVE, widens=True)
    net = ns.Network("lognormal-race")
    net.declare(m, m_error, m_distractor * task.has_displays, s, s_error)

    def runner(k: int, name: str) -> ns.Runner:
        mean = task.by_role(k, m, m_error + m_distractor * task.distractor(k))
        return net.runner(name, ns.exp(-mean + ns.normal(task.by_role(k, s, s_error))), 1)

    described(task.race(net, runner, ter=0.2), LOGNORMAL_RACE)
    return net.cite("the lognormal race", HEATHCOTE_2012)


def racing_conflict(
    choices: int | None = None, responses: Sequence[str] | None = None
) -> ns.Network:
    """The racing diffusion for conflict tasks: the distractor's runner gains a passing pulse.

    After the code of Lüken, Heathcote, Haaf & Radev. The pulse is that of DMC with shape 2.

    Args:
        choices: The number of runners, 2 by default. The first is the correct one.
        responses: Their names.
    """
    task = Choices(choices, responses, has_displays=True)
    v = ns.Param("v", 5, (0, 12), widens=True)
    v_error = ns.Param("v_error", 1, (-5, 8), widens=True)
    amplitude = ns.Param("amplitude", 0.3, (0, 1.5), widens=True)
    tau = ns.Param("tau", 0.1, (0.02, 1), valid=POSITIVE, seconds=True)
    start_range = ns.Param("A", 0, (0, 3), free=False, valid=NOT_NEGATIVE, widens=True)
    gap = ns.Param("B", 0.7, (0.1, 5), valid=POSITIVE, widens=True)
    s = ns.Param("s", 1, (0.2, 3), free=False, valid=POSITIVE, widens=True)
    s_error = ns.Param("s_error", 1, (0.2, 3), free=False, valid=POSITIVE, widens=True)
    net = ns.Network("racing-conflict")
    net.declare(v, v_error, amplitude, tau, start_range, gap, s, s_error)

    # The slope of the pulse amplitude * (e * t / tau) * exp(-t / tau), which peaks at tau.
    slope = amplitude * e / tau * ns.exp(-ns.t / tau) * (1 - ns.t / tau)

    def runner(k: int, name: str) -> ns.Runner:
        drift = task.by_role(k, v, v_error) + task.distractor(k) * slope
        start, noise = start_range / 2 + ns.uniform(start_range), task.by_role(k, s, s_error)
        return net.runner(name, drift, start_range + gap, start=start, noise=noise)

    described(task.race(net, runner, ter=0.3), RACE)
    return net.cite(
        "the racing diffusion model for conflict tasks", TILLMAN_2020, ULRICH_2015, note=_NOTE
    )
