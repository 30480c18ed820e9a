"""Distances and nearest rows, by the definition."""

import math

TIE = 1e-9


def distance(a, b, categorical):
    return math.sqrt(
        sum((x != y) if levels else (x - y) ** 2 for x, y, levels in zip(a, b, categorical, strict=True))
    )


def equal(a, b):
    return math.isclose(a, b, rel_tol=TIE)


def shares(distances, k, earlier_wins=False):
    """How far each row counts among the k nearest. Rows tied with the k-th share what is left of k."""
    if len(distances) <= k:
        return [1.0] * len(distances)
    kth = sorted(distances)[math.ceil(k) - 1]
    tied = [row for row, d in enumerate(distances) if equal(d, kth)]
    result = [float(d < kth and not equal(d, kth)) for d in distances]
    left = k - sum(result)
    for turn, row in enumerate(tied):
        result[row] = float(turn < left) if earlier_wins else left / len(tied)
    return result


def closeness(distances, shares, power):
    """Each row's share over a power of its distance. If any is at distance zero, only those count."""
    if 0 in distances:
        return [share * (d == 0) for d, share in zip(distances, shares, strict=True)]
    return [share * (min(distances) / d) ** power for d, share in zip(distances, shares, strict=True)]
