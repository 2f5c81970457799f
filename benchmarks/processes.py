"""Running commands, and each side's script in its own environment."""

import functools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from .sides import Answer

CHECKOUT = Path(__file__).parent.parent
ENVIRONMENTS = Path(__file__).parent / ".peers"

_PYTHON = "python3.12"  # The oldest that ssm-simulators 0.15 runs on.
_REQUIREMENTS = {
    "diffusion": ["pyddm==0.9.*", "hddm-wfpt==0.1.7", "ssm-simulators==0.15.*"],
    "psyneulink": ["psyneulink==0.21.*"],
}
_HOMES = {
    "pyddm": ("diffusion", "pyddm"),
    "hddm": ("diffusion", "hddm-wfpt"),
    "ssms": ("diffusion", "ssm-simulators"),
    "psyneulink": ("psyneulink", "psyneulink"),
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
    python = sys.executable if side == "netsim" else _python_of(_HOMES[side][0])
    script, request = f"{__package__}.sides.with_{side}", json.dumps([job, arguments])
    printed = run(python, "-m", script, given=request, limit=limit, NETSIM_THREADS=str(threads))
    return dict(json.loads(printed.splitlines()[-1]))


@functools.cache
def title_of(peer: str) -> str:
    """A peer's name and installed version."""
    home, package = _HOMES[peer]
    query = f"from importlib.metadata import version; print(version({package!r}))"
    return f"{package} {run(_python_of(home), '-c', query).strip()}"


def _python_of(name: str) -> Path:
    folder = ENVIRONMENTS / name
    python = folder / "bin" / "python"
    if not folder.exists():
        print(f"Installing peers in {folder}", file=sys.stderr)
        try:
            run(sys.executable if sys.version_info >= (3, 12) else _PYTHON, "-m", "venv", folder)
            run(python, "-m", "pip", "install", *_REQUIREMENTS[name])
        except BaseException:  # Half an environment would pass for a whole one next time.
            shutil.rmtree(folder, ignore_errors=True)
            raise
    return python
