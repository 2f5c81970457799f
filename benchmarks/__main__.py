"""The command: python -m benchmarks [NAME...] [--quick]."""

import functools
import os
import platform
import re
import sys
from importlib.metadata import version
from pathlib import Path

import click

NAMES = (
    "peers", "arrays", "fits", "training", "races", "hierarchical", "scaling", "wide", "tenfold",
    "catalogue", "search", "confusion", "coverage", "calibration", "retest", "convergence",
    "growth", "explorer", "memory",
)  # fmt: skip


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Only check that it runs. The figures mean nothing.")
def main(names: tuple[str, ...], quick: bool) -> None:
    """Print the named benchmarks, or all of them, as Markdown. Use an idle Linux machine.

    The first run installs the peers under benchmarks/.peers. Some need Python 3.12, which comes
    from conda-forge if you have none. PsyNeuLink brings torch, which is large unless pip is set to
    find its CPU build. Whatever cannot run says so in its row, and the rest goes on.
    """
    for library in ("OMP", "OPENBLAS", "MKL"):  # These count only before NumPy is imported.
        os.environ[f"{library}_NUM_THREADS"] = "1"
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # They would hold NumPy back.
        os.environ.pop(setting, None)
    from . import (
        arrays,
        calibration,
        catalogue,
        convergence,
        coverage,
        explorer,
        fits,
        hierarchical,
        memory,
        peers,
        races,
        scaling,
        search,
        tenfold,
        training,
        wide,
    )
    from .tables import failure
    from .timing import timed

    runs = {
        "peers": peers.main,
        "arrays": arrays.main,
        "explorer": explorer.main,
        "fits": fits.main,
        "training": training.main,
        "memory": memory.main,
        "races": races.main,
        "scaling": scaling.main,
        "wide": wide.main,
        "tenfold": tenfold.main,
        "catalogue": catalogue.main,
        "search": search.main,
        "confusion": search.confusion,
        "coverage": coverage.main,
        "hierarchical": hierarchical.main,
        "calibration": calibration.main,
        "retest": hierarchical.retest,
        "convergence": convergence.main,
        "growth": convergence.growth,
    }
    print(machine() + "\n\nThis is a quick check, so its figures mean nothing." * quick)
    for name in names or NAMES:
        try:
            seconds, _ = timed(functools.partial(runs[name], quick))
        except Exception as error:
            print(f"\n`{name}` {failure(error)}", flush=True)
            continue
        print(f"{name} took {seconds:.0f} s", file=sys.stderr)


def machine() -> str:
    chips = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    chip, cores = chips[0] if chips else platform.machine(), len(os.sched_getaffinity(0))
    packages = ("cognetsim", "numba", "numpy", "scipy", "pandas")
    return (
        f"Measured on {chip}, {cores} cores, "
        f"{platform.system()}, with Python {platform.python_version()},\n"
        f"{', '.join(f'{name} {version(name)}' for name in packages)}."
    )


if __name__ == "__main__":
    main()
