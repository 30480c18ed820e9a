"""Averages over the members whose confidence reaches a threshold."""

from typing import Literal

import numpy as np

from confclass.combiners.base import Averaging, or_everyone
from confclass.confidence import Measure
from confclass.confidence.base import confidence_of
from confclass.core.arrays import TIE, Confidences, Floats, Weights, harden, normalise
from confclass.core.parameters import Share
from confclass.core.reference import Need, Query, Reference

_CANDIDATES = np.arange(21) / 20


class FilteredMean(Averaging, aliases=("fmva",)):
    """The mean of the members whose confidence reaches the threshold."""

    always_shown = ("threshold",)

    threshold: Share | Literal["auto"] = "auto"
    fallback: Literal["best", "all"] = "best"

    @property
    def needs(self) -> Need:  # type: ignore[override]
        return Need.UNSEEN if self.threshold == "auto" else Need.NOTHING

    @property
    def swept(self) -> str | None:  # type: ignore[override]
        return None if self.threshold == "auto" else "threshold"

    def fit(self, reference: Reference, measure: Measure | None) -> None:
        self.threshold_ = (
            self._best_threshold(reference, measure) if self.threshold == "auto" else self.threshold
        )

    def _best_threshold(self, reference: Reference, measure: Measure | None) -> float:
        """The lowest of those that do best by the lead metric, with each row out of its own neighbourhood."""
        blocks, predictions = [], []
        for query, _ in reference.queries(out_of_fold=True):
            supports, _ = self.sweep(query, confidence_of(measure, query), _CANDIDATES)
            blocks.append(supports)
            predictions.append(harden(np.moveaxis(supports, 2, 0), query.outputs.precedence))
        by_threshold = zip(
            np.hstack(predictions).astype(np.intp), np.concatenate(blocks, axis=1), strict=True
        )
        losses = [
            reference.aim.loss(reference.labels, predicted, support) for predicted, support in by_threshold
        ]
        return float(_CANDIDATES[np.argmin(losses)])

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        threshold = getattr(self, "threshold_", self.threshold)
        if threshold == "auto":
            raise ValueError(
                "'threshold: auto' is chosen in fitting. To combine without that, give a number."
            )
        return or_everyone((confidence + TIE >= threshold) | self._always_kept(confidence))

    def sweep(self, query: Query, confidence: Confidences, thresholds: Floats) -> tuple[Floats, Floats]:
        """Supports (thresholds, rows, classes) and members kept (thresholds, rows), for rising thresholds.

        Members are binned by how many thresholds they pass, so one running sum serves them all.
        """
        rows, bins = len(confidence), len(thresholds) + 1
        passed = np.searchsorted(thresholds, confidence + TIE, side="right")
        passed[self._always_kept(confidence)] = len(thresholds)
        cell = (passed * rows + np.arange(rows)[:, None]).ravel()
        amounts = [None, *(supports.ravel() for supports in np.moveaxis(self.opinions(query), 2, 0))]
        binned = np.stack([np.bincount(cell, amount, bins * rows) for amount in amounts]).reshape(
            -1, bins, rows
        )
        sums = binned[:, ::-1].cumsum(axis=1)[:, ::-1]
        sums = np.where(sums[0, 1:] > 0, sums[:, 1:], sums[:, :1])
        return np.moveaxis(normalise(sums[1:], axis=0), 0, 2), sums[0]

    def _always_kept(self, confidence: Confidences) -> np.ndarray:
        return (confidence + TIE >= confidence.max(axis=1, keepdims=True)) & (self.fallback == "best")


class FilteredVote(FilteredMean):
    """The votes of the members whose confidence reaches the threshold."""

    hardened = True
