"""pyproject.toml says what the source holds and needs."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
FOLDERS = SETTINGS["tool"]["setuptools"]["package-dir"]
CORE = SETTINGS["project"]["dependencies"]


def _name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def _imported():
    for path in (path for folder in FOLDERS.values() for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_every_folder_of_source_is_installed():
    found = {
        ".".join([package, *path.parent.relative_to(ROOT / folder).parts])
        for package, folder in FOLDERS.items()
        for path in (ROOT / folder).rglob("*.py")
    }
    assert set(SETTINGS["tool"]["setuptools"]["packages"]) == found


def test_every_dependency_is_used():
    providers = packages_distributions()
    used = {
        _name(each)
        for module in _imported()
        for each in providers.get(module.partition(".")[0], [])
    }
    assert {_name(each) for each in CORE} <= used


def test_every_dependency_has_a_floor_for_make_oldest():
    floors = subprocess.check_output([sys.executable, ROOT / ".ci" / "floors.py"], text=True)
    assert {_name(each) for each in CORE} <= {_name(line) for line in floors.split()}
