"""Confidence measures: how far each member is trusted on each row."""

from confclass.confidence.base import Measure
from confclass.confidence.certainty import ClassSeparability, Entropy, Margin
from confclass.confidence.learned import Learned
from confclass.confidence.local import (
    LocalAccuracy,
    LocalClassAccuracy,
    LocalMargin,
    LocalMatch,
    LocalMeasure,
    LocalStreak,
    LocalSupport,
)
from confclass.confidence.loss import LocalLoss
from confclass.confidence.meta_learning import MetaCompetence
from confclass.confidence.picked_class import LocalClassSupport, LocalRecall
from confclass.confidence.potential import Potential
from confclass.confidence.reweighted import RarityAccuracy, SimilarAccuracy
from confclass.confidence.static import GlobalAccuracy, MemberWeight

__all__ = [
    "ClassSeparability",
    "Entropy",
    "GlobalAccuracy",
    "Learned",
    "LocalAccuracy",
    "LocalClassAccuracy",
    "LocalClassSupport",
    "LocalLoss",
    "LocalMargin",
    "LocalMatch",
    "LocalMeasure",
    "LocalRecall",
    "LocalStreak",
    "LocalSupport",
    "Margin",
    "Measure",
    "MemberWeight",
    "MetaCompetence",
    "Potential",
    "RarityAccuracy",
    "SimilarAccuracy",
]
