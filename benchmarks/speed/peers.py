"""The peers' side of the speed benchmark. It runs in DESlib's environment, and prints JSON.

    python -m benchmarks.speed.peers WORK

Each peer gets its fastest honest form: no pipelines, no repeated input checks, and the quickest of the
search structures that scikit-learn offers.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from deslib.dcs import OLA
from sklearn.base import BaseEstimator
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import KernelDensity, KNeighborsClassifier

DATA = Path(__file__).parents[2] / "data"
Fold = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


class OnColumns:
    """Makes the classifier after it see some of the columns, at the cost of one slice a call."""

    columns: list[int]

    def fit(self, X: np.ndarray, y: np.ndarray) -> BaseEstimator:
        return super().fit(X[:, self.columns], y)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return super().predict(X[:, self.columns])


class SlicedQDA(OnColumns, QuadraticDiscriminantAnalysis):
    pass


class SlicedKNN(OnColumns, KNeighborsClassifier):
    pass


def ola(member: Callable[[], OnColumns], X: np.ndarray, y: np.ndarray, new: np.ndarray) -> np.ndarray:
    team, columns = [], range(X.shape[1])
    for subset in (subset for size in columns for subset in combinations(columns, size + 1)):
        team.append(member())
        team[-1].columns = list(subset)
        team[-1].fit(X, y)
    return OLA(team, k=20, random_state=0).fit(X, y).predict(new)


def bagged_densities(X: np.ndarray, y: np.ndarray, new: np.ndarray, **options: object) -> np.ndarray:
    rng, classes = np.random.default_rng(0), range(y.max() + 1)
    votes, p = np.zeros((len(new), len(classes))), X.shape[1]
    for _ in range(50):
        counts, logs = np.bincount(rng.integers(len(y), size=len(y)), minlength=len(y)), []
        for label in classes:
            drawn = (y == label) & (counts > 0)
            rows, weights = X[drawn], counts[drawn]
            n = weights.sum()
            spread = np.sqrt(weights @ (rows - weights @ rows / n) ** 2 / (n - 1))
            widths = spread * (4 / ((p + 2) * n)) ** (1 / (p + 4))
            density = KernelDensity(**options).fit(rows / widths, sample_weight=weights)
            logs.append(density.score_samples(new / widths) - np.log(widths).sum() + np.log(n))
        votes[np.arange(len(new)), np.argmax(logs, axis=0)] += 1
    return votes.argmax(axis=1)


FORMS: dict[str, dict[str, Fold]] = {
    "pima": {"QDA": partial(ola, partial(SlicedQDA, priors=[0.5, 0.5]))},
    "vehicle": {
        f"{tree}, leaves of {leaf}": partial(bagged_densities, algorithm=tree, leaf_size=leaf)
        for tree in ("kd_tree", "ball_tree")
        for leaf in (40, 1000)
    },
    "balance": {
        search: partial(ola, partial(SlicedKNN, 3, weights="distance", algorithm=search))
        for search in ("kd_tree", "brute")
    },
}


def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    table = pd.read_csv(DATA / f"{name}.csv")
    return table.iloc[:, :-1].to_numpy(float), np.unique(table["class"], return_inverse=True)[1]


def measure(name: str, form: str) -> dict[str, object]:
    X, y = load(name)
    folds = list(RepeatedStratifiedKFold(n_splits=10, n_repeats=1, random_state=0).split(X, y))
    fold = FORMS[name][form]
    fold(X, y, X[:10])  # first calls are slower
    start = time.process_time()
    errors = [np.mean(fold(X[train], y[train], X[test]) != y[test]) for train, test in folds]
    return {
        "form": form,
        "seconds": (time.process_time() - start) / len(folds),
        "error": 100 * np.mean(errors),
    }


if __name__ == "__main__":
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        results = [measure(sys.argv[1], form) for form in FORMS[sys.argv[1]]]
    print(json.dumps(results))
