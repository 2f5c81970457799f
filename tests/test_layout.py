"""The built-in models and experiments have no privileges, and the library knows none of them."""

import ast
from pathlib import Path

import pytest

import netsim as ns

ROOT = Path(__file__).parents[1]
CLIENTS = sorted([*ROOT.glob("architectures/*.py"), *ROOT.glob("experiments/*.py")])


def _imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


@pytest.mark.parametrize("path", CLIENTS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_only_public_names_are_used(path):
    assert [name for name in _imported(path) if name.startswith(("netsim.", ".."))] == []
    nodes = ast.walk(ast.parse(path.read_text("utf-8")))
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and ast.unparse(n.value) == "ns"}
    assert used <= set(ns.__all__)


def test_the_library_imports_no_model_or_experiment():
    imported = {name for path in ROOT.glob("netsim/**/*.py") for name in _imported(path)}
    assert not {n for n in imported if "architectures" in n or n.startswith("netsim.experiments")}


def test_every_public_name_exists_and_is_in_the_reference():
    reference = (ROOT / "docs" / "api.md").read_text("utf-8").splitlines()
    for name in ns.__all__:
        assert getattr(ns, name) is not None
        members = [m for m in dir(ns.plots) if callable(getattr(ns.plots, m))]
        for entry in [f"plots.{member}" for member in members] if name == "plots" else [name]:
            assert f"::: netsim.{entry}" in reference
