"""What a report says, apart from the format it is written in. All text is plain; each format escapes it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # `run` prints tables, and should not pay for importing matplotlib
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Cell:
    text: str = ""
    spread: str = ""  # shown after ±
    mark: str = ""
    best: bool = False


def number(
    value: float, form: str = ".2f", spread: float = math.nan, mark: str = "", best: bool = False
) -> Cell:
    """A number as a cell, which is empty if the number is missing."""
    if math.isnan(value):
        return Cell()
    form = form.replace(".", "z.")  # no −0.00
    return Cell(format(value, form), "" if math.isnan(spread) else format(spread, form), mark, best)


def probability(value: float) -> Cell:
    return Cell("<.001") if value < 0.001 else number(value, ".3f")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]
    labels: int = 1  # the leading columns that name a row; the others hold numbers
    shared: list[str] = field(default_factory=list)  # what all rows have in common, said once
    notes: list[str] = field(default_factory=list)
    folded: bool = False  # a detail, closed at first in HTML


@dataclass
class Picture:
    name: str  # the stem of its PDF file
    caption: str
    draw: Callable[[], "Figure"]


@dataclass
class Listing:
    title: str
    text: str


@dataclass
class Section:
    """Paragraphs and tables go into every format; `details` only into HTML."""

    title: str
    parts: list[str | Table]
    details: list[str | Table | Picture | Listing] = field(default_factory=list)
