"""From the folds' arrays to the result tables."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from confclass.experiment.execution.fold import FoldResult
from confclass.experiment.planning.experiment import Experiment, PlannedDataset
from confclass.experiment.planning.grid import Key
from confclass.experiment.planning.tasks import Task
from confclass.metrics.standard import LOSS_DECIMALS, six_digits
from confclass.results.tables import KEY

_DECIMALS = 10  # so that equal errors have a deviation of 0, not of 1e-15


def tabulate(experiment: Experiment, results: dict[Task, FoldResult]) -> dict[str, pd.DataFrame]:
    """The tables by file name, without `.csv`."""
    tasks = experiment.tasks()
    pieces: dict[str, list[pd.DataFrame]] = {}
    for index, part in enumerate(experiment.parts):
        own = _Folds(experiment, part, {task: results[task] for task in tasks if task.dataset == index})
        made = {"summary": own.summary(), "folds": own.folds()}
        if experiment.points:
            made["sweep"] = own.sweep(made["summary"])
        if part.inputs.teams:
            made["diversity"] = own.diversity()
        if part.inputs.predictions:
            made["predictions"] = own.predictions()
        for name, table in made.items():
            pieces.setdefault(name, []).append(table)
    tables = {name: pd.concat(frames, ignore_index=True) for name, frames in pieces.items()}
    return tables if experiment.published is None else tables | {"published": experiment.published}


@dataclass
class _Folds:
    """The finished folds of one data set, in order."""

    experiment: Experiment
    part: PlannedDataset
    results: dict[Task, FoldResult]

    def _stack(self, name: str) -> np.ndarray:
        """(settings, folds)"""
        return np.stack([result.arrays[name] for result in self.results.values()], axis=1)

    def _error(self) -> np.ndarray:
        return 100 * self._stack("errors") / self.part.splits.test_sizes().ravel()

    def _table(self, keys: list[Key], each: int, columns: dict[str, object]) -> pd.DataFrame:
        """`each` rows for every key."""
        labels = pd.DataFrame(
            [(self.part.dataset.name, *key) for key in keys], columns=KEY[: len(keys[0]) + 1]
        )
        return labels.take(np.arange(len(keys)).repeat(each)).reset_index(drop=True).assign(**columns)

    @property
    def _keys(self) -> list[Key]:
        return [setting.key for setting in self.experiment.settings]

    def folds(self) -> pd.DataFrame:
        _, repeat, fold = np.tile(np.array(list(self.results)).T, len(self._keys))
        columns = {
            "repeat": repeat,
            "fold": fold,
            "n_test": np.tile(self.part.splits.test_sizes().ravel(), len(self._keys)),
            "errors": self._stack("errors").ravel(),
            "error": self._error().ravel(),
            "balanced_error": self._stack("balanced_error").ravel(),
            "log_loss": self._stack("log_loss").ravel(),
        }
        return self._table(self._keys, len(self.results), columns)

    def summary(self) -> pd.DataFrame:
        error = self._error()
        mean = error.mean(axis=1)
        alone = {s.key[1]: mean[index] for index, s in enumerate(self.experiment.settings) if not s.combiner}
        single = np.array([alone.get(key[1]) or np.nan for key in self._keys])
        columns = {
            "members": self._stack("members").max(axis=1),
            "folds": len(self.results),
            "error_mean": mean,
            "error_std": error.std(axis=1, ddof=1).round(_DECIMALS) if len(self.results) > 1 else np.nan,
            "improvement": (100 * (single - mean) / single).round(_DECIMALS) + 0.0,
            "balanced_error_mean": self._stack("balanced_error").mean(axis=1),
            "log_loss_mean": six_digits(self._stack("log_loss").mean(axis=1), LOSS_DECIMALS),
        }
        return self._table(self._keys, 1, columns)

    def sweep(self, summary: pd.DataFrame) -> pd.DataFrame:
        points = self.experiment.points
        shown = [point.setting for point in points]
        columns = {
            "threshold": np.array([point.threshold for point in points], dtype=float),
            "error_mean": summary["error_mean"].to_numpy()[shown],
            "error_std": summary["error_std"].to_numpy()[shown],
            "members_kept": self._stack("kept").mean(axis=1)[shown],
        }
        return self._table([point.key for point in points], 1, columns)

    def diversity(self) -> pd.DataFrame:
        names = [name for name in next(iter(self.results.values())).arrays if name.startswith("diversity.")]
        # pandas leaves out the folds where a measure is undefined.
        means = {name: pd.DataFrame(self._stack(name)).mean(axis=1).round(_DECIMALS) + 0.0 for name in names}
        columns: dict[str, object] = {name.removeprefix("diversity."): mean for name, mean in means.items()}
        return self._table(list(self.part.inputs.teams), 1, columns)

    def predictions(self) -> pd.DataFrame:
        dataset, fold_of, settings = self.part.dataset, self.part.splits.fold_of, len(self._keys)
        repeat, row = np.nonzero(fold_of)
        fold = fold_of[repeat, row]
        # Results come fold by fold; the table goes row by row.
        order = np.argsort(np.lexsort((row, fold, repeat)))

        def joined(name: str) -> np.ndarray:
            return np.concatenate([r.arrays[name] for r in self.results.values()], axis=1)[:, order].ravel()

        classes = np.array(dataset.classes, dtype=object)
        columns: dict[str, object] = {
            "repeat": np.tile(repeat + 1, settings),
            "fold": np.tile(fold, settings),
            "row": np.tile(dataset.rows[row], settings),
            "actual": np.tile(classes[dataset.labels[row]], settings),
            "predicted": classes[joined("predicted")],
            "support_actual": joined("support_actual"),
            "support_predicted": joined("support_predicted"),
        }
        return self._table(self._keys, len(row), columns)
