"""Methods known by name in the literature, each a fixed pair of a measure and a combiner."""

from confclass.combiners.base import Averaging, or_everyone
from confclass.combiners.weighted import confidence_weights, most_confident
from confclass.confidence import Learned, LocalAccuracy, LocalStreak, Measure
from confclass.core.arrays import TIE, Confidences, Weights
from confclass.core.parameters import Count
from confclass.core.reference import Need, Query


class Preset(Averaging, abstract=True):
    uses_confidence = False
    hardened = True
    needs = Need.NOTHING

    k: Count = 7

    def own_measure(self) -> Measure:
        return LocalAccuracy(k=self.k)


class OLA(Preset):
    """Preset, overall local accuracy: the member with the best local accuracy."""

    hardened = False
    follows_one = True

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return most_confident(query, confidence, 1)


class KnoraU(Preset):
    """Preset, KNORA-Union: a member has a vote for each neighbour that it gets right."""

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return confidence_weights(confidence, 1)


class KnoraE(Preset):
    """Preset, KNORA-Eliminate: the members with the longest local streak vote."""

    def own_measure(self) -> Measure:
        return LocalStreak(k=self.k)

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return confidence + TIE >= confidence.max(axis=1, keepdims=True)


class DesP(Preset):
    """Preset, DES-Performance: the members whose local accuracy is above chance vote."""

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return or_everyone(confidence > 1 / len(query.outputs.scores) + TIE)


class KNOP(KnoraU):
    """Preset, k-nearest output profiles: KNORA-Union with neighbours among decision profiles."""

    def own_measure(self) -> Measure:
        return LocalAccuracy(k=self.k, space="outputs")


class MetaDES(Preset):
    """Preset after META-DES: the members whose learned confidence is above a half vote."""

    def own_measure(self) -> Measure:
        return Learned(k=self.k)

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return or_everyone(confidence > 0.5 + TIE)
