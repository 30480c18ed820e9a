"""Measures that read only a member's own supports for the row at hand."""

import numpy as np
from scipy.special import entr

from confclass.confidence.base import Measure
from confclass.core.arrays import Confidences, normalise
from confclass.core.reference import Need, Query


class _OwnSupports(Measure, abstract=True):
    needs = Need.NOTHING


class ClassSeparability(_OwnSupports, aliases=("lcs", "local_class_separability")):
    """How far apart the member's supports are, summed over pairs of classes."""

    def measure(self, query: Query) -> Confidences:
        supports = np.moveaxis(normalise(query.profile), 2, 0)
        gaps = [np.abs(supports[:label] - supports[label]).sum(axis=0) for label in range(1, len(supports))]
        return np.mean(gaps, axis=0)


class Margin(_OwnSupports):
    """The member's largest support minus its second largest."""

    def measure(self, query: Query) -> Confidences:
        return query.outputs.lead_of(query.outputs.tops)


class Entropy(_OwnSupports):
    """One minus the entropy of the member's supports, as a share of the largest possible."""

    def measure(self, query: Query) -> Confidences:
        return 1 - entr(normalise(query.profile)).sum(axis=2) / np.log(query.profile.shape[2])
