"""What a fresh copy of an estimator is set to, and what single libraries need beside."""

from typing import Any

import pandas as pd

from confclass.classifiers.outside.nesting import nested_with_params, own_params
from confclass.classifiers.outside.traits import libraries


def settle(estimator: Any, state: int) -> None:
    """Seed all in it that the user left unseeded, and see that it gives one output a class and no files."""
    for part, params in nested_with_params(estimator):
        if "catboost" in libraries(part):
            part.set_params(**_for_catboost(params, state))
        elif params.get("random_state", 0) is None:
            part.set_params(random_state=state)
        elif not params and vars(part).get("random_state", 0) is None:  # as a splitter has it
            part.random_state = state
        if params.get("decision_function_shape") == "ovo":
            # An SVM learns the same either way, but "ovo" gives a margin per pair of classes.
            part.set_params(decision_function_shape="ovr")


def declare_text(estimator: Any, given: Any) -> None:
    """CatBoost takes columns of text only when it is told which they are."""
    if "catboost" in libraries(estimator) and isinstance(given, pd.DataFrame):
        text = [position for position, dtype in enumerate(given.dtypes) if dtype.kind == "O"]
        if text and not {"cat_features", "text_features"} & own_params(estimator).keys():
            estimator.set_params(cat_features=text)


def _for_catboost(given: dict[str, Any], state: int) -> dict[str, Any]:
    """It lists only the parameters that were given, and has several names for each."""
    wanted: dict[str, Any] = {}
    if not {"random_seed", "random_state"} & given.keys():
        wanted["random_seed"] = state
    if not {"allow_writing_files", "train_dir"} & given.keys():
        wanted["allow_writing_files"] = False
    if not {"verbose", "silent", "logging_level"} & given.keys():
        wanted["verbose"] = False
    return wanted
