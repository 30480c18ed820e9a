"""Finished folds on disk, so that a run that was stopped can carry on."""

import hashlib
import io
import json
import shutil
import uuid
from contextlib import suppress
from pathlib import Path

import numpy as np

from confclass.experiment.execution.fold import FoldResult

_DIGEST_BYTES = 32


class FoldStore:
    """One file per fold: a checksum, a line of JSON and the arrays' bytes. A file's name is its whole key.

    There is no lock. Runs that share the folder write the same bytes under the same name, and each keeps its
    results in memory too, so the worst that one can do to another is make it recompute after a stop.
    """

    def __init__(self, out: Path, name: str) -> None:
        self.folder = out / ".partial" / name

    def put(self, key: str, result: FoldResult) -> None:
        layout = {name: (array.dtype.str, array.shape) for name, array in result.arrays.items()}
        header = json.dumps({"arrays": layout, "warnings": result.warnings}).encode()
        body = b"".join([header, b"\n", *(array.tobytes() for array in result.arrays.values())])
        draft = self.folder / f"{uuid.uuid4().hex}.draft"
        # A run of the same name that clears up at this moment costs only this fold's copy.
        with suppress(FileNotFoundError):
            if not self.folder.is_dir():
                self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(_checksum(key, body) + body)
            draft.replace(self.folder / key)

    def get(self, key: str) -> FoldResult | None:
        """None for a fold that is absent, torn or damaged."""
        try:
            stored = (self.folder / key).read_bytes()
        except OSError:
            return None
        body = stored[_DIGEST_BYTES:]
        if stored[:_DIGEST_BYTES] != _checksum(key, body):
            return None
        stream = io.BytesIO(body)
        header = json.loads(stream.readline())
        arrays = {name: np.empty(shape, dtype) for name, (dtype, shape) in header["arrays"].items()}
        for array in arrays.values():
            stream.readinto(array.reshape(-1).data)
        return FoldResult(arrays, header["warnings"])

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):  # other runs are unfinished
            self.folder.parent.rmdir()


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()
