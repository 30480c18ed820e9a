"""Combiners that choose members on the reference, once for all rows."""

import numpy as np

from confclass.combiners.base import Averaging
from confclass.confidence import Measure
from confclass.core.arrays import TIE, Confidences, Floats, Integers, Weights
from confclass.core.parameters import Size
from confclass.core.reference import Query, Reference


class _Static(Averaging, abstract=True):
    uses_confidence = False

    def choose(self, reference: Reference, order: Integers) -> Floats:
        """(members,) weights. Among equally good members, the first in `order` is taken."""
        raise NotImplementedError

    def fit(self, reference: Reference, measure: Measure | None) -> None:
        order = reference.seed.of(self.seed_name).rng().permutation(len(reference.weights))
        self.weights_ = self.choose(reference, order)

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return query.everyone * self.weights_


def _lowest(losses: Floats, order: Integers) -> int:
    return order[(losses[order] <= losses.min() + TIE).argmax()]


class SingleBest(_Static, aliases=("sbs",)):
    """The member with the best accuracy on the reference."""

    follows_one = True

    def choose(self, reference: Reference, order: Integers) -> Floats:
        return (np.arange(len(order)) == _lowest(-reference.correct.mean(axis=0), order)).astype(float)


class Greedy(_Static):
    """Forward selection with replacement: add the member that most lowers the mean's squared error."""

    steps: Size = 25

    def choose(self, reference: Reference, order: Integers) -> Floats:
        truth = reference.labels == np.arange(reference.classes)[:, None]
        misses = (np.moveaxis(reference.profile, 2, 0) - truth[:, :, None]).reshape(-1, len(order))
        # |sum of the chosen misses + a candidate's|², less the part that all candidates share.
        losses, times = np.einsum("im,im->m", misses, misses), np.zeros(len(order))
        for _ in range(self.steps):
            best = _lowest(losses / len(misses), order)
            times[best] += 1
            losses += 2 * misses[:, best] @ misses
        return times
