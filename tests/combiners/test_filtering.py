import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from confclass.combiners import Combiner
from confclass.confidence import LocalAccuracy
from confclass.core.arrays import normalise
from tests.twins import combiners as twins
from tests.twins import measures
from tests.twins.staging import combined, measured, query_of, stages

FILTERS = st.sampled_from(["filtered_mean", "filtered_vote"])
FALLBACKS = st.sampled_from(["best", "all"])


def by_definition(stage, name, profile, confidence, threshold, fallback):
    """Each row's supports, and the members kept."""
    opinions = stage.votes(profile) if name == "filtered_vote" else profile
    kept = [twins.passing(kappa, threshold, fallback) for kappa in confidence]
    return normalise(np.array(list(map(twins.mean, opinions, kept)))), list(map(len, kept))


@given(stages(), FILTERS, FALLBACKS)
def test_single_thresholds_and_the_sweep_agree_with_the_twin(stage, name, fallback):
    thresholds = np.array([0, 0.2, 0.3, 0.6, 0.6, 0.95, 1])
    spec = {"method": name, "fallback": fallback}
    swept = Combiner.build(spec).sweep(stage.query, stage.confidence, thresholds)
    for threshold, swept_support, swept_kept in zip(thresholds, *swept, strict=True):
        expected, kept = by_definition(
            stage, name, stage.query.profile, stage.confidence, threshold, fallback
        )
        support, weights = combined(spec | {"threshold": threshold}, stage.query, stage.confidence)
        assert_allclose([normalise(support), swept_support], [expected] * 2, atol=1e-12)
        assert_array_equal([weights.sum(axis=1), swept_kept], [kept] * 2)


@given(stages(members=(3, 5)), FILTERS, FALLBACKS)
def test_auto_takes_the_lowest_threshold_with_the_fewest_out_of_fold_errors(stage, name, fallback):
    queries = [query for query, _ in stage.reference.queries(out_of_fold=True)]
    profile = stage.reference.unseen.profile
    confidence = np.concatenate([stage.local(measures.local_accuracy, 5, query=query) for query in queries])

    def errors(threshold):
        supports, _ = by_definition(stage, name, profile, confidence, threshold, fallback)
        return sum([measures.pick(row, stage.precedence) for row in supports] != stage.problem.labels)

    measure, combiner = LocalAccuracy(k=5), Combiner.build({"method": name, "fallback": fallback})
    measure.fit(stage.reference)
    combiner.fit(stage.reference, measure)
    assert combiner.threshold_ == min((step / 20 for step in range(21)), key=errors)


@pytest.mark.parametrize(("threshold", "expected"), [(0, 0.6), (0.6, 0.4), (0.95, 0.2)])
def test_worked_example(threshold, expected):
    query = query_of([[[0.2, 0.8], [0.6, 0.4], [1, 0]]])
    support, _ = combined({"method": "filtered_mean", "threshold": threshold}, query, [[0.9, 0.6, 0.3]])
    assert support[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("right", "threshold"), [(6, 0.3), (12, 0.6), (14, 0.7), (6, 0.1 * 3), (14, 0.1 * 7)]
)
def test_a_local_accuracy_of_exactly_the_threshold_is_kept(right, threshold):
    judged = np.eye(2)[(np.arange(20)[:, None] >= [20, right, right - 1]).astype(int)]
    query = query_of([[[1, 0]] * 3], judged, labels=[0] * 20)
    confidence, spec = measured("local_accuracy", query), {"method": "filtered_mean", "threshold": threshold}
    assert combined(spec, query, confidence)[1].tolist() == [[True, True, False]]
    assert Combiner.build(spec).sweep(query, confidence, np.array([threshold]))[1].item() == 2
