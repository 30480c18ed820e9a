"""Rows in order of time, cut into blocks that keep equal times together."""

import numpy as np


def block_starts(ordered: np.ndarray, blocks: int) -> np.ndarray:
    """Where each block but the first starts among sorted times, which hold at least `blocks` values.

    Without equal times these are the cuts of scikit-learn's `TimeSeriesSplit`. With them, each cut moves to
    the nearest change of time that leaves a change for every later cut.
    """
    changes = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    size = len(ordered) // blocks
    starts, first_free = [], 0
    for later_cuts in reversed(range(blocks - 1)):
        wanted = len(ordered) - size * (later_cuts + 1)
        free = changes[first_free : len(changes) - later_cuts]
        after = int(np.searchsorted(free, wanted))
        around = [index for index in (after - 1, after) if 0 <= index < len(free)]
        nearest = around[int(np.argmin(np.abs(free[around] - wanted)))]
        starts.append(free[nearest])
        first_free += nearest + 1
    return np.array(starts)
