"""Text and tables as LaTeX. It compiles with pdfLaTeX, XeLaTeX or LuaLaTeX, and text stays text."""

import re
import textwrap
import unicodedata

from .content import Table
from .tables import Column, in_parts, printable, readable_columns

_SYMBOLS = {
    **{mark: f"\\{mark}" for mark in "#$%&_"},
    # Braces keep these from being read as an argument of the \\ or the rule before a row.
    **{mark: f"{{{mark}}}" for mark in "[]*"},
    # Not \{ and \}, as BibTeX would count those among its own braces.
    "{": r"\textbraceleft{}", "}": r"\textbraceright{}", "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}", "`": r"\textasciigrave{}",
    "–": "--", "—": "---", "“": "``", "”": "''", "\u2018": "`", "\u2019": "'", "\xa0": "~",
    "…": r"\ldots{}", "°": r"\textdegree{}", "²": r"\textsuperscript{2}", "\xb5": r"$\mu$",
    "±": r"$\pm$", "×": r"$\times$", "−": "$-$", "≤": r"$\le$", "≥": r"$\ge$", "→": r"$\to$",
    "ß": r"{\ss}", "ø": r"{\o}", "Ø": r"{\O}", "æ": r"{\ae}", "Æ": r"{\AE}", "œ": r"{\oe}",
    "Œ": r"{\OE}", "ł": r"{\l}", "Ł": r"{\L}", "\u0131": r"{\i}", "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc", strict=True)
)  # fmt: skip
_GREEK = re.compile(
    r"GREEK (?:SMALL LETTER (?!OMICRON)(\w+)"
    r"|CAPITAL LETTER (GAMMA|DELTA|THETA|XI|PI|SIGMA|UPSILON|PHI|PSI|OMEGA))"
)
_LIGATURES = "-',"  # TeX would join two of these into another character.
_NUMBER = re.compile(r"(-?)(?:(inf)|([\d.]+)(?:e([+-]\d+))?)")

# The widths are in characters of \small type, on the 345 pt line of the article class.
_LINE, _GAP = 72, 2
_SETTINGS = "\\small\\setlength{\\tabcolsep}{4pt}"  # So the gap is under two characters.
_SHRUNK_LINE = 100  # Up to this a table is shrunk to the line, to no less than about 7 pt type.
# It does nothing on a page that is wide enough.
_SHRINK = "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}"
_PROSE = 28  # A column with longer text is wrapped to this width.
_EMS_IN_A_CHARACTER = 0.5
_LINES_ON_A_PAGE = 38  # A longer table cannot float, and runs on over pages.
_MOST_ROWS = 2000  # Forty pages. The CSV file has every row.


def escaped(text: str) -> str:
    """LaTeX that prints this text, and runs none of it."""
    text = unicodedata.normalize("NFC", printable(text))
    return "".join(
        _character(own) + "{}" * (own == after and own in _LIGATURES)
        for own, after in zip(text, text[1:] + " ", strict=False)
    )


def _character(character: str) -> str:
    if character in _SYMBOLS or character.isascii():
        return _SYMBOLS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"{{\\{_ACCENTS[marks[0]]}{{{base}}}}}"
    is_plain_greek = "Α" <= character <= "ω"  # noqa: RUF001
    if is_plain_greek and (greek := _GREEK.fullmatch(unicodedata.name(character, ""))):
        return f"$\\{greek[1].lower() if greek[1] else greek[2].capitalize()}$"
    # pdfLaTeX stops at a character that it has no font for, so it is shown the code point.
    return f"\\ifdefined\\Umathchar{{{character}}}\\else{{[U+{ord(character):04X}]}}\\fi{{}}"


def as_latex(table: Table, stem: str) -> str:
    """A table to `\\input`, whose label is "tab:" and the `stem` of its file.

    One that is a little too wide is shrunk. A wider one continues below, with its labels repeated.
    """
    columns = readable_columns(table.shown.head(_MOST_ROWS))
    if not columns:
        return "% This table is empty.\n"
    caption = " ".join((table.caption or table.name).split())
    if len(table.frame) > _MOST_ROWS:
        caption += f" (The first {_MOST_ROWS:,} of {len(table.frame):,} rows.)"
    label = stem.encode("ascii", "backslashreplace").decode().replace("\\", "")
    title = f"\\caption{{{escaped(caption)}}}\\label{{tab:{label}}}"
    panels = in_parts(columns, _LINE + _GAP, _width)
    can_shrink = sum(map(_width, columns)) <= _SHRUNK_LINE + _GAP
    if len(panels) > 1 and can_shrink and _height(columns) <= _LINES_ON_A_PAGE:
        whole = _environment("tabular", columns, _head(columns))
        return _floating(title, f"{_SHRINK}{{%\n{whole}}}", "booktabs,graphicx")
    if sum(map(_height, panels)) <= _LINES_ON_A_PAGE:
        kind = "tabular" if len(panels) == 1 else "tabular*"  # Panels are stretched to one width.
        parts = [_environment(kind, panel, _head(panel)) for panel in panels]
        return _floating(title, "\n\\par\\medskip\n".join(parts), "booktabs")
    heads = [f"{_head(panel)}\n\\endhead" for panel in panels]
    heads[0] = f"{title} \\\\\n{_head(panels[0])}\n\\endfirsthead\n{heads[0]}"
    parts = [_environment("longtable", *each) for each in zip(panels, heads, strict=True)]
    body = "\n\\addtocounter{table}{-1}\n".join(parts)  # The panels are one table.
    return f"% Needs \\usepackage{{booktabs,longtable}}\n{{{_SETTINGS}\n{body}\n}}\n"


def _floating(title: str, body: str, packages: str) -> str:
    return (
        f"% Needs \\usepackage{{{packages}}}\n"
        f"\\begin{{table}}[htbp]\n\\centering\n{title}\n\\smallskip{_SETTINGS}\n{body}\n"
        "\\end{table}\n"
    )


def _wraps(column: Column) -> bool:
    """TeX breaks a line only at a space."""
    return any(len(cell) > _PROSE and " " in cell for cell in [column.header, *column.cells])


def _width(column: Column) -> float:
    longest = _PROSE if _wraps(column) else max(map(len, [column.header, *column.cells]))
    return longest + _GAP


def _height(panel: list[Column]) -> int:
    """In lines, with two for the rules."""
    rows = zip(*([column.header, *column.cells] for column in panel), strict=True)
    return 2 + sum(max(1, *(len(textwrap.wrap(cell, _PROSE)) for cell in row)) for row in rows)


def _head(panel: list[Column]) -> str:
    return "\\toprule\n" + " & ".join(escaped(each.header) for each in panel) + " \\\\\n\\midrule"


def _environment(name: str, panel: list[Column], head: str) -> str:
    wrapped = f"p{{{_PROSE * _EMS_IN_A_CHARACTER:g}em}}"
    sides = [wrapped if _wraps(c) else "r" if c.numeric else "l" for c in panel]
    cells = [map(_number if column.numeric else escaped, column.cells) for column in panel]
    rows = [" & ".join(row) + " \\\\" for row in zip(*cells, strict=True)]
    width, stretch = ("{\\linewidth}", "\\extracolsep{\\fill}") if name.endswith("*") else ("", "")
    begin = f"\\begin{{{name}}}{width}{{@{{{stretch}}}{''.join(sides)}@{{}}}}"
    return "\n".join([begin, head, *rows, "\\bottomrule", f"\\end{{{name}}}"])


def _number(cell: str) -> str:
    """With a true minus sign, and a power of ten for an exponent."""
    if not (found := _NUMBER.fullmatch(cell)):
        return escaped(cell)
    sign, is_infinite, digits, exponent = found.groups()
    if is_infinite:
        return f"${sign}\\infty$"
    if exponent:
        return f"${sign}{digits} \\times 10^{{{int(exponent)}}}$"
    return f"$-${digits}" if sign else cell
