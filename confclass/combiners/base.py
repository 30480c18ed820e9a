"""What a combiner is: it turns a team's profile, and its members' confidence, into one support per class."""

from typing import ClassVar

import numpy as np

from confclass.confidence import Measure
from confclass.core.arrays import Confidences, Profile, Support, Weights
from confclass.core.method import Method
from confclass.core.reference import Query, Reference


class Combiner(Method, abstract=True):
    """A subclass writes `combine`. Its result must not be negative, and is normalised afterwards."""

    slot: ClassVar[str] = "combiner"
    tunable: ClassVar[bool] = True
    uses_confidence: ClassVar[bool] = True  # if not, the config's measure is not fitted, and confidence is 1
    hardened: ClassVar[bool] = False  # whether the profile it gets holds votes in place of supports

    def fit(self, reference: Reference, measure: Measure | None) -> None:
        """Learn from the reference, into attributes that end in `_`. Each fold fits a copy."""

    def combine(self, profile: Profile, confidence: Confidences) -> Support:
        raise NotImplementedError("a combiner needs the method combine(self, profile, confidence)")

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        """How much each member counts. Those above 0 are the members kept."""
        return query.everyone

    def decide(self, query: Query, confidence: Confidences) -> tuple[Support, Weights]:
        return self.combine(self.opinions(query), confidence), self.weigh(query, confidence)

    def opinions(self, query: Query) -> Profile:
        return query.outputs.votes if self.hardened else query.profile

    def own_measure(self) -> Measure | None:
        """A preset's measure, which takes the place of the config's."""
        return None

    @property
    def trained(self) -> bool:
        """Whether it reads the reference."""
        return type(self).fit is not Combiner.fit


class Averaging(Combiner, abstract=True):
    """A weighted average of the members. A subclass writes `weigh`."""

    def decide(self, query: Query, confidence: Confidences) -> tuple[Support, Weights]:
        weights = self.weigh(query, confidence)
        return weighted_average(self.opinions(query), weights), weights


def weighted_average(profile: Profile, weights: Weights) -> Support:
    """The mean of the members' supports under (rows, members) weights, which are equal where all are 0."""
    weights = or_everyone(weights).astype(float)
    return np.einsum("rmc,rm->rc", profile, weights) / weights.sum(axis=1, keepdims=True)


def or_everyone(weights: Weights) -> Weights:
    """The weights, with all members alike on the rows where none has any."""
    return np.where(weights.any(axis=1, keepdims=True), weights, True)
