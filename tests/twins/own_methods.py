"""Methods as a user would write them, in a module of their own."""

import numpy as np
from pydantic import PositiveFloat
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin

from confclass.combiners import Combiner
from confclass.confidence import Measure
from confclass.neighbourhoods import Neighbourhood


class TopSupport(Measure):
    """The member's largest support, to a power."""

    power: PositiveFloat = 1.0

    def measure(self, query):
        return query.profile.max(axis=2) ** self.power


class NearbyHits(Measure):
    """Local accuracy, written again."""

    k: int = 20

    def fit(self, reference):
        self.correct_ = reference.correct

    def measure(self, query):
        return query.neighbours(self.k).mean(self.correct_)


class ConfidentSum(Combiner):
    """The weighted mean, written again."""

    def combine(self, profile, confidence):
        return (profile * confidence[:, :, None]).sum(axis=1)


class ConstantMeasure(Measure):
    value: str = "1"
    per_member: bool = True

    def measure(self, query):
        return np.full(query.profile.shape[: 1 + self.per_member], float(self.value))


class ConstantCombiner(Combiner):
    value: str = "1"
    per_class: bool = True

    def combine(self, profile, confidence):
        return np.full(profile[:, 0].shape[: 1 + self.per_class], float(self.value))


class Scribbler(Combiner):
    def combine(self, profile, confidence):
        profile *= 0
        return profile.sum(axis=1)


class LastClass(ClassifierMixin, BaseEstimator):
    """A classifier that has `predict` and nothing else."""

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.full(len(X), self.classes_[-1])


class NoClassifier:
    calls = 0

    def __init__(self, **_):
        NoClassifier.calls += 1


def no_class(**_):
    NoClassifier.calls += 1


class Euclid(Neighbourhood):
    """`features`, written again; for each member, if asked."""

    each: bool = False

    def distances(self, query):
        distances = cdist(query.points, query.reference.points)
        return [distances] * query.profile.shape[1] if self.each else distances


class Bell(Neighbourhood):
    """Every reference row, under a Gaussian kernel."""

    def weights(self, query):
        return 5 * np.exp(-cdist(query.points, query.reference.points, "sqeuclidean") / 100)
