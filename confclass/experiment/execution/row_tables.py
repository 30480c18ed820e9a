"""The tables with a line for each setting and tested row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from confclass.experiment.execution.finished import FinishedFolds


def predictions_table(folds: FinishedFolds) -> pd.DataFrame:
    rows = _TestedRows(folds)
    classes = np.array(folds.part.dataset.classes, dtype=object)
    columns = {
        "actual": classes[rows.labels],
        "predicted": classes[rows.joined("predicted")],
        "support_actual": rows.joined("support_actual"),
        "support_predicted": rows.joined("support_predicted"),
    }
    if folds.part.inputs.all_supports:
        support = rows.joined("support")
        for index, name in enumerate(folds.part.record["support_columns"]):
            columns[name] = support[:, :, index]
    return rows.table(columns)


class _TestedRows:
    """Every repeat's tested rows, in file order."""

    def __init__(self, folds: FinishedFolds) -> None:
        self.folds = folds
        fold_of = folds.part.splits.fold_of
        self.repeat, self.row = np.nonzero(fold_of)
        self.fold = fold_of[self.repeat, self.row]
        self.labels = folds.part.dataset.labels[self.row]
        # Results come fold by fold; the table goes row by row.
        self._order = np.argsort(np.lexsort((self.row, self.fold, self.repeat)))

    def joined(self, name: str) -> np.ndarray:
        """(settings, tested rows, ...)"""
        by_fold = [result.arrays[name] for result in self.folds.results.values()]
        return np.concatenate(by_fold, axis=1)[:, self._order]

    def table(self, columns: Mapping[str, np.ndarray]) -> pd.DataFrame:
        """From arrays (settings, tested rows) or (tested rows,). A fold that failed has no lines."""
        part = self.folds.part
        places = {"repeat": self.repeat + 1, "fold": self.fold, "row": part.dataset.rows[self.row]}
        shape = len(self.folds.keys), len(self.row)
        flat = {name: np.broadcast_to(array, shape).ravel() for name, array in {**places, **columns}.items()}
        table = self.folds.table(len(self.row), flat)
        failed = self.folds.failed[:, self.repeat * part.splits.folds + self.fold - 1]
        return table[~failed.ravel()] if failed.any() else table
