"""The versions of the software on which a result depends."""

import functools
import importlib.metadata
import platform

_LIBRARIES = {"NumPy": "numpy", "SciPy": "scipy", "Numba": "numba"}


def versions() -> dict[str, str]:
    """By the name that a paper would give, with netsim's first."""
    return dict(_installed())


@functools.cache
def _installed() -> dict[str, str]:
    own = {"netsim": _version("cognetsim"), "Python": platform.python_version()}
    return own | {name: _version(package) for name, package in _LIBRARIES.items()}


def _version(package: str) -> str:
    try:
        return importlib.metadata.version(package)
    except importlib.metadata.PackageNotFoundError:  # As when it is run from a bare checkout
        return "(unknown version)"
