"""Named arrays on disk, as NumPy's .npz, for what can be computed again if it is lost.

There is no lock and no wait for the disk. Runs that share a folder write the same arrays under the same name,
and a zip file's checksums tell a torn one.
"""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from confclass.files import draft_in

_NAME = "file_name"  # an entry that tells a file which was renamed


def save_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    entries: dict[str, Any] = {**arrays, _NAME: np.array(path.name)}
    content = io.BytesIO()
    np.savez(content, **entries)
    draft = draft_in(path.parent)
    try:
        with suppress(FileNotFoundError):  # someone deletes the folder just now, which costs only this file
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(content.getbuffer())
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def load_arrays(path: Path) -> dict[str, np.ndarray] | None:
    """None for a file that is absent, torn or damaged."""
    try:
        content = io.BytesIO(path.read_bytes())
        if zipfile.ZipFile(content).testzip() is not None:
            return None
        content.seek(0)
        arrays = dict(np.load(content, allow_pickle=False))
    except MemoryError:
        raise
    except Exception:  # damage can make the zip reader fail in almost any way
        return None
    return arrays if str(arrays.pop(_NAME, None)) == path.name else None
