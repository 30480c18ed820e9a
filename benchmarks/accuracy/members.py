"""The native members beside scikit-learn's over the suite.

python -m benchmarks.accuracy.members [FOLDS]
"""

import sys
import tempfile
import warnings

import pandas as pd

from benchmarks.accuracy import suite
from confclass import run

PAIRS = {
    "cart": ("cart", "tree"),
    "forest": ("forest", "random_forest"),
    "perceptron": ("linear", "perceptron"),
    "logistic": ({"method": "linear", "loss": "logistic"}, "logistic"),
}


def main(folds: int) -> None:
    classifiers = [
        {"method": spec, "alias": f"{pair}, {side}"}
        for pair, specs in PAIRS.items()
        for side, spec in zip(("ours", "scikit-learn"), specs, strict=True)
    ]
    config = {
        "name": "members",
        "dataset": [str(suite.path(name)) for name in suite.names("design") + suite.names("test")],
        "ensemble": "single",
        "classifier": classifiers,
        "cv": {"folds": folds, "repeats": 1},
    }
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        summary = run(config, out=folder, jobs=1).summary
    errors = summary.pivot(index="dataset", columns="classifier", values="error_mean")
    rows = {}
    for pair in PAIRS:
        ours, theirs = errors[f"{pair}, ours"], errors[f"{pair}, scikit-learn"]
        rows[pair] = [ours.mean(), theirs.mean(), (ours - theirs).mean(), (ours - theirs).sem()]
    print(pd.DataFrame(rows, index=["ours", "scikit-learn", "difference", "standard error"]).T.round(2))


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else suite.FOLDS)
