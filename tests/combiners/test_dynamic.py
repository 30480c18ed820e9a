"""`fire` and `easy_rows`."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from confclass.combiners import Combiner, Dynamic
from confclass.core.arrays import normalise
from tests.twins import measures
from tests.twins.problems import Problem
from tests.twins.staging import Stage, combined, ruled, stages

PAIRING = [
    name for name, kind in Combiner.catalogue().items() if issubclass(kind, Dynamic) and kind.uses_confidence
]
STAGE = Stage(Problem(size=30, classes=2), members=9, coarse=True)


def crosses_the_border(here, around):
    return len({row.label for row in around}) < 2 or len({row.label for row in around if row.right}) > 1


def survivors(stage, k):
    kept = stage.local(crosses_the_border, k) > 0
    return kept | ~kept.any(axis=1, keepdims=True)


def neighbours_vote(stage, k):
    def share_of(label):
        return stage.local(lambda _, around: measures._mean(around, lambda row: row.label == label), k)[:, 0]

    return np.column_stack([share_of(label) for label in range(stage.problem.classes)])


@settings(max_examples=15)
@given(stages(), st.sampled_from([2, 4, 99]))
def test_fire_keeps_those_that_get_two_classes_right_among_the_measures_neighbours(stage, k):
    spec = {"method": "filtered_mean", "threshold": 0, "fire": True}
    _, weights = ruled(spec, stage, {"method": "local_accuracy", "k": k})
    assert_array_equal(weights, survivors(stage, k))


@pytest.mark.parametrize("name", PAIRING)
@pytest.mark.parametrize("trust_in_survivors", [0, 0.05])
def test_a_pruned_member_takes_no_part_however_confident(name, trust_in_survivors):
    kept = survivors(STAGE, 7)
    assert not kept.all()
    spec = {"method": name, "fire": True} | ({"within": 0.1} if name == "dynamic_best" else {})
    _, weights = combined(spec, STAGE.query, np.where(kept, trust_in_survivors, 1))
    assert not weights[~kept].any()
    assert weights.any(axis=1).all()
    if name == "dynamic_best":
        assert (np.count_nonzero(weights, axis=1) == 1).all()


def test_in_a_preset_the_pruned_come_back_where_nobody_is_good_as_in_deslib():
    kept = survivors(STAGE, 7)
    _, weights = combined({"method": "des_p", "fire": True}, STAGE.query, np.where(kept, 0.1, 1))
    assert weights.all()
    _, weights = combined({"method": "des_p", "fire": True}, STAGE.query)
    assert_array_equal(weights, kept)


@settings(max_examples=15)
@given(stages(), st.sampled_from([0.2, 0.4, 1]))
def test_easy_rows_on_which_members_disagree_go_to_their_neighbours_vote(stage, rate):
    votes = neighbours_vote(stage, 5)
    disputed = [len(set(picks)) > 1 for picks in stage.query.outputs.picks.tolist()]
    easy = (disputed & (1 - votes.max(axis=1) < rate - 1e-9))[:, None]
    plain_support, plain_weights = ruled({"method": "knora_u", "k": 5}, stage)
    support, weights = ruled({"method": "knora_u", "k": 5, "easy_rows": rate}, stage)
    assert_allclose(support, np.where(easy, votes, plain_support))
    assert_allclose(weights, plain_weights * ~easy)


@settings(max_examples=20)
@given(stages(), st.booleans(), st.sampled_from([0, 0.45]), st.sampled_from(["best", "all"]))
def test_a_sweep_gives_what_each_threshold_gives_alone(stage, fire, rate, fallback):
    spec = {"method": "filtered_mean", "fire": fire, "easy_rows": rate, "fallback": fallback}
    thresholds, sweeper = np.array([0, 0.3, 0.6, 1]), Combiner.build(spec | {"threshold": 0})
    sweeper.fit(stage.reference, None)
    swept = sweeper.sweep(stage.query, stage.confidence, thresholds)
    for threshold, swept_support, swept_kept in zip(thresholds, *swept, strict=True):
        support, weights = combined(spec | {"threshold": threshold}, stage.query, stage.confidence)
        assert_allclose(normalise(swept_support), normalise(support), atol=1e-12)
        assert_array_equal(swept_kept, np.count_nonzero(weights, axis=1))
