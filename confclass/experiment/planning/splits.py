"""Which rows each fold tests."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold, RepeatedKFold, RepeatedStratifiedKFold, StratifiedGroupKFold

from confclass import limits
from confclass.datasets.dataset import Dataset
from confclass.errors import SpecError
from confclass.experiment.config.checked import CrossValidation

_NEVER_TESTED = -1  # in a column of fold numbers, as in scikit-learn's PredefinedSplit
_MANY_COPIES = 0.02  # the share of repeated rows that is worth a note


@dataclass
class Splits:
    kind: str  # folds, groups, column or test
    fold_of: np.ndarray  # (repeats, rows): the fold that tests each row, from 1; 0 for a row that only trains
    notes: list[str]

    @property
    def repeats(self) -> int:
        return len(self.fold_of)

    @property
    def folds(self) -> int:
        return int(self.fold_of[0].max())

    def test_sizes(self) -> np.ndarray:
        """(repeats, folds)"""
        return np.array([np.bincount(folds, minlength=self.folds + 1)[1:] for folds in self.fold_of])


def group_codes(dataset: Dataset) -> np.ndarray | None:
    """Each row's group as a number, if `cv.groups` names a column."""
    return pd.factorize(dataset.aside["cv.groups"], sort=True)[0] if "cv.groups" in dataset.aside else None


def make_splits(dataset: Dataset, cv: CrossValidation, seed: int) -> Splits:
    rows = len(dataset.labels)
    if dataset.test_start is not None:
        if cv.column is not None:
            raise SpecError(f"'{dataset.name}' has a `test` file in place of folds. Keep one.", ("column",))
        splits = Splits("test", (np.arange(rows) >= dataset.test_start)[None].astype(np.int32), [])
    elif cv.column is not None:
        splits = _from_column(dataset)
    else:
        splits = _drawn(dataset, cv, seed)
    drawing = [f"`cv.{key}`" for key in ("folds", "repeats", "stratify") if key in cv.model_fields_set]
    if drawing and splits.kind in ("test", "column"):
        given = "a `test` file" if splits.kind == "test" else "`cv.column`"
        splits.notes.append(
            f"With {given} no folds are drawn, so these have no effect: {', '.join(drawing)}."
        )
    groups = group_codes(dataset)
    if groups is not None and splits.kind == "column":
        folds_per_group = pd.Series(splits.fold_of[0]).groupby(groups).nunique()
        if shared := int((folds_per_group > 1).sum()):
            splits.notes.append(f"{shared} of the groups have rows in more than one of the given folds.")
    return splits


def _from_column(dataset: Dataset) -> Splits:
    codes, values = pd.factorize(dataset.aside["cv.column"], sort=True)
    tested = np.array([value != _NEVER_TESTED for value in values])
    if len(values) < 2 or len(values) > limits.FOLDS:
        found = f"Column '{dataset.aside['cv.column'].name}' of '{dataset.name}' names {len(values):,} folds"
        raise SpecError(f"{found}; it must name from 2 to {limits.FOLDS:,}.", ("column",))
    notes = [] if tested.all() else [f"Rows of fold {_NEVER_TESTED} always train and are never tested."]
    return Splits("column", (tested.cumsum() * tested)[codes][None].astype(np.int32), notes)


def _drawn(dataset: Dataset, cv: CrossValidation, seed: int) -> Splits:
    labels, groups = dataset.labels, group_codes(dataset)
    sizes = np.bincount(labels, minlength=len(dataset.classes))
    most, unit = (len(labels), "rows") if groups is None else (int(groups.max()) + 1, "groups")
    if cv.folds > most:
        message = f"'{dataset.name}' has {most} {unit}, too few for {cv.folds} folds. Lower `cv.folds`."
        raise SpecError(message, ("folds",))
    if cv.stratify and cv.folds > sizes.max():
        raise SpecError(
            f"The largest class of '{dataset.name}' has {sizes.max()} rows, too few for {cv.folds} "
            "stratified folds. Lower `cv.folds`, or set `cv.stratify` to false.",
            ("folds",),
        )

    fold_of = np.zeros((cv.repeats, len(labels)), np.int32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # one per repeat about small classes; see the note below
        for index, (_, test) in enumerate(_split(labels, groups, cv, seed)):
            if not len(test):
                message = f"The groups of '{dataset.name}' leave a fold without rows. Lower `cv.folds`."
                raise SpecError(message, ("folds",))
            fold_of[index // cv.folds, test] = index % cv.folds + 1

    notes = []
    if small := [f"'{dataset.classes[j]}' ({sizes[j]})" for j in np.flatnonzero(sizes < cv.folds)]:
        listed = ", ".join(small[:8]) + (f" and {len(small) - 8} more" if len(small) > 8 else "")
        notes.append(f"A class with fewer rows than the {cv.folds} folds is absent from some: {listed}.")
    row_hashes = pd.util.hash_pandas_object(dataset.features.set_axis(labels))  # the index is hashed too
    copies = int(row_hashes.duplicated().sum())
    if groups is None and copies >= _MANY_COPIES * len(labels):
        notes.append(
            f"{copies:,} of the {len(labels):,} rows repeat an earlier row. If they are copies, and not "
            "cases that happen to agree, the errors will be too low: remove them, or use `cv.groups`."
        )
    return Splits("folds" if groups is None else "groups", fold_of, notes)


def _split(
    labels: np.ndarray, groups: np.ndarray | None, cv: CrossValidation, seed: int
) -> Iterable[tuple[np.ndarray, np.ndarray]]:
    if groups is None:
        repeated = RepeatedStratifiedKFold if cv.stratify else RepeatedKFold
        yield from repeated(n_splits=cv.folds, n_repeats=cv.repeats, random_state=seed).split(labels, labels)
        return
    # One generator for all repeats, as in scikit-learn's repeated splitters, which take no groups.
    state = np.random.RandomState(seed)
    grouped = StratifiedGroupKFold if cv.stratify else GroupKFold
    for _ in range(cv.repeats):
        yield from grouped(cv.folds, shuffle=True, random_state=state).split(labels, labels, groups)
