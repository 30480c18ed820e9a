"""What can be told of an estimator before it is fitted."""

from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from confclass.classifiers.outside.nesting import is_splitter, nested, nested_with_params, own_params

FORESTS = (ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier)
_TREES = (
    DecisionTreeClassifier,
    *FORESTS,
    ensemble.GradientBoostingClassifier,
    ensemble.HistGradientBoostingClassifier,
    # These two are of trees when they hold no other estimator.
    ensemble.AdaBoostClassifier,
    ensemble.BaggingClassifier,
)
# Of exactly these classes, `predict` is the first class with the largest output, and labels mean nothing
# but through `class_weight`. That saves work in large teams. A subclass may differ.
PLAIN = {
    DecisionTreeClassifier,
    ExtraTreeClassifier,
    *FORESTS,
    KNeighborsClassifier,
    LogisticRegression,
    MLPClassifier,
    Perceptron,
}
_TREE_LIBRARIES = {"lightgbm", "xgboost", "catboost"}
_COLUMN_PARAMETERS = (
    "categorical_features",
    "categorical_feature",
    "cat_features",
    "text_features",
    "monotonic_cst",
)
_EARLY_STOPPING_ROWS = 10_000  # past which `early_stopping="auto"` is on


def libraries(estimator: Any) -> set[str]:
    """The packages of its class and of those that it derives from."""
    return {base.__module__.partition(".")[0] for base in type(estimator).__mro__}


def is_classifier(estimator: Any) -> bool:
    """By scikit-learn's tags or, for one that declares no kind, by having `fit` and `predict`."""
    try:
        kind = get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
    except AttributeError:  # it has a mixin's tags, without the base class that they build on
        kind = None
    kind = kind or getattr(estimator, "_estimator_type", None)
    return kind == "classifier" or (
        kind is None and hasattr(estimator, "fit") and hasattr(estimator, "predict")
    )


def is_of_trees(estimator: Any) -> bool:
    """Whether all that reads the columns is trees, to which their units mean nothing."""
    estimators = [part for part in nested(estimator) if not is_splitter(part)]
    innermost = [part for part in estimators if all(map(is_splitter, nested(own_params(part))))]
    return all(map(_is_tree_model, innermost))


def _is_tree_model(estimator: Any) -> bool:
    if libraries(estimator) & _TREE_LIBRARIES:
        return own_params(estimator).get("booster") != "gblinear"
    return isinstance(estimator, _TREES)


def picks_columns(estimator: Any) -> bool:
    """Whether it tells columns apart, by name, position or type, and so needs them as the user has them."""
    holds_transformer = any(isinstance(part, ColumnTransformer) for part in nested(estimator))
    return holds_transformer or named_columns(estimator) is not None


def named_columns(estimator: Any) -> str | None:
    """Words for the first columns that it names or counts on; None if it can work on any."""
    for part in nested(estimator):
        if isinstance(part, FrozenEstimator):
            return "the columns that its frozen part was fitted on"
        params = own_params(part)
        choices = [params[key] for key in _COLUMN_PARAMETERS if not isinstance(params.get(key), str | None)]
        if isinstance(part, ColumnTransformer):
            choices += [columns for _, _, columns in part.transformers if not callable(columns)]
        for columns in choices:
            if np.size(columns) and not (isinstance(columns, slice) and columns == slice(None)):
                return f"the columns {columns!r} in its {type(part).__name__}"
    return None


def minds_its_holes(estimator: Any) -> bool:
    """Whether it holds an imputer, or a part that was fitted on the table as it is."""
    return any(
        isinstance(part, SimpleImputer | KNNImputer | FrozenEstimator) or hasattr(part, "add_indicator")
        for part in nested(estimator)
    )


def validates_inside(estimator: Any, rows: int) -> bool:
    """Whether it splits so many training rows to judge itself: to search, calibrate, or stop early."""
    for _, params in nested_with_params(estimator):
        stops = params.get(
            "early_stopping", params.get("n_iter_no_change") and "validation_fraction" in params
        )
        if stops == "auto":
            stops = rows > _EARLY_STOPPING_ROWS
        if stops or "cv" in params or params.get("probability") is True or params.get("eval_fraction"):
            return True
    return False


def weight_keyword(estimator: Any) -> str | None:
    """The keyword under which `fit` takes the rows' weights, if they reach every classifier in it."""
    parts = list(nested(estimator))
    if any(hasattr(part, "fit_resample") and not isinstance(part, Pipeline) for part in parts):
        return None  # a sampler changes the rows, and the weights would no longer be theirs
    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        keyword = weight_keyword(last)
        return keyword and f"{name}__{keyword}"
    params = own_params(estimator)
    candidates = params.get("param_grid", params.get("param_distributions"))
    if candidates is not None:  # a search hands its keywords on, perhaps to a step that it swaps
        return None if list(nested(candidates)) else weight_keyword(params["estimator"])
    classifiers = [part for part in parts if is_classifier(part)]
    return "sample_weight" if all(has_fit_parameter(part, "sample_weight") for part in classifiers) else None
