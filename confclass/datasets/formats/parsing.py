"""The cells of delimited text, parsed by pandas."""

import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import compress, islice, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from confclass.datasets.grid import Cells, Grid, Record, by_distinct
from confclass.datasets.spelling import decimal_mark, missing_words

_CELLS_AT_ONCE = 400_000
_FEWEST_ROWS = 2_000  # at once, however wide the file
# Before 3.1, pandas may miss a number's last bit unless it is asked not to.
_EXACT = {"float_precision": "round_trip"} if pd.__version__.startswith(("2.", "3.0.")) else {}
_UNIT_SEPARATOR = "\x1f"  # stands in for a separator outside ASCII, which pandas cannot take


class Dialect(NamedTuple):
    separator: str
    quote: str = '"'

    def evened(self, lines: Iterable[str]) -> Iterable[str]:
        """Between runs of spaces, a tab is a space too."""
        return (line.replace("\t", " ").strip() for line in lines) if self.separator == " " else lines

    def tidy(self, cell: str) -> str:
        cell = cell.strip().replace(_UNIT_SEPARATOR, self.separator)
        return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


@dataclass
class Parser:
    grid: Grid
    lines: Callable[[], Iterator[str]]
    dialect: Dialect
    lengths: dict[int, int] = field(default_factory=dict)  # in lines, of the rows that take several

    def columns(
        self, starts: np.ndarray, width: int, sample: list[Record], worded: Collection[int]
    ) -> list[Cells]:
        """The rows that start on those lines. Columns are text if `worded`, or if the sample shows more than
        plain numbers, or if the sample is the whole file."""
        missing = missing_words(self.grid.spec)
        rows = [row.cells for row in sample[:200] if len(row.cells) == width]
        shown = [
            list(dict.fromkeys(cell for cell in cells if cell not in missing))
            for cells in zip(*rows, strict=True)
        ]
        usual = "," if self.dialect.separator == ";" else "."
        mark = self.grid.decimal or next(filter(None, map(decimal_mark, shown)), usual)
        plain = {
            at
            for at, cells in enumerate(shown)
            if re.fullmatch(rf"[-+\deE{mark}]*", "".join(map(str, cells)))
        }
        numeric = plain - set(worded) if len(starts) > len(sample) else set()

        values = self._parse(starts, width, range(width), numeric, mark)
        if failed := [at for at in range(width) if at not in values]:
            values |= self._parse(starts, width, failed)
        columns = [Cells(values[at]) for at in range(width)]
        for at in numeric.difference(failed):
            columns[at] = Cells(values[at], partial(self._written, starts, width, at), shown[at], mark)
        return columns

    def _written(self, starts: np.ndarray, width: int, position: int) -> np.ndarray:
        return self._parse(starts, width, [position])[position]

    def _parse(
        self,
        starts: np.ndarray,
        width: int,
        wanted: Collection[int],
        numeric: Collection[int] = (),
        mark: str = ".",
    ) -> dict[int, np.ndarray]:
        """By position. A column of `numeric` that holds anything else than finite numbers is left out."""
        values = {at: np.empty(len(starts), float if at in numeric else object) for at in wanted}
        separator = self.dialect.separator if self.dialect.separator.isascii() else _UNIT_SEPARATOR
        header, done = separator.join(map(str, range(width))), 0
        for text in self._chunks(starts, max(_CELLS_AT_ONCE // width, _FEWEST_ROWS)):
            frame = pd.read_csv(
                io.BytesIO(f"{header}\n{text.replace(self.dialect.separator, separator)}\n".encode()),
                sep=separator,
                quotechar=self.dialect.quote,
                decimal=mark,
                usecols=list(wanted),
                dtype={at: object for at in map(str, wanted) if int(at) not in numeric},
                na_values=dict.fromkeys(map(str, numeric), missing_words(self.grid.spec)),
                keep_default_na=False,
                index_col=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
                **_EXACT,
            )
            for at in list(values):
                cells = frame[str(at)].to_numpy()
                if at not in numeric:
                    values[at][done : done + len(frame)] = by_distinct(self.dialect.tidy, cells)
                elif cells.dtype.kind in "iuf" and not np.isinf(cells).any():
                    values[at][done : done + len(frame)] = cells
                else:
                    del values[at]
            done += len(frame)
        assert done == len(starts), "pandas and the walk over the lines disagree on the rows"
        return values

    def _chunks(self, starts: np.ndarray, rows: int) -> Iterator[str]:
        is_kept = np.zeros(starts.max(initial=0) + max(self.lengths.values(), default=1), dtype=bool)
        is_kept[starts] = True
        for start, length in self.lengths.items():
            is_kept[start : start + length] = is_kept[start : start + 1].any()
        lines = self.lines()
        for first, end in pairwise([1, *starts[rows::rows], len(is_kept)] if len(starts) else []):
            kept = compress(islice(lines, end - first), is_kept[first:end].tolist())
            yield "\n".join(self.dialect.evened(kept))
