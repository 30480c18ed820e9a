"""How often is one of two equally good methods called better?

Each simulated data set has two classes and two halves of columns with the same distribution. One method sees
the first half and the other the second, so by symmetry neither is better. Both are cross-validated on the
same 10 × 10 folds, and the fold errors go to the report's test and to the usual paired t-test.

    python benchmarks/false_wins.py [--datasets 1000]
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.model_selection import RepeatedStratifiedKFold

from confclass.report.statistics.paired import ALPHA, corrected_t_test

ROWS, COLUMNS, SHIFT = 200, 4, 0.7  # columns in a half, and how far apart the class means are in each
FOLDS, REPEATS = 10, 10

# (training rows, their classes, test rows) to predicted classes. Plain arrays, as each is fitted
# 200,000 times.
Method = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def nearest_mean(rows: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return cdist(queries, [rows[labels == label].mean(axis=0) for label in (0, 1)]).argmin(axis=1)


def nearest_neighbour(rows: np.ndarray, labels: np.ndarray, queries: np.ndarray) -> np.ndarray:
    return labels[cdist(queries, rows).argmin(axis=1)]


METHODS: dict[str, Method] = {"nearest mean": nearest_mean, "nearest neighbour": nearest_neighbour}


def differences(seed: int) -> np.ndarray:
    """The first half's error minus the second's on one new data set, in %: (methods, folds × repeats)."""
    labels = np.arange(ROWS) % 2
    halves = np.random.default_rng(seed).normal(size=(2, ROWS, COLUMNS)) + SHIFT * labels[:, None]
    splitter = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=REPEATS, random_state=seed)
    errors = np.array(
        [
            [
                [np.mean(method(half[train], labels[train], half[test]) != labels[test]) for half in halves]
                for method in METHODS.values()
            ]
            for train, test in splitter.split(labels, labels)
        ]
    )
    return 100 * (errors[..., 0] - errors[..., 1]).T


def rate(p_values: np.ndarray) -> str:
    wins = int((p_values < ALPHA).sum())
    low, high = stats.binomtest(wins, len(p_values)).proportion_ci()
    return f"{wins / len(p_values):.1%} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--datasets", type=int, default=1000)
    datasets = parser.parse_args().datasets
    by_method = np.stack([differences(seed) for seed in range(datasets)], axis=1)
    print(f"False wins at p < {ALPHA} on {datasets} data sets, with 95% intervals\n")
    print(f"{'both methods are':<20}{'the report':<24}uncorrected t-test")
    for name, values in zip(METHODS, by_method, strict=True):
        # With one comparison Holm's correction changes nothing, so this is the p that the report prints.
        corrected = corrected_t_test(values, 1 / (FOLDS - 1)).p_value
        print(f"{name:<20}{rate(corrected):<24}{rate(stats.ttest_1samp(values, 0, axis=1).pvalue)}")


if __name__ == "__main__":
    main()
