"""DESlib's side of the field's protocol. It runs in DESlib's environment, and prints JSON.

python -m benchmarks.speed.protocol_peer FILE MEMBER SPLITS
"""

import json
import sys
import time

import numpy as np
import pandas as pd
import sklearn
from deslib.dcs import OLA
from deslib.des import DESP, KNORAE, KNORAU
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import Perceptron
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

MEMBERS = {"cart": DecisionTreeClassifier, "linear": Perceptron}


def one_split(X: np.ndarray, y: np.ndarray, member: str, seed: int, size: int = 100) -> float:
    """The four methods' mean error, with half the rows for the team and a quarter to judge it."""
    rest, test = train_test_split(np.arange(len(y)), test_size=0.25, stratify=y, random_state=seed)
    train, judge = train_test_split(rest, test_size=1 / 3, stratify=y[rest], random_state=seed)
    X = (X - X[rest].mean(axis=0)) / X[rest].std(axis=0)
    team = BaggingClassifier(MEMBERS[member](), size, random_state=seed).fit(X[train], y[train])
    methods = [method(team, random_state=seed) for method in (KNORAU, KNORAE, DESP, OLA)]
    return 100 * np.mean([each.fit(X[judge], y[judge]).predict(X[test]) != y[test] for each in methods])


def main(file: str, member: str, splits: int) -> None:
    table = pd.read_csv(file)
    X, y = table.drop(columns="class").to_numpy(float), pd.factorize(table["class"])[0]
    one_split(X[:800], y[:800], member, 0, size=2)  # first calls are slower
    start = time.process_time()
    errors = [one_split(X, y, member, seed) for seed in range(splits)]
    print(json.dumps({"seconds": (time.process_time() - start) / splits, "error": np.mean(errors)}))


if __name__ == "__main__":
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        main(sys.argv[1], sys.argv[2], int(sys.argv[3]))
