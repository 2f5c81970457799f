"""The peers' own Python environments, each installed when it is first needed."""

import asyncio
import functools
import os
import shutil
import subprocess
import sys
from pathlib import Path

FOLDER = Path(__file__).parent / ".peers"

# Each environment's packages, and its Python if ours will not do.
_REQUIREMENTS = {
    "diffusion": (["pyddm==0.9.*", "hddm-wfpt==0.1.7", "ssm-simulators==0.15.*"], "3.12"),
    "hssm": (["hssm==0.5.*", "nutpie"], "3.12"),
    "psyneulink": (["psyneulink==0.21.*"], None),
    "arrays": (["jax==0.10.*"], None),
}
_failures: dict[str, str] = {}  # So that one run tries each installation once


class NotInstalled(RuntimeError):
    """A peer could not be installed. The message says why, and what to do."""


def python_of(name: str) -> Path:
    """The interpreter of an environment."""
    folder, (packages, version) = FOLDER / name, _REQUIREMENTS[name]
    python = folder / "bin" / "python"
    finished = folder / "installed.txt"  # Written last, so that half an environment is redone.
    if python.exists() and finished.exists() and finished.read_text().split() == packages:
        return python
    if name in _failures:
        raise NotInstalled(_failures[name])
    try:
        base, log = _interpreter(version) if version else sys.executable, FOLDER / f"{name}.log"
        print(f"Installing {' '.join(packages)} in {folder}", file=sys.stderr)
        _logged(log, "Python's venv module failed", base, "-m", "venv", "--clear", folder)
        failure = f"pip could not install {' '.join(packages)}"
        _logged(log, failure, python, "-m", "pip", "install", *packages)
    except NotInstalled as error:
        _failures[name] = str(error)
        raise
    finished.write_text("\n".join(packages))
    return python


def _logged(log: Path, failure: str, *command: str | Path) -> None:
    log.parent.mkdir(exist_ok=True)
    with log.open("w") as file:
        if subprocess.run(command, stdout=file, stderr=subprocess.STDOUT).returncode:
            raise NotInstalled(f"{failure}. See benchmarks/{FOLDER.name}/{log.name}.")


@functools.cache
def _interpreter(version: str) -> Path:
    """A Python of that version: ours, one on the PATH or in pyenv, or else conda-forge's."""
    name, prefix = f"python{version}", FOLDER / f"python{version}"
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    installed = pyenv.glob(f"versions/{version}.*/bin/{name}")
    for python in (sys.executable, shutil.which(name), *installed, prefix / "bin" / name):
        if python and _can_make_environments(python, version):
            return Path(python)
    print(f"Fetching Python {version} from conda-forge into {prefix}", file=sys.stderr)
    try:
        asyncio.run(_fetch(version, prefix))
    except Exception as error:  # Its errors share no base class.
        cause = str(error).partition("\n")[0]
        raise NotInstalled(
            f"it needs Python {version}. Put a {name} on the PATH, since fetching one from "
            f"conda-forge failed ({cause})."
        ) from None
    return prefix / "bin" / name


def _can_make_environments(python: str | Path, version: str) -> bool:
    """A pyenv shim may stand for nothing, and Debian's Python may lack ensurepip."""
    test = "import ensurepip, sys; print(*sys.version_info[:2], sep='.')"
    try:
        done = subprocess.run([python, "-c", test], capture_output=True, text=True)
    except OSError:
        return False
    return done.stdout.strip() == version


async def _fetch(version: str, prefix: Path) -> None:
    import rattler

    host = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], [f"python {version}.*"], virtual_packages=host)
    await rattler.install(records, prefix, show_progress=False)
