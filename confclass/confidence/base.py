"""What a confidence measure is: how far each member is trusted on each row."""

from typing import ClassVar

import numpy as np

from confclass.core.arrays import TIE, Confidences, read_only
from confclass.core.method import Method
from confclass.core.reference import Query, Reference


class Measure(Method, abstract=True):
    slot: ClassVar[str] = "confidence measure"
    tunable: ClassVar[bool] = True

    def fit(self, reference: Reference) -> None:
        """Learn from the reference, into attributes that end in `_`. Each fold fits a copy."""

    def measure(self, query: Query) -> Confidences:
        raise NotImplementedError("a measure needs the method measure(self, query)")

    @property
    def trained(self) -> bool:
        """Whether it reads the reference."""
        return type(self).fit is not Measure.fit


def confidence_of(measure: Measure | None, query: Query) -> Confidences:
    """A fitted measure's checked result; 1 without a measure."""
    shape = query.everyone.shape
    confidence = np.ones(shape) if measure is None else np.asarray(measure.measure(query), dtype=float)
    if confidence.shape != shape or not (confidence.min() >= -TIE and confidence.max() <= 1 + TIE):
        raise ValueError(f"a measure must return numbers from 0 to 1, of shape (rows, members) = {shape}")
    return read_only(confidence.clip(0, 1))
