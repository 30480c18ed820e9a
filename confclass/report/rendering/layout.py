"""Fitting a table to a page of fixed width, and writing it as plain text."""

import textwrap
from dataclasses import dataclass

from confclass.report.rendering.document import Cell, Section, Table

WIDTH = 100
GAP = "  "


@dataclass
class Piece:
    """Some of a table's columns, with its rows in groups under headings ("" for none)."""

    columns: list[int]
    groups: dict[str, list[int]]


def aligned_columns(table: Table) -> list[list[str]]:
    """Each column, header first, padded to one width: names to the left, numbers by their ± sign."""
    columns = []
    for position, name in enumerate(table.header):
        cells = [row[position] for row in table.rows]
        is_label = position < table.labels
        texts = [name, *([cell.text for cell in cells] if is_label else _aligned_numbers(cells))]
        texts = [text.translate(_ONE_LINE) for text in texts]
        width = max(map(len, texts))
        columns.append([text.ljust(width) if is_label else text.rjust(width) for text in texts])
    return columns


_ONE_LINE = dict.fromkeys(range(32), " ")


def _aligned_numbers(cells: list[Cell]) -> list[str]:
    spread_width = max((len(cell.spread) for cell in cells), default=0)
    spreads = [f" ± {cell.spread:>{spread_width}}" if cell.spread else "" for cell in cells]
    marks = [f" {cell.mark}" if cell.mark else "" for cell in cells]
    spread_width, mark_width = (max(map(len, texts), default=0) for texts in (spreads, marks))
    return [
        cell.text + spread.ljust(spread_width) + mark.ljust(mark_width)
        for cell, spread, mark in zip(cells, spreads, marks, strict=True)
    ]


def fit(table: Table, widths: list[int], room: int) -> list[Piece]:
    """Turn the outer label columns into headings until the table fits; failing that, split its numbers."""

    def fits(columns: list[int]) -> bool:
        return sum(widths[column] + len(GAP) for column in columns) - len(GAP) <= room

    first = 0
    while first < table.labels - 1 and not fits(list(range(first, len(widths)))):
        first += 1
    groups: dict[str, list[int]] = {}
    for index, row in enumerate(table.rows):
        outer = zip(table.header[:first], row, strict=False)
        heading = "; ".join(f"{name}: {cell.text}" for name, cell in outer if cell.text)
        groups.setdefault(heading, []).append(index)
    # Rows without a heading come first, or they would seem to belong to the heading above them.
    groups = dict(sorted(groups.items(), key=lambda group: group[0] != ""))

    labels = list(range(first, table.labels))
    pieces = [Piece([*labels], groups)]
    for column in range(table.labels, len(widths)):
        if pieces[-1].columns != labels and not fits([*pieces[-1].columns, column]):
            pieces.append(Piece([*labels], groups))
        pieces[-1].columns.append(column)
    return pieces


def wrapped(paragraph: str, indent: str = "") -> str:
    return textwrap.fill(paragraph, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def table_text(table: Table) -> str:
    columns = aligned_columns(table)
    widths = [len(column[0]) for column in columns]
    lines = [wrapped(text) for text in (table.title, "; ".join(table.shared)) if text]
    for piece in fit(table, widths, WIDTH):
        header, *body = (
            GAP.join(row).rstrip() for row in zip(*(columns[column] for column in piece.columns), strict=True)
        )
        lines += ["", header, GAP.join("-" * widths[column] for column in piece.columns)]
        for position, (heading, rows) in enumerate(piece.groups.items()):
            if heading:
                lines += [""] * bool(position) + [wrapped(f"[{heading}]", " ")]
            lines += [body[row] for row in rows]
    if table.notes:
        lines += ["", *(wrapped(note) for note in table.notes)]
    return "\n".join(lines).strip("\n")


def sections_text(sections: list[Section]) -> str:
    blocks = []
    for section in sections:
        if section.parts:
            blocks.append(f"{wrapped(section.title)}\n{'=' * min(len(section.title), WIDTH)}")
            blocks += [wrapped(part) if isinstance(part, str) else table_text(part) for part in section.parts]
    return "\n\n".join(blocks) + "\n"
