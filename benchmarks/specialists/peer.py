"""DESlib's errors on stored outputs of a team, as JSON. It runs in DESlib's environment."""

import json
import sys
from pathlib import Path

import numpy as np
from deslib.des import KNORAU, METADES
from sklearn.base import BaseEstimator, ClassifierMixin

# DESlib asks its members about rows, so each row carries its number, too small to move a distance.
STEP = 2.0**-40


class Stored(ClassifierMixin, BaseEstimator):
    """A member that looks up its supports."""

    def __init__(self, supports: np.ndarray) -> None:
        self.supports = supports

    def fit(self) -> "Stored":
        self.classes_ = np.arange(self.supports.shape[1])
        return self

    def predict_proba(self, rows: np.ndarray) -> np.ndarray:
        return self.supports[np.rint(rows[:, -1] / STEP).astype(int)]

    def predict(self, rows: np.ndarray) -> np.ndarray:
        return self.predict_proba(rows).argmax(axis=1)


def errors(file: Path) -> dict[str, float]:
    """The file holds the reference rows, and then the test rows."""
    with np.load(file) as fold:
        points, profile, labels, known = (fold[key] for key in ("points", "profile", "labels", "known"))
    classes, codes = np.unique(labels[:known], return_inverse=True)
    team = [Stored(supports[:, classes]).fit() for supports in profile.swapaxes(0, 1)]
    rows = np.column_stack([points, np.arange(len(points)) * STEP])
    result = {}
    for name, method in {"DESlib KNORA-U": KNORAU, "DESlib META-DES": METADES}.items():
        predicted = method(team, random_state=0).fit(rows[:known], codes).predict(rows[known:])
        result[name] = 100 * float(np.mean(classes[predicted] != labels[known:]))
    return result


if __name__ == "__main__":
    print(json.dumps({file.stem: errors(file) for file in Path(sys.argv[1]).iterdir()}))
