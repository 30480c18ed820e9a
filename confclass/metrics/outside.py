"""Metrics from elsewhere: scikit-learn's scorers, and a user's own scorer or function."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import UndefinedMetricWarning

from confclass.errors import SpecError
from confclass.metrics.metric import Answers, Metric

_WORDS_FOR_SUPPORTS = {"support", "supports", "y_score", "y_prob", "y_proba"}


class _Replay(ClassifierMixin, BaseEstimator):
    """Stands in for the fitted classifier that a scorer wants, and repeats answers already given."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        self.names = np.asarray(answers.classes)
        self.classes_ = np.sort(self.names)

    def predict(self, X: Any) -> np.ndarray:
        return self.names[self.answers.predicted]

    def predict_proba(self, X: Any) -> np.ndarray:
        return self.answers.support[:, np.argsort(self.names)]


@dataclass(frozen=True)
class Scorer:
    """A callable `(estimator, X, y)`, as `sklearn.metrics.make_scorer` makes. It gets no features."""

    scorer: Callable[..., float]
    positive_is_one: bool = False  # scikit-learn's named scorers know the positive class only as 1

    def __call__(self, answers: Answers) -> float:
        if self.positive_is_one and answers.positive is not None:
            answers = replace(answers, classes=[1, 0] if answers.positive == 0 else [0, 1])
        replay = _Replay(answers)
        no_features = np.empty((len(answers.truth), 0))
        return _nan_if_undefined(
            lambda: self.scorer(replay, no_features, replay.names[answers.truth]), answers
        )


@dataclass(frozen=True)
class Function:
    """A callable `(actual, predicted)` or `(actual, support)`, as those of `sklearn.metrics` are."""

    function: Callable[..., float]
    reads_supports: bool
    takes_positive: bool

    def __call__(self, answers: Answers) -> float:
        names, positive = np.asarray(answers.classes), answers.positive
        actual, given = names[answers.truth], names[answers.predicted]
        options = {"pos_label": names[positive]} if self.takes_positive and positive is not None else {}
        if self.reads_supports and positive is None:
            given = answers.support
        elif self.reads_supports:
            given = answers.support[:, positive]
            actual = actual if options else (answers.truth == positive).astype(int)
        return _nan_if_undefined(lambda: self.function(actual, given, **options), answers)


def _nan_if_undefined(score: Callable[[], float], answers: Answers) -> float:
    with warnings.catch_warnings():
        warnings.simplefilter("error", UndefinedMetricWarning)  # it would go on with a score of 0
        try:
            return float(score())
        except UndefinedMetricWarning:
            return np.nan
        except ValueError:
            if answers.counts.any(axis=1).all():
                raise
            return np.nan  # many of scikit-learn's metrics refuse rows that lack a class


def computation_of(given: Callable[..., float]) -> Scorer | Function:
    """A scorer needs three arguments, and a function two."""
    parameters = inspect.signature(given).parameters
    needed = [name for name, item in parameters.items() if item.default is item.empty]
    if list(parameters)[:1] == ["estimator"] or len(needed) == 3:
        return Scorer(given)
    reads_supports = not _WORDS_FOR_SUPPORTS.isdisjoint(list(parameters)[1:2])
    return Function(given, reads_supports, takes_positive="pos_label" in parameters)


def tried_out(metric: Metric, perfect: Answers) -> Metric:
    """The metric, with its direction and what it reads, found by scoring good and bad answers.

    This also shows, before any training, whether it can score these classes at all.
    """
    truth, size = perfect.truth, len(perfect.classes)
    # Each class is right in some rows and wrong in others, so that ratios such as TPR/FPR are defined.
    turn = np.arange(len(truth)) // size
    good, bad = (np.where(turn < right, truth, (truth + 1) % size) for right in (3, 1))

    def score(predicted: np.ndarray, supported: np.ndarray) -> float:
        support = 0.5 * np.eye(size)[supported] + 0.5 / size
        return metric.compute(replace(perfect, predicted=predicted, support=support))

    try:
        good_score, bad_score, bad_classes = score(good, good), score(bad, bad), score(bad, good)
    except Exception as error:  # a user's function can fail in any way
        raise SpecError(
            f"The metric '{metric.name}' cannot score these {size} classes ({type(error).__name__}: "
            f"{str(error).strip()[:300]}). Name a metric that can, such as a macro average."
        ) from error
    # A function that cannot tell the two apart is taken as scikit-learn takes any score.
    higher_is_better = isinstance(metric.compute, Scorer) or not good_score < bad_score
    reads_supports = bad_classes == good_score != bad_score
    return replace(metric, higher_is_better=higher_is_better, reads_supports=reads_supports)
