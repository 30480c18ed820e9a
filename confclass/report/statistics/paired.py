"""Tests on the paired folds of one data set."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

ALPHA = 0.05
# Result files keep ten significant digits, so a smaller difference between percentages is rounding.
DECIMALS = 7

Floats = NDArray[np.float64]


class PairedTest(NamedTuple):
    """One value per comparison. Lower scores are better, so `p_better` is for a negative difference."""

    difference: Floats
    t: Floats
    p_value: Floats
    p_better: Floats
    p_equivalent: Floats
    p_worse: Floats


def corrected_t_test(differences: Floats, folds: int, rope: float = 0.0) -> PairedTest:
    """Nadeau and Bengio's test on (comparisons, folds × repeats) differences.

    Training folds overlap, so the variance of the mean is var × (1/n + 1/(folds − 1)), not var/n. The same
    t distribution is the posterior of the difference (Corani and Benavoli); ±`rope` cuts it in three.
    """
    differences = differences.round(DECIMALS)
    n = differences.shape[-1]
    mean = differences.mean(axis=-1).round(DECIMALS + 3) + 0.0  # adding 0 turns −0 into 0
    if n < 2 or folds < 2:
        return PairedTest(mean, *np.full((5, *mean.shape), np.nan))
    error = np.sqrt(differences.var(axis=-1, ddof=1) * (1 / n + 1 / (folds - 1)))
    certain = error < 10.0**-DECIMALS  # the same difference on every fold
    error = np.where(certain, 1.0, error)
    t = np.where(certain & (mean != 0), np.copysign(np.inf, mean), mean / error)
    better = np.where(certain, mean < -rope, stats.t.cdf((-rope - mean) / error, n - 1))
    worse = np.where(certain, mean > rope, stats.t.sf((rope - mean) / error, n - 1))
    equivalent = (1 - better - worse).round(12).clip(0) + 0.0
    return PairedTest(mean, t, 2 * stats.t.sf(np.abs(t), n - 1), better, equivalent, worse)


def holm(p_values: Floats) -> Floats:
    """Holm's adjusted p-values. A NaN is no member of the family, and stays NaN."""
    size = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:size]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(size, 0, -1)).clip(max=1)
    return adjusted
