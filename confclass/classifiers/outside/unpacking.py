"""A model that was fitted before: how it reads the table, and the members that it holds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import ensemble
from sklearn.pipeline import Pipeline

from confclass.classifiers.outside.inputs import Feed
from confclass.classifiers.outside.traits import FORESTS
from confclass.core.arrays import Integers
from confclass.datasets.preparation import Rows
from confclass.errors import InputError, SpecError, suggest

# The first hand arrays to their estimators; the others hand on what they were given.
_OF_ARRAYS = (*FORESTS, ensemble.BaggingClassifier, ensemble.AdaBoostClassifier)
_OF_TABLES = (ensemble.VotingClassifier, ensemble.StackingClassifier)


class Piece(NamedTuple):
    """An estimator that is to be a member."""

    estimator: Any
    name: str  # within its model; empty for a whole one
    classes: np.ndarray  # what its `classes_` stand for, by the model's names
    columns: Integers | None = None  # of what the feed makes; None for all
    weight: float = 1.0


class Unpacked(NamedTuple):
    pieces: list[Piece]
    steps: tuple[Any, ...] = ()  # the transformers that come before them
    wants_array: bool = False


@dataclass(frozen=True, eq=False)
class AsFitted(Feed):
    """The columns that a model was fitted on, in that order and form."""

    columns: Integers  # positions in the table
    names: list[str] | None  # None for a model that was fitted on an array
    steps: tuple[Any, ...]
    wants_array: bool

    def __call__(self, rows: Rows) -> Any:
        return self.of(rows.own.frame())

    def of(self, frame: pd.DataFrame) -> Any:
        frame = frame.iloc[:, self.columns]
        given = frame.to_numpy() if self.names is None else frame.set_axis(self.names, axis=1)
        for step in self.steps:
            given = step.transform(given)
        return given.to_numpy(dtype=float) if self.wants_array and isinstance(given, pd.DataFrame) else given


def whole(model: Any) -> Unpacked:
    return Unpacked([Piece(model, "", np.asarray(model.classes_))])


def unpack(model: Any) -> Unpacked:
    """The estimators of an ensemble, which may be the end of a pipeline or the winner of a search."""
    if hasattr(model, "best_estimator_"):
        return unpack(model.best_estimator_)
    if isinstance(model, Pipeline):
        last = unpack(model[-1])
        transformers = [step for _, step in model.steps[:-1] if hasattr(step, "transform")]
        return last._replace(steps=(*transformers, *last.steps))
    if not isinstance(model, _OF_ARRAYS + _OF_TABLES):
        raise SpecError(
            f"{type(model).__name__} holds no classifiers that each know the classes. 'unpack' takes a "
            "random forest, extra trees, bagging, AdaBoost, voting or stacking. Leave it out, to use the "
            "model whole.",
            ("unpack",),
        )
    pieces = [_piece(model, position) for position in range(len(model.estimators_))]
    return Unpacked(pieces, wants_array=isinstance(model, _OF_ARRAYS))


def _piece(model: Any, position: int) -> Piece:
    estimator, name = model.estimators_[position], str(position + 1)
    if isinstance(model, ensemble.AdaBoostClassifier):
        return Piece(estimator, name, estimator.classes_, weight=model.estimator_weights_[position])
    classes = model.classes_[estimator.classes_.astype(np.intp)]  # the others number the classes
    if isinstance(model, ensemble.BaggingClassifier):
        return Piece(estimator, name, classes, model.estimators_features_[position])
    if isinstance(model, _OF_TABLES):
        name = [key for key, item in model.estimators if item != "drop"][position]
    return Piece(estimator, name, classes)


def feed_of(model: Any, unpacked: Unpacked, header: pd.Index, label: str) -> AsFitted:
    """Columns are matched by name where the model and the table both have names, and else by position."""
    names = _feature_names(model)
    if names is not None and not isinstance(header, pd.RangeIndex):
        known = [str(name) for name in header]
        for name in names:
            if name not in known:
                raise InputError(
                    f"{label} was fitted on the column '{name}', which is not among the features. "
                    f"{suggest(name, known)} If the column was left out, name it under `keep`."
                )
        columns = np.array([known.index(name) for name in names])
    else:
        width = getattr(model, "n_features_in_", None) or len(header)
        if width != len(header):
            raise InputError(
                f"{label} was fitted on {width} columns, and the table has {len(header)} features. Without "
                "names on both sides they are matched by position: give the same columns in the same order."
            )
        columns = np.arange(width)
    return AsFitted(columns, names, unpacked.steps, unpacked.wants_array)


def _feature_names(model: Any) -> list[str] | None:
    names = getattr(
        model, "feature_names_in_", getattr(model, "feature_names_", None)
    )  # the second: CatBoost
    if names is None:
        return None
    # LightGBM and CatBoost make up names for the columns of an array.
    made_up = all(name in (f"Column_{position}", str(position)) for position, name in enumerate(names))
    return None if made_up else [str(name) for name in names]
