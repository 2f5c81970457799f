"""A report as HTML that needs no other file."""

import base64
from collections.abc import Mapping, Sequence

from .content import Block, Figure, Heading
from .figures import DOTS_PER_INCH
from .tables import Column, in_parts, printable, readable_columns

_MOST_ROWS = 2000  # Keeps a page quick to open. The CSV file has every row.
_HEADINGS_FOR_CONTENTS = 4
_CSS_PIXELS_PER_INCH = 96
# In digits of a wide typeface, by the styles in page.html and report.html
_PAGE_WIDTH, _PADDING, _WRAPPED_WIDTH = 115, 2.6, 35
_LONGEST_UNWRAPPED = 50
_PNG_WIDTH = slice(16, 20)  # Where a PNG file's header gives its width


def as_html(
    title: str, blocks: Sequence[Block], pngs: Mapping[Figure, bytes], whole_page: bool
) -> str:
    """A whole page, or a fragment for a notebook whose styles touch nothing around it."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("netsim.reports", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["plain"] = lambda text: printable(" ".join(text.split()))
    headings = [(n, block) for n, block in enumerate(blocks) if isinstance(block, Heading)]
    return environment.get_template("page.html" if whole_page else "report.html").render(
        title=title,
        blocks=[(type(block).__name__, block) for block in blocks],
        contents=headings if whole_page and len(headings) >= _HEADINGS_FOR_CONTENTS else [],
        images={figure: _embedded(png) for figure, png in pngs.items()},
        parts_of=lambda frame: in_parts(readable_columns(frame), _PAGE_WIDTH, _width),
        longest_unwrapped=_LONGEST_UNWRAPPED,
        most_rows=_MOST_ROWS,
    )


def _width(column: Column) -> float:
    sizes = (
        len(cell) if len(cell) <= _LONGEST_UNWRAPPED else _WRAPPED_WIDTH for cell in column.cells
    )
    return max([len(column.header), *sizes]) + _PADDING


def _embedded(png: bytes) -> dict[str, object]:
    width = int.from_bytes(png[_PNG_WIDTH]) * _CSS_PIXELS_PER_INCH // DOTS_PER_INCH
    return {"base64": base64.b64encode(png).decode(), "width": width}
