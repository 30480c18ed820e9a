"""The ready study on Vehicle in DESlib, in its own environment: CPU seconds for each part, as JSON."""

import json
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from deslib.static import Oracle, StackedClassifier
from sklearn.ensemble import BaggingClassifier
from sklearn.model_selection import StratifiedShuffleSplit, train_test_split
from sklearn.preprocessing import StandardScaler

from benchmarks.agreement.peer import PRESETS
from benchmarks.agreement.pool import SoftmaxPerceptron

SECONDS: Counter[str] = Counter()


@contextmanager
def timed(part: str) -> Iterator[None]:
    start = time.process_time()
    yield
    SECONDS[part] += time.process_time() - start


def one_split(train: np.ndarray, y_train: np.ndarray, test: np.ndarray, y_test: np.ndarray) -> None:
    with timed("members"):
        scaler = StandardScaler().fit(train)
        test = scaler.transform(test)
        seen, reference, y_seen, y_reference = train_test_split(
            scaler.transform(train), y_train, test_size=1 / 3, stratify=y_train, random_state=0
        )
        pool = BaggingClassifier(SoftmaxPerceptron(), n_estimators=100, random_state=0).fit(seen, y_seen)
    for name, method in (PRESETS | {"stacking": StackedClassifier}).items():
        with timed(name):
            method(pool, n_jobs=1, random_state=0).fit(reference, y_reference).predict(test)
    with timed("oracle"):
        Oracle(pool, n_jobs=1).fit(reference, y_reference).predict(test, y_test)


if __name__ == "__main__":
    sklearn.set_config(assume_finite=True, skip_parameter_validation=True)
    table = pd.read_csv(Path(__file__).parents[2] / "data/vehicle.csv")
    x, y = table.drop(columns="class").to_numpy(float), np.unique(table["class"], return_inverse=True)[1]
    for train, test in StratifiedShuffleSplit(int(sys.argv[1]), test_size=0.25, random_state=0).split(x, y):
        one_split(x[train], y[train], x[test], y[test])
    print(json.dumps(SECONDS))
