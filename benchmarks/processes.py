"""Running commands, and each side's script in its own environment."""

import functools
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from .sides import Answer

CHECKOUT = Path(__file__).parent.parent
ENVIRONMENTS = Path(__file__).parent / ".peers"

# Each environment's Python and packages. ssm-simulators 0.15 needs Python 3.12.
_REQUIREMENTS = {
    "diffusion": ("3.12", ["pyddm==0.9.*", "hddm-wfpt==0.1.7", "ssm-simulators==0.15.*"]),
    "hssm": ("3.12", ["hssm==0.5.*", "nutpie"]),
    "psyneulink": (sys.executable, ["psyneulink==0.21.*"]),
    "arrays": (sys.executable, ["jax==0.10.*"]),
}
_HOMES = {
    "pyddm": ("diffusion", "pyddm"),
    "hddm": ("diffusion", "hddm-wfpt"),
    "ssms": ("diffusion", "ssm-simulators"),
    "hssm": ("hssm", "hssm"),
    "psyneulink": ("psyneulink", "psyneulink"),
    "numpy": ("arrays", "numpy"),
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
    version, packages = _REQUIREMENTS[name]
    finished = folder / "installed.txt"  # Written last, so that half an environment is redone.
    if not (finished.exists() and finished.read_text().split() == packages):
        print(f"Installing peers in {folder}", file=sys.stderr)
        run(_find_python(version), "-m", "venv", "--clear", folder)
        run(python, "-m", "pip", "install", *packages)
        finished.write_text("\n".join(packages))
    return python


def _find_python(version: str) -> str:
    """One that is on the PATH or that pyenv holds, or else one that uv downloads."""
    if version == sys.executable:
        return version
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    path = os.pathsep.join(
        [*map(str, pyenv.glob(f"versions/{version}.*/bin")), *os.get_exec_path()]
    )
    uv = functools.partial(run, sys.executable, "-m", "uv", "python", PATH=path)
    find = functools.partial(uv, "find", "--no-project", "--system", version)
    try:
        return find().strip()
    except RuntimeError:
        pass
    try:
        uv("install", "--no-bin", version)
        return find().strip()
    except RuntimeError as error:
        raise RuntimeError(
            f"this peer needs Python {version}, which uv could not find or download. Install it, "
            f"put it on the PATH, and run `make benchmarks` ({error})"
        ) from None
