"""Means for teams of specialists, whose weights grow exponentially with confidence."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from pydantic import Field

from confclass.combiners.base import or_everyone, weighted_average
from confclass.combiners.blending import Blend, Temperature, best_temperature, calibrated, tempered
from confclass.combiners.dynamic import DynamicAverage
from confclass.confidence import Measure
from confclass.confidence.base import confidence_of
from confclass.confidence.loss import Decay, LocalLoss
from confclass.core.arrays import TIE, Confidences, Floats, Integers, Mask, Profile, Support, Weights, spans
from confclass.core.parameters import Count
from confclass.core.reference import Block, Need, Query, Reference
from confclass.core.seeds import Seed
from confclass.neighbourhoods.base import Space

SHARPNESSES = (4.0, 10.0, 20.0, 40.0, 100.0)
CLEAR_LEAD = 2.0  # standard errors
TRIAL_ROWS = 2000  # enough to choose one number, and each costs a neighbour search


class SoftmaxMean(DynamicAverage):
    """The mean of the members' supports under weights exp(sharpness × confidence).

    A member that gave no output on a row has weight 0 there. It is the gate of a mixture of experts (Jacobs,
    Jordan, Nowlan and Hinton 1991), with confidence in place of a trained network.

    Parameters
    ----------
    sharpness : at 0 it is the plain mean; the higher, the more it follows the most confident member.
    fire, easy_rows : frienemy pruning, and the neighbours' vote on easy rows; see `Dynamic`.

    Examples
    --------
    >>> ConfidenceEnsemble("regions", "logistic", "local_loss", SoftmaxMean(sharpness=20))
    """

    sharpness: Annotated[float, Field(ge=0, le=1e6)] = 10.0

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        return softmax_weights(query, confidence, self.sharpness)


class LocalBlend(DynamicAverage):
    """Preset for specialists: `local_loss` with `softmax_mean` where that clearly wins, and else `blend`.

    It tries each sharpness of 4, 10, 20, 40 and 100 on the reference (on 2,000 of its rows at most), with
    each row and its group out of its own neighbourhood. The one with the least squared error is used if it
    leads `blend` without confidence by more than two standard errors. If not, the members are not
    specialists, and it is that `blend`. Supports get 0.001 added, so that no class is ruled out.

    Parameters
    ----------
    k, space, decay : those of `LocalLoss`.
    temperature : as for `Blend`. It changes no predicted class.
    fire, easy_rows : frienemy pruning, and the neighbours' vote on easy rows; see `Dynamic`.

    Attributes
    ----------
    sharpness_ : the sharpness in use, or None where it is `blend`.
    blend_, temperature_ : the fitted `Blend`, and the temperature in use.

    Examples
    --------
    >>> model = ConfidenceEnsemble("regions", "logistic", combiner=LocalBlend()).fit(X, y)
    >>> model.combiner_.sharpness_
    """

    uses_confidence = False
    needs = Need.UNSEEN

    k: Count = 20
    space: Space = "features"
    decay: Decay = 1.0
    temperature: Temperature = "auto"

    @property
    def seed_name(self) -> str:
        # The same trial rows for all parameters, so that two settings differ by those alone.
        return self.name

    def own_measure(self) -> Measure:
        return LocalLoss(k=self.k, space=self.space, decay=self.decay)

    def fit(self, reference: Reference, measure: Measure | None) -> None:
        super().fit(reference, measure)
        self.blend_ = Blend()
        self.blend_.fit(reference, None)

        rows = _trial_rows(reference, reference.seed.of(self.seed_name))
        labels, options = reference.labels[rows], (None, *SHARPNESSES)
        blocks = [self._tried(query, confidence_of(measure, query)) for query in _as_if_new(reference, rows)]
        supports = np.concatenate(blocks, axis=1)
        errors = ((supports - np.eye(reference.classes)[labels]) ** 2).sum(axis=2)

        local_errors = errors[1:].sum(axis=1)
        best = 1 + int((local_errors <= local_errors.min() + TIE).argmax())
        chosen = best if _clearly_positive(errors[0] - errors[best], reference.groups[rows]) else 0
        self.sharpness_ = options[chosen]
        if self.temperature == "auto":
            self.temperature_ = best_temperature(supports[chosen], labels)
        else:
            self.temperature_ = self.temperature

    def weigh(self, query: Query, confidence: Confidences) -> Weights:
        if self.sharpness_ is None:
            return self._blend_weights(query)
        return softmax_weights(query, confidence, self.sharpness_)

    def opinions(self, query: Query) -> Profile:
        return self.blend_.opinions(query) if self.sharpness_ is None else _floored(query)

    def decide_among(self, query: Query, confidence: Confidences, allowed: Mask) -> tuple[Support, Weights]:
        support, weights = super().decide_among(query, confidence, allowed)
        return tempered(support, self.temperature_), weights

    def _blend_weights(self, query: Query) -> Weights:
        present = _present(query)
        weights = self.blend_.weights_ * present
        return np.where(weights.any(axis=1, keepdims=True), weights, present)

    def _tried(self, query: Query, confidence: Confidences) -> Floats:
        """(options, rows, classes): the supports of `blend`, and then those under each sharpness."""
        supports = [weighted_average(self.blend_.opinions(query), self._blend_weights(query))]
        profile = _floored(query)
        for sharpness in SHARPNESSES:
            supports.append(weighted_average(profile, softmax_weights(query, confidence, sharpness)))
        return np.array(supports)


def softmax_weights(query: Query, confidence: Confidences, sharpness: float) -> Weights:
    """exp(sharpness × confidence), relative to the row's largest so that none overflows."""
    return np.exp(sharpness * (confidence - confidence.max(axis=1, keepdims=True))) * _present(query)


def _present(query: Query) -> Weights:
    absent = query.outputs.absent
    return query.everyone if absent is None else or_everyone(~absent)


def _floored(query: Query) -> Profile:
    # Not `blend`'s exponents: they are fitted on all rows, and so soften a specialist where it is right too.
    return calibrated(query.profile, np.ones(1))


def _trial_rows(reference: Reference, seed: Seed) -> Integers:
    return np.sort(seed.rng().permutation(len(reference.labels))[:TRIAL_ROWS])


def _as_if_new(reference: Reference, rows: Integers) -> Iterator[Query]:
    """Some reference rows in blocks, each with the output of members that have not seen it."""
    known, unseen = reference.known, reference.unseen
    assert unseen is not None
    for span in spans(len(rows), known.block_size):
        some = rows[span]
        block = Block(span, known.training.rows.take(some), reference.groups[some])
        yield Query(block, unseen.take(some), reference)


def _clearly_positive(gains: Floats, groups: Integers) -> bool:
    """Whether the rows' total gain is well above its standard error. A group's rows vary together."""
    _, group = np.unique(groups, return_inverse=True)
    deviations = np.bincount(group, weights=gains - gains.mean())
    if len(deviations) < 2:
        return False
    standard_error = np.sqrt(len(deviations)) * deviations.std(ddof=1)
    return bool(gains.sum() > CLEAR_LEAD * standard_error + TIE)
