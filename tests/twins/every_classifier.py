"""Each of scikit-learn's classifiers as a lone member, beside itself alone.

    python -m tests.twins.every_classifier

The tests run a draw of them. This command runs all, and each in a search and in a pipeline.
"""

import inspect
import warnings

import numpy as np
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.utils import all_estimators

from confclass import ConfidenceEnsemble
from confclass.classifiers import Sklearn

LABELS = [[3, 7, 20], ["red", "amber", "green"]]


def classifiers():
    """Those that need no argument, each with a fixed seed."""
    for _, kind in all_estimators("classifier"):
        parameters = inspect.signature(kind).parameters
        needs_more = any(item.default is item.empty for item in parameters.values())
        if not needs_more and kind.__name__ not in ("ClassifierChain", "SelfTrainingClassifier"):
            yield kind(**{"random_state": 0} if "random_state" in parameters else {})


def differences(estimator, labels):
    """On how many new rows the two disagree."""
    x, y = load_wine(return_X_y=True)
    x, y = (
        MinMaxScaler((0, 1.4)).fit_transform(x[:, :4]).round(1),
        np.array(labels)[y],
    )  # coarse, so that classes tie
    alone = clone(estimator).fit(x[::2], y[::2])
    member = ConfidenceEnsemble("single", Sklearn(class_=estimator), scale="none").fit(x[::2], y[::2])
    return int((member.predict(x[1::2]) != alone.predict(x[1::2])).sum())


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for each in classifiers():
        forms = [each, GridSearchCV(each, {}, cv=2), make_pipeline(SelectKBest(k=3), each)]
        print(type(each).__name__, [differences(form, labels) for form in forms for labels in LABELS])
