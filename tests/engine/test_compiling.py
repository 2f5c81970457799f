"""The cache of compiled kernels, and the private parts of numba that helpers lean on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import netsim
from netsim.engine import helper

KERNEL = """
from .compiling import kernel
from .amounts import amount

@kernel
def answer():
    return amount()
"""
HELPER = """
from {}.compiling import helper

@helper
def amount():
    return {}
"""
# Root may write anywhere, so the install is made read-only by a file in its cache folder's place.
RUN = """
from netsim.engine.simd.inside import answer as inside
from netsim.other.outside import answer as outside
from netsim.other.beside import answer as beside
print(inside(), outside(), beside(), sum(inside.stats.cache_hits.values()))
"""


@pytest.fixture
def install(tmp_path):
    """A function that installs a package of three kernels, read-only, and runs them."""
    root, source = tmp_path / "netsim", Path(netsim.__file__).parent
    simd, other = root / "engine" / "simd", root / "other"
    for folder in (root, simd.parent, simd, other):
        folder.mkdir()
        (folder / "__init__.py").touch()
        (folder / "__pycache__").touch()
    shutil.copy(source / "engine" / "simd" / "compiling.py", simd)
    (root / "notes.py").write_text("def note(text): pass")
    (simd / "inside.py").write_text(KERNEL)
    (other / "outside.py").write_text(KERNEL.replace("from .", "from ..engine.simd."))
    (other / "beside.py").write_text(KERNEL.replace(".compiling", "..engine.simd.compiling"))

    def run(in_engine, in_other, home=tmp_path / "home"):
        (simd / "amounts.py").write_text(HELPER.format("", in_engine))
        (other / "amounts.py").write_text(HELPER.format("..engine.simd", in_other))
        env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"}
        env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "PYTHONPATH": str(tmp_path)}
        done = subprocess.run(
            [sys.executable, "-c", RUN], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return [int(word) for word in done.stdout.split()]

    return run


def test_an_upgrade_of_a_read_only_install_runs_the_new_kernels(install):
    assert install(1, 1) == [1, 1, 1, 0]
    assert install(1, 2) == [1, 1, 2, 1]
    assert install(3, 2) == [3, 3, 2, 0]


def test_kernels_run_where_nothing_can_be_written(install, tmp_path):
    assert install(1, 1, home=tmp_path / "netsim" / "notes.py")[:3] == [1, 1, 1]


def test_a_helper_is_compiled_once_for_all_constants():
    scaled = helper(lambda x, factor: x * factor)
    assert numba.njit(lambda x: scaled(x, 2) + scaled(x, 3))(1.0) == 5
    assert len(scaled.signatures) == 1


def test_a_helper_counts_no_references():
    def tail(values):
        return values[1:]

    counting, plain = numba.njit(tail), helper(lambda values: values[1:][0])
    assert numba.njit(lambda values: plain(values) + counting(values)[0])(np.arange(3.0)) == 2
    assert not plain.overloads[plain.signatures[0]].target_context.enable_nrt
    assert counting.overloads[counting.signatures[0]].target_context.enable_nrt


def test_a_helper_becomes_machine_code_only_within_its_caller():
    cubed = helper(lambda x: x * x * x)
    assert numba.njit(lambda x: cubed(x) + 1)(2.0) == 9
    compiled = cubed.overloads[cubed.signatures[0]]
    assert not compiled.library.get_pointer_to_function(compiled.fndesc.mangled_name)
