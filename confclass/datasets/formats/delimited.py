"""Text with a separator between cells: its dialect, and where each row stands.

pandas parses the cells (see `parsing`). It neither gives line numbers nor tells a short row from empty cells,
so the lines are walked first, and their separators counted.
"""

import csv
import re
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice

import numpy as np

from confclass import limits
from confclass.datasets.formats.parsing import Dialect, Parser
from confclass.datasets.grid import Grid, Record, Sheet, check_size
from confclass.datasets.spelling import is_number
from confclass.errors import InputError

# The earlier wins a tie.
_NAMES = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "spaces"}
_HINT = re.compile(r'"?sep=(.)"?[ ,;]*', re.IGNORECASE)  # Excel's own notation


def read_delimited(grid: Grid, lines: Callable[[], Iterator[str]], line_count: int) -> Sheet:
    hint = _HINT.fullmatch(next(lines(), ""))
    skipped = {*grid.spec.skipped_lines(line_count), *([1] if hint else [])}

    def numbered() -> Iterator[tuple[int, str]]:
        every = enumerate(lines(), 1)
        return (each for each in every if each[0] not in skipped) if skipped else every

    sample = list(islice((line for _, line in numbered() if line.strip() and line[0] != "#"), 200))
    grid.separator = separator = grid.spec.separator or (hint[1] if hint else _guess_separator(sample))
    grid.how.append(f"separated by {_NAMES.get(separator, repr(separator))}")
    # Single quotes also stand for feet and in names, so they protect cells only where that evens the rows.
    dialect = max(Dialect(separator), Dialect(separator, "'"), key=lambda each: _usual_width(sample, each)[1])
    width = _usual_width(sample, dialect)[0]
    if line_count * width > limits.CELLS:
        check_size(grid.source, sum(map(bool, lines())) - 1, width)
    parser = Parser(grid, lines, dialect)
    return Sheet(*_walk(grid.source, numbered(), parser, width), parser.columns)


def _walk(
    source: str, lines: Iterator[tuple[int, str]], parser: Parser, width: int
) -> tuple[list[Record], np.ndarray]:
    """The first rows, the last and the odd ones, and the line of every row that is not empty."""
    separator, quote = parser.dialect
    padding = f" \t\xa0{separator}{quote}"
    without_quoted = partial(
        re.compile(rf"{quote}(?<![^{re.escape(separator)} ]{quote})[^{quote}]*{quote}").sub, "x"
    )
    sample, last, starts = [], deque[tuple[int, str]](maxlen=Sheet.SAMPLE), array("q")
    for number, line in lines:
        bare = without_quoted(line) if quote in line else line
        cells = len(bare.split()) if separator == " " else bare.count(separator) + 1
        is_odd = cells != width or quote in bare or line.lstrip(padding)[:1] in "#`"
        if is_odd or len(starts) < Sheet.SAMPLE:
            record = _record(source, number, line, lines, parser)
            if not record.extent():
                continue
            sample.append(record)
        else:
            last.append((number, line))
        starts.append(number)
    sample += [_record(source, number, line, iter(()), parser) for number, line in last]
    return sorted(sample), np.array(starts)


def _record(source: str, number: int, line: str, rest: Iterator[tuple[int, str]], parser: Parser) -> Record:
    """The row that starts on a line. A quoted cell may take further lines from `rest`."""
    taken = [line]

    def further() -> Iterator[str]:
        for _, more in rest:
            taken.append(more)
            yield more

    try:
        cells = next(_split(chain([line], further()), parser.dialect))
        if len(taken) > 1 or (cells and "\n" in cells[-1]):  # a quote that stays open would swallow rows
            list(_split(taken, parser.dialect, strict=True))
            parser.lengths[number] = len(taken)
    except csv.Error as error:
        raise InputError(
            f"{source}, line {number}: a cell does not end ({error}). "
            'Close its double quote, and write a quote inside a cell as "".'
        ) from None
    check_size(source, 1, len(cells))
    return Record(number, list(map(parser.dialect.tidy, cells)))


def _split(lines: Iterable[str], dialect: Dialect, strict: bool = False) -> Iterator[list[str]]:
    ended = (f"{line}\n" for line in dialect.evened(lines))
    return csv.reader(
        ended, delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True, strict=strict
    )


def _usual_width(sample: list[str], dialect: Dialect) -> tuple[int, float]:
    """The commonest number of cells above one, and the share of the rows that have it."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error, ValueError):
        widths.update(map(len, _split(sample, dialect)))
    width = max(widths, key=lambda width: (width > 1, widths[width], width), default=1)
    rows = widths.total() if dialect.quote == '"' else len(sample)
    return width, widths[width] / rows if width > 1 else 0


def _guess_separator(sample: list[str]) -> str:
    """The one that gives the most rows of equal length. `csv.Sniffer` falls for decimal commas and titles."""
    share = {separator: _usual_width(sample, Dialect(separator))[1] for separator in _NAMES}
    best = max("\t;|,", key=share.__getitem__)
    # Spaces are in most text, so they separate only where the others do not.
    if share[" "] >= max(share[best], 0.5):
        if best == "\t":
            return " " if share[best] < 0.9 * share[" "] else best
        holding = [word for line in sample for word in line.split() if best in word]
        if 2 * sum(word.endswith(best) or not is_number(word) for word in holding) < len(sample):
            return " "
    return best if share[best] else ","
