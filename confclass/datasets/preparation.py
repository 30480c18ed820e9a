"""Filling and scaling, learned on a training fold and applied to any rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from confclass.datasets.saved_outputs import SavedOutputs
from confclass.datasets.scaling import Scale, Scaling, learn_scaling
from confclass.datasets.table import OwnColumns, Table
from confclass.views import Viewed

# Values are held within these bounds, so that no square or sum of squares overflows.
_LARGEST = 1e100
_LARGEST_32 = 1e30
_FARTHEST = 1e30  # in standard deviations of the training fold


@dataclass(frozen=True, eq=False)
class Columns:
    """The columns that vary in the training fold, as they are after preparation. Each array is (columns,)."""

    source: NDArray[np.intp]  # position in the table
    levels: NDArray[np.intp]  # levels in the training fold; 0 for a column of numbers
    spread: NDArray[np.float64]  # standard deviation in the training fold

    def __len__(self) -> int:
        return len(self.source)

    def slots(self, *, unseen: bool = False) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each column of the one-hot form, the column and the level that it stands for."""
        widths = np.where(self.levels > 0, self.levels + unseen, 1)
        column = np.repeat(np.arange(len(self)), widths)
        return column, np.arange(len(column)) - (np.cumsum(widths) - widths)[column]


@dataclass(frozen=True, eq=False)
class Rows(Viewed):
    """Prepared rows. A level that the training fold lacks has the code `columns.levels`."""

    values: NDArray[np.float64]  # (rows, columns), scaled
    unscaled: NDArray[np.float64]
    columns: Columns
    own: OwnColumns  # all the table's columns, unprepared
    outputs: SavedOutputs | None

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: NDArray | slice) -> "Rows":
        outputs = self.outputs and self.outputs.take(rows)
        return Rows(self.values[rows], self.unscaled[rows], self.columns, self.own.take(rows), outputs)

    @property
    def only_outputs(self) -> bool:
        """Whether the rows hold saved outputs and no column to learn from."""
        return self.outputs is not None and not len(self.columns)

    @cached_property
    def one_hot(self) -> NDArray[np.float64]:
        """The rows as plain numbers, laid out as `columns.slots()`."""
        return self._expand(self.values, unseen=False, height=1.0)

    @cached_property
    def unscaled_one_hot(self) -> NDArray[np.float64]:
        """As `one_hot`, in the user's units. Values are held within float32, in which trees work."""
        return self._expand(self.unscaled.clip(-_LARGEST_32, _LARGEST_32), unseen=False, height=1.0)

    @cached_property
    def points(self) -> NDArray[np.float64]:
        """Coordinates, laid out as `columns.slots(unseen=True)`, in which different levels are 1 apart.

        Rows that have saved outputs and no other column lie where those outputs put them.
        """
        if self.only_outputs:
            assert self.outputs is not None
            return self.outputs.filled().reshape(len(self), -1)
        return self._expand(self.values, unseen=True, height=0.5**0.5)

    def _expand(self, values: NDArray[np.float64], *, unseen: bool, height: float) -> NDArray[np.float64]:
        if not self.columns.levels.any():
            return values
        column, level = self.columns.slots(unseen=unseen)
        wide = values.take(column, axis=1)
        return np.where(self.columns.levels[column] > 0, (wide == level) * height, wide)


@dataclass(frozen=True, eq=False)
class Preparation:
    columns: Columns
    fill: NDArray[np.float64]
    seen: dict[int, NDArray[np.float64]]  # each categorical column's codes in the training fold, sorted
    scaling: Scaling

    @classmethod
    def learn(cls, table: Table, scale: Scale) -> Self:
        values = table.values.clip(-_LARGEST, _LARGEST)
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        source = np.flatnonzero(high - low > 1 / _LARGEST)
        values = values[:, source]
        categorical, missing = table.categorical[source], np.isnan(values)

        ordered, present = np.sort(values, axis=0), len(values) - missing.sum(axis=0)
        fill = np.take_along_axis(ordered, np.stack([(present - 1) // 2, present // 2]), axis=0).mean(axis=0)
        seen, levels = {}, np.zeros(len(source), dtype=np.intp)
        for column in np.flatnonzero(categorical).tolist():
            seen[column], counts = np.unique(ordered[: present[column], column], return_counts=True)
            fill[column], levels[column] = seen[column][counts.argmax()], len(counts)

        scaling = learn_scaling(np.where(missing, fill, values), categorical, scale)
        spread = scaling.deviation * np.sqrt(len(values) / max(len(values) - 1, 1))
        return cls(Columns(source, levels, spread), fill, seen, scaling)

    def apply(self, table: Table) -> Rows:
        values = table.values.take(self.columns.source, axis=1).clip(-_LARGEST, _LARGEST)
        values = np.where(np.isnan(values), self.fill, values)
        for column, seen in self.seen.items():
            codes = np.searchsorted(seen, values[:, column])
            values[:, column] = np.where(seen.take(codes, mode="clip") == values[:, column], codes, len(seen))
        reach = _FARTHEST * self.columns.spread
        scaled = self.scaling.apply(values).clip(-reach, reach)
        return Rows(scaled, values, self.columns, table.as_given, table.outputs)
