"""Averages weighted by confidence, and averages of the most confident few."""

import numpy as np
from pydantic import NonNegativeFloat

from confclass.combiners.base import Averaging, or_everyone
from confclass.core.arrays import TIE, Confidences, Mask, Weights
from confclass.core.parameters import Count
from confclass.core.reference import Need, Query


class WeightedMean(Averaging):
    """The mean of the members' supports, each weighted by a power of its confidence."""

    needs = Need.NOTHING

    power: NonNegativeFloat = 1.0

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return confidence_weights(confidence, self.power)


class WeightedVote(WeightedMean):
    """The members' votes, each weighted by a power of its confidence."""

    hardened = True


class TopMean(Averaging):
    """The mean of the n most confident members."""

    needs = Need.NOTHING

    n: Count = 7

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return most_confident(query, confidence, self.n)


class DynamicBest(Averaging, aliases=("dbs",)):
    """The most confident member; a random one among equals."""

    needs = Need.NOTHING
    follows_one = True

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return most_confident(query, confidence, 1)


def confidence_weights(confidence: Confidences, power: float) -> Weights:
    """Confidence to a power, relative to the row's largest so that a high power cannot underflow them all."""
    trusted = or_everyone(confidence * (confidence.max(axis=1, keepdims=True) > TIE))
    return (trusted / trusted.max(axis=1, keepdims=True)) ** power


def most_confident(query: Query, confidence: Confidences, count: int) -> Mask:
    """Exactly `count` members per row, if there are so many. A draw settles ties for the last places."""
    last = max(confidence.shape[1] - count, 0)
    bar = np.partition(confidence, last, axis=1)[:, [last]]
    merit = query.draws + (confidence >= bar - TIE) + (confidence > bar + TIE)
    return merit >= np.partition(merit, last, axis=1)[:, [last]]
