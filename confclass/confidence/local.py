"""Measures that judge a member on the reference rows nearest to the row at hand."""

import numpy as np

from confclass.confidence.base import Measure
from confclass.core.arrays import CACHE_CELLS, Confidences, spans
from confclass.core.neighbours import SQUARED_TIE, Neighbours
from confclass.core.parameters import Count
from confclass.core.reference import Need, Query, Reference, Space


class LocalMeasure(Measure, abstract=True):
    k: Count = 20
    space: Space = "features"

    def neighbours(self, query: Query) -> Neighbours:
        return query.neighbours(self.k, self.space)

    def notes(self, rows: int) -> list[str]:
        note = f"k = {self.k} is more than the {rows} reference rows, so all are neighbours."
        return [note] if self.k > rows else []


class LocalAccuracy(LocalMeasure, aliases=("la",)):
    """The share of the neighbours that the member classifies correctly."""

    def fit(self, reference: Reference) -> None:
        self.correct_ = reference.correct

    def measure(self, query: Query) -> Confidences:
        return self.neighbours(query).mean(self.correct_)


class LocalClassAccuracy(LocalMeasure, aliases=("lca",)):
    """Of the neighbours that the member assigns to the class it picks here, the share that is right."""

    def fit(self, reference: Reference) -> None:
        self.votes_ = np.moveaxis(reference.outputs.votes, 2, 0)
        self.right_votes_ = self.votes_ * reference.correct

    def measure(self, query: Query) -> Confidences:
        neighbours, picks = self.neighbours(query), query.outputs.picks[None]
        right, assigned = (
            np.take_along_axis(np.stack(list(map(neighbours.mean, votes))), picks, axis=0)[0]
            for votes in (self.right_votes_, self.votes_)
        )
        return np.divide(right, assigned, out=np.zeros_like(right), where=assigned > 0)


class LocalMatch(LocalMeasure):
    """The share of the neighbours whose true class is the one the member picks here."""

    def fit(self, reference: Reference) -> None:
        self.classes_ = np.eye(reference.classes)[reference.labels]

    def measure(self, query: Query) -> Confidences:
        return np.einsum("rmc,rc->rm", query.outputs.votes, self.neighbours(query).mean(self.classes_))

    @property
    def needs(self) -> Need:  # type: ignore[override]
        # It reads the reference rows' classes, and the members' output on them only to find neighbours.
        return Need.NOTHING if self.space == "features" else Need.OUTPUTS


class LocalMargin(LocalMeasure):
    """The mean lead of the true class over the best other, on the neighbours; 0 where it trails."""

    def fit(self, reference: Reference) -> None:
        self.leads_ = reference.outputs.lead_of(reference.labels[:, None])

    def measure(self, query: Query) -> Confidences:
        return self.neighbours(query).mean(self.leads_)


class LocalSupport(LocalMeasure):
    """The mean support for the neighbours' true classes, weighted by inverse distance."""

    def fit(self, reference: Reference) -> None:
        self.supports_ = reference.outputs.support_for(reference.labels[:, None])

    def measure(self, query: Query) -> Confidences:
        neighbours = self.neighbours(query)
        return neighbours.mean(self.supports_, neighbours.closeness(power=1))


class LocalStreak(LocalMeasure):
    """How many neighbours in a row, from the nearest, the member gets right, over k.

    Neighbours at the same distance have no order, so they count only if the member gets them all right.
    """

    def fit(self, reference: Reference) -> None:
        self.wrong_ = reference.correct == 0

    def measure(self, query: Query) -> Confidences:
        found = self.neighbours(query)
        order = found.squared.argsort(axis=1)
        index, share, squared = (
            np.take_along_axis(values, order, axis=1) for values in (found.index, found.share, found.squared)
        )
        opens_tie = squared * (1 - SQUARED_TIE) > np.roll(squared, 1, axis=1)
        total = share.sum(axis=1, keepdims=True)
        nearer = np.maximum.accumulate((share.cumsum(axis=1) - share) * opens_tie, axis=1)
        streak_if_wrong = np.where(share > 0, nearer, total)
        streak = query.everyone * total
        for some in spans(index.shape[1], 4 * CACHE_CELLS // streak.size):
            ends = np.where(self.wrong_[index[:, some]], streak_if_wrong[:, some, None], np.inf)
            np.minimum(streak, ends.min(axis=1), out=streak)
        return streak / np.maximum(total, 1)
