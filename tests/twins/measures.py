"""Each confidence measure for one member and one row, by the definition."""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import betainc

from tests.twins import neighbours
from tests.twins.neighbours import TIE


def pick(supports, precedence):
    """The winning class. `precedence` lists the classes in the order that settles ties."""
    return next(label for label in precedence if supports[label] >= max(supports) - TIE)


def precedence_of(labels, classes):
    return sorted(range(classes), key=lambda label: (-list(labels).count(label), label))


@dataclass
class Opinion:
    """One member's output on one row."""

    supports: list
    precedence: list
    sides: list | None = None

    def allies(self, label):
        """The classes that the member cannot tell from this one."""
        everyone = range(len(self.supports))
        return {label} if self.sides is None else {j for j in everyone if self.sides[j] == self.sides[label]}

    @property
    def backed(self):
        return self.allies(pick(self.supports, self.precedence))

    def lead(self, label):
        rivals = [mu for j, mu in enumerate(self.supports) if j not in self.allies(label)]
        return max(self.supports[label] - max(rivals), 0)

    def loss(self, label):
        """Half the squared error, over the classes or the two sides."""
        parts = {min(self.allies(j)) for j in range(len(self.supports))}
        return sum((self.supports[j] - (label in self.allies(j))) ** 2 for j in parts) / 2

    @property
    def normalised(self):
        return [mu / sum(self.supports) for mu in self.supports]


@dataclass
class Neighbour:
    opinion: Opinion
    label: int
    distance: float
    share: float
    likeness: float  # the share of the team that picks the same class as on the row at hand
    class_size: int

    @property
    def right(self):
        return self.label in self.opinion.backed


def _mean(around, value):
    total = sum(row.share for row in around)
    return sum(row.share * value(row) for row in around) / total if total else 0.0


def local_accuracy(here, around):
    return _mean(around, lambda row: row.right)


def local_class_accuracy(here, around):
    return _mean([row for row in around if row.opinion.backed == here.backed], lambda row: row.right)


def local_match(here, around):
    return _mean(around, lambda row: row.label in here.backed)


def local_margin(here, around):
    return _mean(around, lambda row: row.opinion.lead(row.label))


def local_support(here, around):
    weights = neighbours.closeness([row.distance for row in around], [row.share for row in around], 1)
    supports = [row.opinion.supports[row.label] for row in around]
    return sum(w * mu for w, mu in zip(weights, supports, strict=True)) / sum(weights) if around else 0.0


def local_loss(here, around):
    return _mean(around, lambda row: 1 - row.opinion.loss(row.label))


def local_loss_by_rank(here, around):
    """With decay=1: each neighbour's share is divided by its rank, the mean one among those tied."""

    def rank(row):
        tied = [other for other in around if neighbours.equal(other.distance, row.distance)]
        nearer = [other for other in around if other.distance < row.distance and other not in tied]
        return sum(other.share for other in nearer) + (sum(other.share for other in tied) + 1) / 2

    return local_loss(here, [replace(row, share=row.share / rank(row)) for row in around])


def local_streak(here, around):
    """Neighbours at one distance have no order, so they count only if all of them are right."""
    miss = min((row.distance for row in around if not row.right), default=math.inf)
    return _mean(around, lambda row: row.distance < miss and not neighbours.equal(row.distance, miss))


def _in_picked_class(here, around, value, power):
    own = [row for row in around if row.label in here.backed]
    return _mean([replace(row, share=row.share / max(row.distance, 1e-10) ** power) for row in own], value)


def local_recall(here, around, power=0):
    return _in_picked_class(here, around, lambda row: row.right, power)


def local_class_support(here, around):
    return _in_picked_class(here, around, lambda row: row.opinion.supports[row.label], 1)


def similar_accuracy(here, around):
    return local_accuracy(here, [row for row in around if row.likeness > 0.7] or around)


def rarity_accuracy(here, around):
    weighted = [replace(row, share=row.share / (1 + math.exp(0.9 * row.class_size))) for row in around]
    return local_accuracy(here, weighted)


def competence(source, opinion, label):
    """On one reference row, on DESlib's scale. A two-way member has two classes."""
    own = opinion.supports[label]
    rivals = (
        [mu for j, mu in enumerate(opinion.supports) if j != label] if opinion.sides is None else [1 - own]
    )
    classes = len(rivals) + 1
    if source == "kl":
        doubt = -sum(mu * math.log(mu, classes) for mu in [own, *rivals] if mu > 0)
        return doubt + (1 if label in opinion.backed else -1)
    if source == "exponential":
        return 1 - 2 ** (1 - (classes - 1) * own / (1 - own)) if own < 1 else 1
    if source == "logarithmic":
        return 2 * own ** math.log(2, classes) - 1
    if source == "minimum_difference":
        return min(own - mu for mu in rivals)

    steps = np.linspace(0, 1, 20)
    below = [
        betainc(max(classes * mu, 1e-20), max(classes * (1 - mu), 1e-20), steps) for mu in [own, *rivals]
    ]
    return sum(
        (below[0][t + 1] - below[0][t]) * math.prod((rival[t] + rival[t + 1]) / 2 for rival in below[1:])
        for t in range(19)
    )


def potential(here, around, source="rrc"):
    weighted = [replace(row, share=row.share * (math.exp(-(row.distance**2)) or 1e-20)) for row in around]
    low, high = {"rrc": (0, 1), "kl": (-1, 2)}.get(source, (-1, 1))
    return _mean(weighted, lambda row: (competence(source, row.opinion, row.label) - low) / (high - low))


def class_separability(here):
    return sum(abs(a - b) for a, b in combinations(here.normalised, 2)) / (len(here.supports) - 1)


def margin(here):
    return here.lead(pick(here.supports, here.precedence))


def entropy(here):
    return 1 + sum(mu * math.log(mu) for mu in here.normalised if mu) / math.log(len(here.supports))


LEARNED_FROM = [local_accuracy, local_class_accuracy, local_match, local_margin, local_support, local_streak]
LOCAL = [*LEARNED_FROM, local_loss, local_recall, local_class_support, similar_accuracy, rarity_accuracy]
OF_SUPPORTS = [class_separability, margin, entropy]
