"""A user's own methods, as written against release 0.1.0. Never change them: they stand for users' code."""

import numpy as np
from pydantic import PositiveInt
from sklearn.base import BaseEstimator, ClassifierMixin

from confclass.combiners import Combiner, FilteredMean, Mean, weighted_average
from confclass.confidence import Margin, Measure


class SmoothedAccuracy(Measure):
    """Local accuracy, pulled halfway to the accuracy on all reference rows."""

    k: PositiveInt = 10

    def fit(self, reference):
        self.correct_ = reference.correct

    def measure(self, query):
        return (query.neighbours(self.k).mean(self.correct_) + self.correct_.mean(axis=0)) / 2


class Unfitted(Measure):
    """Reads the reference through the query, with no `fit`."""

    def measure(self, query):
        right = query.reference.outputs.picks == query.reference.labels[:, None]
        return query.neighbours(5, "outputs").mean(right * 1.0) * query.profile.max(axis=2)


class CheckedMargin(Margin):
    """A built-in measure that reads no reference, made to read it."""

    def fit(self, reference):
        self.accuracy_ = reference.correct.mean(axis=0)

    def measure(self, query):
        return super().measure(query) * self.accuracy_


class SoftBest(Combiner):
    """The mean under a softmax of the confidences."""

    sharpness: float = 10.0

    def combine(self, profile, confidence):
        return weighted_average(profile, np.exp(self.sharpness * (confidence - 1)))


class RareVotes(Combiner):
    """Votes, divided by how much support each class gets on the reference."""

    uses_confidence = False
    hardened = True

    def fit(self, reference, measure):
        self.usual_ = reference.profile.mean(axis=(0, 1))

    def combine(self, profile, confidence):
        return profile.sum(axis=1) / self.usual_


class BetterHalf(Mean):
    """A built-in combiner that reads no reference, made to read it."""

    def fit(self, reference, measure):
        accuracy = reference.correct.mean(axis=0)
        self.chosen_ = accuracy >= np.median(accuracy)

    def combine(self, profile, confidence):
        return super().combine(profile[:, self.chosen_], confidence)


class WeightedFilter(FilteredMean):
    """A built-in filter with weights of its own."""

    def weigh(self, query, confidence):
        return super().weigh(query, confidence) * (confidence + 0.1)


class Centroids(ClassifierMixin, BaseEstimator):
    """A classifier that counts on classes numbered from 0."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.centres_ = np.array([X[y == label].mean(axis=0) for label in range(len(self.classes_))])
        return self

    def predict(self, X):
        return ((X[:, None] - self.centres_) ** 2).sum(axis=2).argmin(axis=1)
