"""The scores that every run writes, for all settings of a fold at once. Arrays are (settings, test rows)."""

import numpy as np

SMALLEST_SUPPORT = 1e-15
SUPPORT_DECIMALS = 20  # six digits of the smallest support that counts
LOSS_DECIMALS = 10  # a loss nearer to 0 is the rounding error of a support near 1


def class_weights(labels: np.ndarray, fold_of: np.ndarray, classes: int) -> np.ndarray:
    """(classes,): what a class's error rate counts in each fold of one repeat that holds it.

    A class that is in half the folds counts twice there, so over the folds all tested classes count alike.
    """
    tested = fold_of > 0
    holding = np.bincount(np.unique(fold_of[tested] * classes + labels[tested]) % classes, minlength=classes)
    return fold_of.max() / np.maximum(holding, 1) / np.count_nonzero(holding)


def balanced_error(wrong: np.ndarray, truth: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The classes' error rates in percent, summed under `class_weights`."""
    present, sizes = np.unique(truth, return_counts=True)
    by_class = wrong[:, np.argsort(truth, kind="stable")]
    errors = np.add.reduceat(by_class, sizes.cumsum() - sizes, axis=1, dtype=np.int64)
    return 100 * (errors / sizes * weights[present]).sum(axis=1)


def log_loss(support_of_actual: np.ndarray) -> np.ndarray:
    """The mean of −ln(support), in which one confident mistake costs at most 34.5."""
    loss = -np.log(np.clip(support_of_actual, SMALLEST_SUPPORT, 1)).mean(axis=1)
    return six_digits(loss, LOSS_DECIMALS)


def six_digits(values: np.ndarray, most_decimals: int) -> np.ndarray:
    """Rounded to six significant digits, which hides the last bits in which processors differ."""
    magnitude = np.floor(np.log10(np.maximum(np.abs(values), 1e-300)))
    scale = 10.0 ** np.minimum(5 - magnitude, most_decimals)
    return np.rint(values * scale) / scale + 0.0  # adding 0 turns −0 into 0
