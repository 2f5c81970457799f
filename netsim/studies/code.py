"""Sending the user's code to other processes, and checking that they run the same netsim."""

import functools
import hashlib
import sys
import threading
from collections.abc import Callable
from importlib import resources
from pathlib import Path

import cloudpickle

from ..digests import is_users_module

_PACKAGES = ("netsim", "netsim.architectures", "netsim.experiments")
_registry_lock = threading.Lock()


def pack(value: object, dumps: Callable[[object], bytes] = cloudpickle.dumps) -> bytes:
    """Pickle `value` together with the user's code, which a worker may lack or hold stale."""
    with _registry_lock:
        names = users_modules(tuple(sys.modules)) - cloudpickle.list_registry_pickle_by_value()
        own = [sys.modules[name] for name in names]
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        try:
            return dumps(value)
        finally:
            for module in own:
                cloudpickle.unregister_pickle_by_value(module)


@functools.lru_cache(maxsize=1)
def users_modules(imported: tuple[str, ...]) -> set[str]:
    """Cached, as a scan for each task cost a tenth of the speed-up on tasks of 30 ms."""
    own = (name for name in imported if is_users_module(name))
    return {name for name in own if getattr(sys.modules.get(name), "__name__", None) == name}


@functools.cache
def source_digest() -> str:
    """A digest of netsim's source, which changes with any edit, released or not."""
    # A set, since a wheel nests the three packages and a checkout does not.
    files = {path for name in _PACKAGES for path in Path(str(resources.files(name))).rglob("*.py")}
    sources = sorted((path.name, path.read_text(encoding="utf-8")) for path in files)
    return hashlib.sha256(repr(sources).encode()).hexdigest()
