"""Fresh copies of an estimator: seeded, and set as single libraries need."""

from copy import deepcopy
from typing import Any

import pandas as pd
from sklearn.frozen import FrozenEstimator

from confclass.classifiers.outside.nesting import PRINTING, THREADS, nested_with_params, own_params
from confclass.classifiers.outside.traits import libraries


class Copier:
    """It looks through the estimator once, which takes as long as fitting a small tree. It changes it too."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        self.unseeded: list[Any] = []
        self.frozen: list[Any] = []
        for part, params in nested_with_params(estimator):
            wanted = _settings(part, params)
            if wanted:
                part.set_params(**wanted)
            if isinstance(part, FrozenEstimator):
                self.frozen.append(part)
            elif _is_unseeded(part, params):
                self.unseeded.append(part)

    def copy(self, state: int) -> Any:
        """With all in it seeded that the user left unseeded. What is frozen is shared."""
        shared = {id(part): part for part in self.frozen}
        estimator, unseeded = deepcopy((self.estimator, self.unseeded), shared)
        for part in unseeded:
            if hasattr(part, "random_state"):
                part.random_state = state
            else:
                part.set_params(random_state=state)
        return estimator


def declare_text(estimator: Any, given: Any) -> None:
    """CatBoost takes columns of text only when it is told which they are."""
    if isinstance(given, pd.DataFrame) and "catboost" in libraries(estimator):
        text = [position for position, dtype in enumerate(given.dtypes) if dtype.kind == "O"]
        if text and not {"cat_features", "text_features"} & own_params(estimator).keys():
            estimator.set_params(cat_features=text)


def _is_unseeded(part: Any, params: dict[str, Any]) -> bool:
    if "catboost" in libraries(part):  # it lists only the parameters that were given
        return not {"random_seed", "random_state"} & params.keys()
    return params.get("random_state", getattr(part, "random_state", 0)) is None


def _settings(part: Any, params: dict[str, Any]) -> dict[str, Any]:
    given, library = {key for key, value in params.items() if value is not None}, libraries(part)
    wanted: dict[str, Any] = {}
    if params.get("decision_function_shape") == "ovo":
        # An SVM learns the same either way, but "ovo" gives a margin per pair of classes.
        wanted["decision_function_shape"] = "ovr"
    if "lightgbm" in library and not given & PRINTING:
        wanted["verbose"] = -1
    if "lightgbm" in library and not given & THREADS:
        wanted["n_jobs"] = 0  # OpenMP's own number, which a run limits; by default it would take every core
    if "catboost" in library and not given & PRINTING:
        wanted["verbose"] = False
    if "catboost" in library and not given & {"allow_writing_files", "train_dir"}:
        wanted["allow_writing_files"] = False
    return wanted
