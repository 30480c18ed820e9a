from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from tests.twins import measures as twins
from tests.twins.problems import Problem
from tests.twins.running import MEASURES
from tests.twins.staging import Stage, measured, query_of, stages

K = st.sampled_from([1, 3, 6, 99])
SPACES = st.sampled_from(["features", "outputs"])


def test_every_measure_is_held_to_a_definition():
    apart = ["global_accuracy", "learned", "member_weight", "meta_competence", "potential"]
    assert sorted([twin.__name__ for twin in twins.LOCAL + twins.OF_SUPPORTS] + apart) == sorted(MEASURES)


@pytest.mark.parametrize("twin", twins.LOCAL)
@settings(max_examples=20)
@given(stages(), K, SPACES)
def test_local_measures_agree_with_their_twins(twin, stage, k, space):
    spec = {"method": twin.__name__, "k": k, "space": space}
    assert_allclose(measured(spec, stage.query), stage.local(twin, k, space), atol=1e-12)


@given(stages(), st.sampled_from(twins.LOCAL), K, SPACES, st.booleans())
def test_a_reference_row_is_judged_without_its_own_group(stage, twin, k, space, out_of_fold):
    spec = {"method": twin.__name__, "k": k, "space": space}
    for query, _ in stage.reference.queries(out_of_fold=out_of_fold):
        assert_allclose(measured(spec, query), stage.local(twin, k, space, query), atol=1e-12)


@pytest.mark.parametrize("twin", twins.OF_SUPPORTS)
@given(stages())
def test_measures_of_the_supports_agree_with_their_twins(twin, stage):
    assert_allclose(measured(twin.__name__, stage.query), stage.each(twin), atol=1e-12)


@pytest.mark.parametrize(
    ("supports", "expected"),
    [
        ((1, 0, 0, 0), 1),
        ((0.8, 0, 0.2, 0), 13 / 15),
        ((0.5, 0.5, 0, 0), 2 / 3),
        ((0.4, 0.4, 0.2, 0), 7 / 15),
        ((0.4, 0.4, 0.1, 0.1), 0.4),
        ((0.25, 0.25, 0.25, 0.25), 0),
    ],
)
def test_class_separability_of_the_papers_examples(supports, expected):
    assert measured("class_separability", query_of([[supports]])).item() == pytest.approx(expected)


def right(stage):
    return stage.votes(stage.reference.profile)[np.arange(stage.problem.size), :, stage.problem.labels]


@given(stages())
def test_global_accuracy_is_the_same_on_every_row(stage):
    assert_allclose(measured("global_accuracy", stage.query), np.tile(right(stage).mean(axis=0), (8, 1)))


@pytest.mark.parametrize(("weights", "expected"), [([1, 4, 0], [0.25, 1, 0]), ([0, 0, 0], [1, 1, 1])])
def test_member_weight_is_relative_to_the_largest(weights, expected):
    query = Stage(Problem(), members=3).query
    query.reference = replace(query.reference, weights=np.array(weights, dtype=float))
    assert_allclose(measured("member_weight", query), [expected] * 8)


@settings(max_examples=4)
@given(stages(members=(4, 5)), SPACES)
def test_learned_is_a_logistic_regression_on_the_other_measures(stage, space):
    def inputs(query):
        columns = [stage.local(twin, 4, space, query) for twin in twins.LEARNED_FROM]
        columns += [stage.each(twin, query.profile) for twin in twins.OF_SUPPORTS]
        columns += [np.tile(right(stage).mean(axis=0), (len(query.profile), 1))]
        return np.column_stack([column.ravel() for column in columns])

    examples = np.concatenate([inputs(query) for query, _ in stage.reference.queries()])
    model = LogisticRegression(tol=1e-10, max_iter=1000).fit(examples, right(stage).ravel())
    learned = measured({"method": "learned", "k": 4, "space": space}, stage.query)
    assert_allclose(learned.ravel(), model.predict_proba(inputs(stage.query))[:, 1], atol=2e-3)
