"""What a preset is: a method known by name in the literature, as a fixed pair of a measure and a combiner."""

from confclass.combiners.dynamic import DynamicAverage
from confclass.confidence import LocalAccuracy, Measure
from confclass.core.parameters import Count
from confclass.neighbourhoods.base import Space


class Preset(DynamicAverage, abstract=True):
    """It brings its own measure, and has DESlib's defaults."""

    uses_confidence = False
    hardened = True
    prunes_for_good = False  # as in DESlib


class LocalPreset(Preset, abstract=True):
    k: Count = 7
    space: Space = "features"

    def own_measure(self) -> Measure:
        return LocalAccuracy(k=self.k, space=self.space)
