"""A tree and a perceptron, row by row. They draw their random numbers as the compiled ones do."""

from fractions import Fraction

import numpy as np


def draws(state):
    state = int(state)
    while True:
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        yield (state >> 11) / 2**53


def _impurity(labels):
    """Gini's impurity times the rows."""
    return len(labels) - Fraction(int((np.bincount(labels) ** 2).sum()), len(labels))


def tree(values, labels, classes, columns, chances, *, tries, splitter, max_depth, min_leaf):
    """The function from a row to its supports. `values` and `labels` repeat the rows drawn twice."""

    def cuts(rows):
        tried = 0
        for turn in range(len(columns)):
            pick = turn + int(next(chances) * (len(columns) - turn))
            columns[turn], columns[pick] = columns[pick], columns[turn]
            distinct = np.unique(values[rows, columns[turn]])
            if len(distinct) == 1:
                continue
            if splitter == "random":
                yield columns[turn], distinct[0] + next(chances) * np.ptp(distinct)
            else:
                yield from ((columns[turn], middle) for middle in (distinct[1:] + distinct[:-1]) / 2)
            tried += 1
            if tried == tries:
                return

    def grow(rows, depth):
        options = []
        if depth != max_depth and len(rows) >= 2 * min_leaf and len(set(labels[rows])) > 1:
            for column, threshold in cuts(rows):
                left, right = rows[values[rows, column] <= threshold], rows[values[rows, column] > threshold]
                if min(len(left), len(right)) >= min_leaf:
                    impurity = _impurity(labels[left]) + _impurity(labels[right])
                    options.append((impurity, column, threshold, left, right))
        if not options:
            return lambda row: np.bincount(labels[rows], minlength=classes) / len(rows)
        _, column, threshold, left, right = min(options, key=lambda option: option[0])
        below, above = grow(left, depth + 1), grow(right, depth + 1)
        return lambda row: below(row) if row[column] <= threshold else above(row)

    return grow(np.arange(len(labels)), 0)


def perceptron(values, signs, chances, penalty):
    """Weights and intercept. `values` and `signs` repeat the rows drawn twice."""
    weights, intercept, order = np.zeros(values.shape[1]), 0.0, list(range(len(signs)))
    least, stale = np.inf, 0
    while stale < 5:
        for place in range(len(order)):
            other = place + int(next(chances) * (len(order) - place))
            order[place], order[other] = order[other], order[place]
        loss = 0.0
        for row in order:
            margin = signs[row] * (values[row] @ weights + intercept)
            weights = weights * (1 - penalty)
            if margin <= 0:
                weights, intercept, loss = (
                    weights + signs[row] * values[row],
                    intercept + signs[row],
                    loss - margin,
                )
        stale = 0 if loss <= least - 1e-3 * len(order) else stale + 1
        least = min(least, loss)
    return weights, intercept
