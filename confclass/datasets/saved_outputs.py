"""The outputs of models that were run elsewhere."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class SavedOutputs:
    names: tuple[str, ...]  # of the members
    supports: NDArray[np.float64]  # (rows, members, classes); NaN where a member's cells are empty

    def take(self, rows: NDArray | slice) -> "SavedOutputs":
        return SavedOutputs(self.names, self.supports[rows])
