"""What every reader gives: named columns of cells that have no type yet."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from confclass import limits
from confclass.errors import InputError

Cell = str | float  # text as written, "" where empty; a float where the file stores a true number


@dataclass
class Grid:
    source: str  # the file's name, with the sheet's
    columns: dict[str, np.ndarray]  # of cells, in file order
    lines: Sequence[int] = ()  # per row, where it stands in the file
    unit: str = "line"  # what `lines` counts
    header: bool = True  # whether the names are the file's own
    spare: int = 0  # empty columns cut from the right
    separator: str | None = None
    decimal: str | None = None  # where the format or the config fixes it
    date_format: str | None = None  # where the config gives it
    declared: dict[str, list[str] | None] = field(default_factory=dict)  # levels, or None for numbers
    target: str | None = None  # where the file declares it
    unused: dict[str, str] = field(default_factory=dict)  # columns that are no features, and why
    sparse: bool = False  # a numbered column that is never mentioned holds zeros
    as_written: dict[str, np.ndarray] = field(default_factory=dict)  # before matching to a training file
    how: list[str] = field(default_factory=list)  # format, encoding, separator and so on
    left_out: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def place(self, row: int) -> str:
        line = f" ({self.unit} {self.lines[row]})" if self.lines else ""
        return f"{self.source}, row {row + 1}{line}"


def check_size(source: str, rows: int, columns: int) -> None:
    if columns > limits.COLUMNS:
        raise InputError(f"{source} has {columns:,} columns; the limit is {limits.COLUMNS:,}.")
    if rows * columns > limits.CELLS:
        raise InputError(
            f"{source} has {rows:,} rows × {columns:,} columns or more; the limit is {limits.CELLS:,} cells. "
            "Use a sample of the rows."
        )


def check_bytes(source: str, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"{source} is past the limit of {limits.FILE_BYTES:,} bytes, unpacked. Use a sample of the rows."
        )


def by_column(names: Sequence[str], rows: Sequence[Sequence[Cell]]) -> dict[str, np.ndarray]:
    """Rows as columns. A blank name becomes `column 3`, and a second `age` becomes `age (2)`."""
    columns: dict[str, np.ndarray] = {}
    cells = np.array(rows, dtype=object).reshape(len(rows), len(names))
    seen: dict[str, int] = {}
    for position, written in enumerate(names):
        name = first = " ".join(written.split()) or f"column {position + 1}"
        while name in columns:
            seen[first] = seen.get(first, 1) + 1
            name = f"{first} ({seen[first]})"
        columns[name] = cells[:, position]
    return columns


def composed(text: str) -> str:
    """macOS stores an accent as a character of its own; fixed-width exports pad with NUL."""
    return unicodedata.normalize("NFC", text).replace("\0", "").replace("\ufeff", "")


def listed(items: Iterable[object], most: int = 8) -> str:
    """The first few items for a message, each on one line and of bounded length."""
    texts = [str(item) for item in items]
    shown = [text if text.isprintable() else repr(text) for text in texts[:most]]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(text if len(text) <= 100 else f"{text[:97]}..." for text in shown) + more


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
