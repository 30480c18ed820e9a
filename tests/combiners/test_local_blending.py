from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import minimize

from confclass import ConfidenceEnsemble
from confclass.combiners import Blend, LocalBlend, local_blending
from confclass.confidence.base import confidence_of
from tests.twins import measures as twins
from tests.twins.problems import Problem
from tests.twins.staging import Stage, combined, measured, query_of, stages


def softmax_mean(profile, confidence, sharpness):
    weights = np.exp(sharpness * confidence)
    return np.array([row @ supports / row.sum() for row, supports in zip(weights, profile, strict=True)])


def twin(stage, k):
    """Whether `local_blend` is local, and its supports at temperature 1, by a solver without gradients."""
    trial = [query for query, _ in stage.reference.queries(out_of_fold=True)]
    confidence = {
        query: stage.local(twins.local_loss_by_rank, k, query=query) for query in [*trial, stage.query]
    }

    def gated(query, point):
        biases, log_exponents = np.split(point[1:], 2)
        raised = (query.profile + 0.001) ** np.exp(log_exponents)[:, None]
        logits = 10 * np.exp(point[0]) * confidence[query] + biases
        return softmax_mean(raised / raised.sum(axis=2, keepdims=True), logits - logits.max(), 1)

    def plain(query):
        return combined({"method": "blend", "power": 0}, query)[0]

    def errors(supports):
        return ((np.vstack(supports) - np.eye(stage.problem.classes)[stage.problem.labels]) ** 2).sum(axis=1)

    def loss(point):
        penalty = 0.1 * point[0] ** 2 + 0.5 * (point[1:] ** 2).sum()
        return errors([gated(query, point) for query in trial]).sum() + penalty

    best = minimize(loss, np.zeros(1 + 2 * stage.members), method="SLSQP", tol=1e-10).x
    gains = errors([plain(query) for query in trial]) - errors([gated(query, best) for query in trial])
    groups = stage.problem.groups
    totals = [(gains - gains.mean())[groups == group].sum() for group in set(groups)]
    clear = len(totals) > 1 and gains.sum() > 2 * np.std(totals, ddof=1) * len(totals) ** 0.5 + 1e-9
    return clear, gated(stage.query, best) if clear else plain(stage.query)


def fitted(query, **parameters):
    """The fitted preset, and its supports and weights on the query."""
    combiner = LocalBlend(**parameters)
    measure = combiner.own_measure()
    measure.fit(query.reference)
    combiner.fit(query.reference, measure)
    return combiner, *combiner.decide(query, confidence_of(measure, query))


def specialists(size=40, grouped=False):
    """A stage whose two members are each right on one side of the median, and wrong on the other."""
    stage = Stage(Problem(("normal",), size=size, classes=2, grouped=grouped), members=2)
    reference, labels = stage.reference, stage.problem.labels
    left = reference.points[:, 0] < np.median(reference.points)
    picks = np.stack([np.where(left, labels, 1 - labels), np.where(left, 1 - labels, labels)], axis=1)
    scores = np.moveaxis([[0.1], [0.3]] + [[0.8], [0.4]] * np.eye(2)[picks], 2, 0)
    reference.judged = reference.unseen = replace(reference.judged, scores=scores)
    return stage


@given(stages(), st.sampled_from([0, 3, 50]))
def test_softmax_mean_agrees_with_its_twin(stage, sharpness):
    support, _ = combined({"method": "softmax_mean", "sharpness": sharpness}, stage.query, stage.confidence)
    assert_allclose(support, softmax_mean(stage.query.profile, stage.confidence, sharpness))


def test_a_huge_sharpness_follows_the_most_confident():
    query = query_of([[[0.9, 0.1], [0.2, 0.8]]])
    support, _ = combined({"method": "softmax_mean", "sharpness": 1e6}, query, [[0.5, 0.6]])
    assert_allclose(support, [[0.2, 0.8]])


@given(stages(), st.sampled_from([1, 3, 6, 99]))
def test_local_loss_with_decay_agrees_with_its_twin(stage, k):
    confidence = measured({"method": "local_loss", "k": k, "decay": 1}, stage.query)
    assert_allclose(confidence, stage.local(twins.local_loss_by_rank, k), atol=1e-12)


@pytest.mark.parametrize(
    ("stage", "is_local"),
    [
        (specialists(), True),
        (specialists(grouped=True), True),
        (Stage(Problem(("normal", "levels"), size=30), members=3), False),
        (Stage(Problem(("grid",), size=30), members=3, two_way=True), False),
    ],
)
def test_local_blend_agrees_with_its_twin(stage, is_local):
    combiner, support, _ = fitted(stage.query, k=4, temperature=1)
    clear, expected = twin(stage, 4)
    assert (combiner.gate_ is not None) == clear == is_local
    assert_allclose(support, expected, atol=3e-3)


def test_a_sample_of_a_large_reference_is_enough(monkeypatch):
    monkeypatch.setattr(local_blending, "TRIAL_ROWS", 30)
    assert fitted(specialists(200).query)[0].gate_ is not None


def test_its_temperature_changes_supports_and_no_class():
    query = specialists(200).query
    combiner, support, _ = fitted(query)
    assert combiner.temperature_ != 1
    raised = fitted(query, temperature=1)[1] ** (1 / combiner.temperature_)
    assert_allclose(support, raised / raised.sum(axis=1, keepdims=True))


def test_an_absent_member_has_no_weight():
    query = specialists().query
    absent = np.arange(2) == np.arange(len(query.everyone))[:, None] % 2
    query = replace(query, outputs=replace(query.outputs, absent=absent))
    assert_array_equal(fitted(query)[2] == 0, absent)
    assert_array_equal(combined({"method": "softmax_mean", "sharpness": 0}, query)[1] == 0, absent)


def test_a_member_is_not_judged_on_rows_where_it_was_absent():
    right, wrong = [1, 0], [0, 1]
    query = query_of([[right] * 3], judged=[[right] * 3, [wrong] * 3], labels=[0, 0])
    absent = np.array([[False, False, True], [False, True, True]])
    query.reference.judged = replace(query.reference.judged, absent=absent)
    assert_allclose(measured("local_loss", query), [[0.5, 1, 0]])


@pytest.mark.parametrize("reference", ["out_of_fold", "training"])
def test_on_shuffled_labels_it_is_blend_and_scores_at_chance(reference):
    rng = np.random.default_rng(0)
    rows, labels = rng.normal(size=(1300, 3)), rng.integers(2, size=1300)

    def model(combiner):
        unfitted = ConfidenceEnsemble("regions", "fuzzy_knn", combiner=combiner, reference=reference)
        return unfitted.fit(rows[:300], labels[:300])

    local = model(LocalBlend(temperature=1))
    assert local.score(rows[300:], labels[300:]) == pytest.approx(0.5, abs=0.05)
    assert_allclose(local.predict_proba(rows), model(Blend(power=0)).predict_proba(rows))
