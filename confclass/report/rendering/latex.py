"""A report as LaTeX to paste or \\input. It needs the booktabs package and no other."""

import re

from confclass.report.rendering.document import Cell, Section, Table
from confclass.report.rendering.layout import Piece, aligned_columns, fit

ROOM = 88  # characters of \footnotesize that fit a page of the article class
LINES = 36  # in one table; a float cannot break across pages

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # after \\ these would be its arguments
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "×": r"$\times$",
    }
)


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(_ESCAPES))


def sections_latex(sections: list[Section]) -> str:
    blocks = [r"% Needs \usepackage{booktabs}"]
    for section in sections:
        if section.parts:
            blocks.append(rf"\subsection*{{{escape(section.title)}}}")
        for part in section.parts:
            blocks += [rf"{{\raggedright {escape(part)}\par}}"] if isinstance(part, str) else _floats(part)
    return "\n\n".join(blocks) + "\n"


def _floats(table: Table) -> list[str]:
    floats: list[str] = []
    for piece in fit(table, [len(column[0]) for column in aligned_columns(table)], ROOM):
        for lines in _pages(table, piece):
            floats.append(_float(table, piece, lines, continued=bool(floats)))
    # LaTeX holds only so many waiting floats.
    return [f"{text}\n\\clearpage" for text in floats] if len(table.rows) > LINES else floats


def _pages(table: Table, piece: Piece) -> list[list[str]]:
    """The table's lines, a page at a time. A group that goes over the page has its heading again."""
    marked = {column for column in piece.columns if any(row[column].mark for row in table.rows)}
    span = rf"\multicolumn{{{len(piece.columns)}}}{{@{{}}p{{0.85\linewidth}}@{{}}}}"
    pages: list[list[str]] = [[]]
    for heading, rows in piece.groups.items():
        for position, row in enumerate(rows):
            if len(pages[-1]) >= LINES:
                pages.append([])
            lines = pages[-1]
            if heading and (position == 0 or not lines):
                lines += [r"\addlinespace"] * bool(lines)
                lines.append(rf"{span}{{\raggedright\itshape {escape(heading)}}} \\")
            cells = [_cell(table.rows[row][c], c >= table.labels, c in marked) for c in piece.columns]
            lines.append(" & ".join(cells) + r" \\")
    return pages


def _float(table: Table, piece: Piece, lines: list[str], continued: bool) -> str:
    shared = f" ({'; '.join(table.shared)})" if table.shared else ""
    caption = " ".join([f"{table.title}{shared}{', continued' * continued}.", *table.notes])
    alignment = "".join("l" if column < table.labels else "r" for column in piece.columns)
    return "\n".join(
        [
            r"\begin{table}[!htbp]",
            r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{escape(caption)}}}\smallskip",
            rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}",
            r"\toprule",
            " & ".join(escape(table.header[column]) for column in piece.columns) + r" \\",
            r"\midrule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
    )


def _cell(cell: Cell, numeric: bool, marked: bool) -> str:
    text = escape(cell.text)
    if numeric:
        text = re.sub("^[-+]", r"$\g<0>$", text)
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if cell.spread:
        text += rf" $\pm$ {cell.spread}"
    if marked and text:  # every cell leaves room for a mark, so that the digits line up
        text += (rf"\rlap{{$^{{{cell.mark}}}$}}" if cell.mark else "") + r"\enspace"
    return text
