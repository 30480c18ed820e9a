"""Curves of what a setting's supports give as a cut on them moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from confclass.report.statistics.paired import Floats

Flags = NDArray[np.bool_]
_GRID = np.linspace(0, 1, 201)
_BINS = 10


class Line(NamedTuple):
    x: Floats
    y: Floats


class _Above(NamedTuple):
    """For each distinct support, from the highest down: the rows at or above it, and the hits among them."""

    cut: Floats
    rows: NDArray[np.int64]
    hits: NDArray[np.int64]


def _above(support: Floats, hit: Flags) -> _Above:
    negated, position, rows = np.unique(-support, return_inverse=True, return_counts=True)
    return _Above(-negated, rows.cumsum(), np.bincount(position[hit], minlength=len(rows)).cumsum())


def roc(support: Floats, positive: Flags) -> Line:
    """The true positive rate against the false positive rate."""
    above = _above(support, positive)
    return Line(
        np.r_[0, (above.rows - above.hits) / (~positive).sum()], np.r_[0, above.hits / positive.sum()]
    )


def precision_recall(support: Floats, positive: Flags) -> Line:
    """As steps, whose area is the average precision: a straight line between two points would flatter."""
    above = _above(support, positive)
    recall = np.r_[0, above.hits / positive.sum()]
    return Line(recall.repeat(2)[1:-1], (above.hits / above.rows).repeat(2))


def averaged(lines: list[Line]) -> Line:
    """The mean height of several classes' curves."""
    if len(lines) == 1:
        return lines[0]
    return Line(_GRID, np.mean([np.interp(_GRID, line.x, line.y) for line in lines], axis=0))


def calibration(support: Floats, hit: Flags) -> Line:
    """The share of hits against the mean support, in up to ten bins of about as many rows."""
    bins = np.searchsorted(np.quantile(support, np.linspace(0, 1, _BINS + 1)[1:-1]), support)
    _, position, rows = np.unique(bins, return_inverse=True, return_counts=True)
    return Line(np.bincount(position, support) / rows, np.bincount(position, hit) / rows)


def rejection(top_support: Floats, right: Flags) -> Line:
    """The error against the share answered, both in percent, when the surest rows are answered first."""
    above = _above(top_support, ~right)
    return Line(100 * above.rows / len(right), 100 * above.hits / above.rows)


def sets(support: Floats, actual: NDArray[np.intp]) -> Line:
    """Coverage in percent against the mean size of sets of the top class and all others above a cut."""
    rows, classes = support.shape
    always = np.where(np.arange(classes) == support.argmax(axis=1)[:, None], np.inf, support)
    above = _above(always.ravel(), (np.arange(classes) == actual[:, None]).ravel())
    return Line(above.rows / rows, 100 * above.hits / rows)


def cost(support: Floats, positive: Flags, miss: float, false_alarm: float) -> Line:
    """What the mistakes cost per row, when a row is called positive from a support of x upward."""
    positives, negatives = np.sort(support[positive]), np.sort(support[~positive])
    missed = np.searchsorted(positives, _GRID)
    alarms = len(negatives) - np.searchsorted(negatives, _GRID)
    return Line(_GRID, (miss * missed + false_alarm * alarms) / len(support))
