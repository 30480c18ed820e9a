"""Named arrays on disk, as NumPy's .npz, for what can be computed again if it is lost.

There is no lock and no wait for the disk. Runs that share a folder write the same arrays under the same name,
and a zip file's checksums tell a torn one.
"""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from confclass.files import draft_in

_NAME = "file_name"  # an array that tells a file which was renamed
# An entry of the zip file costs more time than a small array, so those are the fields of one record.
_RECORD = "small_arrays"
_SMALL_BYTES = 100_000


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    entries: dict[str, Any] = {**arrays, _NAME: np.array(path.name)}
    small = {name: entries.pop(name) for name in list(entries) if entries[name].nbytes < _SMALL_BYTES}
    layout = [(name, array.dtype, array.shape) for name, array in small.items()]
    entries[_RECORD] = np.array(tuple(small.values()), dtype=layout)
    content = io.BytesIO()
    np.savez(content, **entries)
    draft = draft_in(path.parent)
    try:
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content.getbuffer())
        draft.replace(path)
    except FileNotFoundError:  # someone deletes the folder just now, which costs only this file
        pass
    except BaseException:
        draft.unlink(missing_ok=True)
        raise


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """None for a file that is absent, torn or damaged."""
    try:
        content = io.BytesIO(path.read_bytes())
        if zipfile.ZipFile(content).testzip() is not None:
            return None
        content.seek(0)
        arrays = dict(np.load(content, allow_pickle=False))
        record = arrays.pop(_RECORD)
        arrays |= {name: record[name].copy() for name in record.dtype.names}
    except MemoryError:
        raise
    except Exception:  # damage can make the zip reader fail in almost any way
        return None
    return arrays if str(arrays.pop(_NAME, None)) == path.name else None
