"""Telling the user's own code from installed code, and sending it to other processes."""

import functools
import hashlib
import importlib.util
import sys
import sysconfig
import threading
from pathlib import Path

import cloudpickle

_PACKAGES = ("netsim", "netsim.architectures", "netsim.experiments")
_registry_lock = threading.Lock()


def is_installed(module_name: str) -> bool:
    """Whether a module belongs to Python, netsim or a library, rather than to the user."""
    if module_name.partition(".")[0] == "netsim":
        return True
    if module_name == "__main__" or module_name not in sys.modules:
        return False
    file = getattr(sys.modules[module_name], "__dict__", {}).get("__file__")
    return not isinstance(file, str) or _is_library_file(file)


@functools.cache
def _is_library_file(file: str) -> bool:
    path = Path(file)
    return (
        path.suffix != ".py"
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
    )


def pack(value: object) -> bytes:
    """Pickle `value` together with the user's code, which a worker may lack or hold stale."""
    with _registry_lock:
        names = _own_modules(tuple(sys.modules)) - cloudpickle.list_registry_pickle_by_value()
        own = [sys.modules[name] for name in names]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(value))
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


@functools.lru_cache(maxsize=1)
def _own_modules(imported: tuple[str, ...]) -> set[str]:
    own = (name for name in imported if not is_installed(name))
    return {name for name in own if getattr(sys.modules.get(name), "__name__", None) == name}


@functools.cache
def source_digest() -> str:
    """A digest of netsim's source, which changes with any edit, released or not."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        spec = importlib.util.find_spec(package)
        assert spec is not None and spec.origin is not None
        folder = Path(spec.origin).parent
        files = {path.relative_to(folder).parts: path for path in folder.rglob("*.py")}
        for parts, path in sorted(files.items()):
            # A wheel nests the three packages, and a checkout does not.
            if f"{package}.{parts[0]}" not in _PACKAGES:
                digest.update(repr((parts, path.read_text(encoding="utf-8"))).encode())
    return digest.hexdigest()
