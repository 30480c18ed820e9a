"""Counts of rows under which every class is equally large."""

from typing import Literal

import numpy as np

from confclass.core.arrays import Floats, Integers, Labels, Mask

Balance = Literal["none", "under", "over"]


def even_copies(
    labels: Labels, usable: Mask, balance: Balance, members: int, rng: np.random.Generator
) -> Integers:
    """(members, rows): the `usable` rows of a class are each seen equally often, as near as can be."""
    counts = np.zeros((members, len(labels)), dtype=np.int32)
    by_class, size = _classes(labels, usable, balance)
    for rows in by_class:
        copies, extra = divmod(size, len(rows))
        gets_extra = np.tile(np.arange(len(rows)) < extra, (members, 1))
        counts[:, rows] = copies + rng.permuted(gets_extra, axis=1)
    return counts


def even_draws(
    labels: Labels, emphasis: Floats, balance: Balance, members: int, rng: np.random.Generator
) -> Integers:
    """(members, rows): draws with replacement, within each class in proportion to `emphasis`."""
    counts = np.zeros((members, len(labels)), dtype=np.int32)
    by_class, size = _classes(labels, emphasis > 0, balance)
    for rows in by_class:
        counts[:, rows] = rng.multinomial(size, emphasis[rows] / emphasis[rows].sum(), members)
    return counts


def _classes(labels: Labels, usable: Mask, balance: Balance) -> tuple[list[Integers], int]:
    """The usable rows of each class that has any, and the size that all classes are to have."""
    by_class: list[Integers] = [
        np.flatnonzero(usable & (labels == label)) for label in np.unique(labels[usable])
    ]
    sizes = [len(rows) for rows in by_class]
    return by_class, min(sizes) if balance == "under" else max(sizes)
