"""Every Python block of today's manual and of 0.1.0's runs, with warnings as errors."""

import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
OUTPUT = re.compile(r"\n\n```text\n(.*?)^```", re.MULTILINE | re.DOTALL)  # Right after a block
LINK = re.compile(r"\]\((?!https?:)([^)#\s]+)")
_, *RELEASED = re.split(
    r"<!-- page: (\S+) -->", (ROOT / "tests/released/manual-0.1.0.txt").read_text("utf-8")
)


def _name(page):
    return page.relative_to(ROOT).as_posix()


def _pages_with_code():
    """Today's pages, then each released one unless today's starts with the very same code."""
    today = {_name(page): page.read_text("utf-8") for page in PAGES}
    yield from (
        pytest.param(name, text, id=name) for name, text in today.items() if BLOCK.search(text)
    )
    for name, text in zip(RELEASED[::2], RELEASED[1::2], strict=True):
        blocks = BLOCK.findall(text)
        if blocks != BLOCK.findall(today.get(name, ""))[: len(blocks)]:
            yield pytest.param(f"0.1.0's {name}", text, id=f"0.1.0-{name}")


@pytest.mark.parametrize(("page", "text"), list(_pages_with_code()))
def test_code_runs(page, text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        lines_before = text.count("\n", 0, block.start(1))
        exec(compile("\n" * lines_before + block[1], page, "exec"), names)
        plt.close("all")
        printed = capsys.readouterr().out
        if shown := OUTPUT.match(text, block.end()):
            assert printed == shown[1]
    assert "ns" in names


@pytest.mark.parametrize("page", PAGES, ids=_name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    assert [link for link in LINK.findall(prose) if not (page.parent / link).exists()] == []
