"""Open a file, and hand it to the reader that its content calls for."""

import codecs
import gzip
import hashlib
import io
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import chardet

from confclass import limits
from confclass.datasets.delimited import read_delimited
from confclass.datasets.grid import Grid, check_bytes, composed
from confclass.datasets.header import HeaderGuess
from confclass.datasets.layout import lay_out
from confclass.datasets.libsvm import is_libsvm, read_libsvm
from confclass.datasets.parquet import read_parquet
from confclass.datasets.spec import DatasetSpec
from confclass.datasets.weka import is_arff, read_arff
from confclass.datasets.workbook import read_workbook
from confclass.errors import InputError

_FORMATS = "Save it as CSV, ARFF, KEEL, LIBSVM, .xlsx or Parquet."
_OTHER_FORMATS = (
    ".xls .xlsb .ods .numbers .json .jsonl .xml .html .yaml .yml .pdf .sav .rds .mat .npy .bz2 .xz"
)
# Given all the encodings it knows, chardet garbles short Western files.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_ENCODING_NAMES = {"cp1252": "Windows-1252", "utf-8-sig": "UTF-8 with a mark"}


@dataclass(frozen=True)
class File:
    name: str
    sha256: str
    data: bytes  # unpacked

    @classmethod
    def open(cls, path: Path) -> "File":
        try:
            if not path.is_file():
                raise InputError(f"{path} is not a file." if path.exists() else f"There is no file {path}.")
            check_bytes(path.name, path.stat().st_size)
            stored = data = path.read_bytes()
            if stored.startswith(b"\x1f\x8b"):
                # Seeking unpacks without keeping, so the size is known before memory is taken.
                with gzip.open(io.BytesIO(stored)) as packed:
                    check_bytes(path.name, packed.seek(limits.FILE_BYTES + 1))
                data = gzip.decompress(stored)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None
        return cls(path.name, hashlib.sha256(stored).hexdigest(), data)

    def encoding(self) -> str:
        found = chardet.detect(self.data, max_bytes=len(self.data) + 1, include_encodings=_ENCODINGS)[
            "encoding"
        ]
        if found is None:
            raise InputError(f"{self.name} is not text, nor another format that can be read. {_FORMATS}")
        return codecs.lookup(found).name

    def read(self, spec: DatasetSpec, guess: HeaderGuess) -> Grid:
        grid = self._read(
            Grid(self.name, {}, decimal=spec.decimal, date_format=spec.date_format), spec, guess
        )
        if not len(grid):
            raise InputError(f"{grid.source} has no rows of data.")
        return grid

    def is_text(self) -> bool:
        return not self.data.startswith((b"PK\x03\x04", b"PAR1"))

    def _read(self, grid: Grid, spec: DatasetSpec, guess: HeaderGuess) -> Grid:
        if self.data.startswith(b"PAR1"):
            return read_parquet(grid, self.data)
        if self.data.startswith(b"PK\x03\x04"):
            return lay_out(
                grid, read_workbook(grid, self.data, spec.sheet, _skipper(spec)), spec.header, guess
            )
        if (suffix := Path(self.name).suffix.lower()) in _OTHER_FORMATS.split():
            raise InputError(f"{self.name}: {suffix} files cannot be read. {_FORMATS}")
        text = self._text(grid, spec.encoding or self.encoding())
        if is_arff(text):
            return read_arff(grid, text)
        if spec.separator is None and is_libsvm(text):
            return read_libsvm(grid, text)
        return lay_out(grid, read_delimited(grid, text, spec.separator, _skipper(spec)), spec.header, guess)

    def _text(self, grid: Grid, encoding: str) -> str:
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding).read()
        except UnicodeError as error:
            raise InputError(f"{self.name} is not {encoding} ({error}). Name its `encoding`.") from None
        grid.how.append(_ENCODING_NAMES.get(encoding, encoding.upper()))
        return composed(text)


def _skipper(spec: DatasetSpec) -> Callable[[int], bool]:
    """Whether `skip_rows` covers a line: it is a count from the top, or a list of lines."""
    skipped = spec.skip_rows or ()
    return (range(skipped + 1) if isinstance(skipped, int) else set(skipped)).__contains__
