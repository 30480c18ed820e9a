"""Measures that give a member the same confidence on every row."""

from confclass.confidence.base import Measure
from confclass.core.arrays import Confidences
from confclass.core.reference import Need, Query, Reference


class GlobalAccuracy(Measure):
    """The member's accuracy on all reference rows."""

    def fit(self, reference: Reference) -> None:
        self.accuracy_ = reference.correct.mean(axis=0)

    def measure(self, query: Query) -> Confidences:
        return query.everyone * self.accuracy_


class MemberWeight(Measure):
    """The ensemble method's own weight for the member, over the largest; 1 where it has none."""

    needs = Need.NOTHING

    def measure(self, query: Query) -> Confidences:
        weights = query.reference.weights
        return query.everyone * (weights / weights.max() if weights.any() else 1.0)
