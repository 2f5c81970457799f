"""Running commands, and each side's script in its own environment."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .environments import python_of
from .sides import Answer

CHECKOUT = Path(__file__).parent.parent

# Each peer's environment and package. NumPy's is our own.
_HOMES = {
    "pyddm": ("diffusion", "pyddm"),
    "hddm": ("diffusion", "hddm-wfpt"),
    "ssms": ("diffusion", "ssm-simulators"),
    "hssm": ("hssm", "hssm"),
    "psyneulink": ("psyneulink", "psyneulink"),
    "numpy": (None, "numpy"),
    "jax": ("arrays", "jax"),
}


def run(
    *command: object,
    given: str = "",
    folder: Path = CHECKOUT,
    limit: int | None = None,
    **variables: Any,
) -> str:
    """What a command prints. If it fails, the error holds its last line of complaint."""
    done = subprocess.run(
        list(map(str, command)), input=given, cwd=folder, env=os.environ | variables,
        capture_output=True, text=True, timeout=limit,
    )  # fmt: skip
    if done.returncode:
        raise RuntimeError((done.stderr.strip() or f"exit {done.returncode}").splitlines()[-1])
    return done.stdout


def ask(
    side: str, job: str, threads: int = 1, limit: int | None = None, **arguments: Any
) -> Answer:
    """Have a script in benchmarks/sides do a job, within `limit` seconds."""
    python = _python_for(side)
    script, request = f"{__package__}.sides.with_{side}", json.dumps([job, arguments])
    printed = run(python, "-m", script, given=request, limit=limit, NETSIM_THREADS=str(threads))
    return dict(json.loads(printed.splitlines()[-1]))


@functools.cache
def title_of(peer: str) -> str:
    """A peer's name and installed version."""
    package = _HOMES[peer][1]
    query = f"from importlib.metadata import version; print(version({package!r}))"
    return f"{package} {run(_python_for(peer), '-c', query).strip()}"


def _python_for(side: str) -> str | Path:
    home = None if side == "netsim" else _HOMES[side][0]
    return python_of(home) if home else sys.executable
