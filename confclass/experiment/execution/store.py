"""Finished folds on disk, so that a run that was stopped can carry on."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np

from confclass.experiment.execution.archives import load_arrays, save_arrays
from confclass.experiment.execution.fold import FoldResult


class FoldStore:
    """One .npz file per fold, whose name is its whole key.

    Each run keeps its results in memory too, so the worst that one can do to another in the same folder is
    make it recompute after a stop.
    """

    def __init__(self, out: Path, name: str) -> None:
        self.folder = out / ".partial" / name

    def put(self, key: str, result: FoldResult) -> None:
        messages = np.array(json.dumps([result.cautions, result.warnings]))
        save_arrays(self.folder / f"{key}.npz", result.arrays | {"messages": messages})

    def get(self, key: str) -> FoldResult | None:
        """None for a fold that is absent, torn or damaged."""
        arrays = load_arrays(self.folder / f"{key}.npz")
        if arrays is None:
            return None
        cautions, warnings = json.loads(arrays.pop("messages").item())
        return FoldResult(arrays, cautions, warnings)

    def holds_folds(self) -> bool:
        return any(self.folder.glob("*.npz"))

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):  # other runs are unfinished
            self.folder.parent.rmdir()
