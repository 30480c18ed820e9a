import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose

from confclass.combiners import Oracle, Vote
from confclass.core.arrays import normalise
from tests.twins import combiners as twins
from tests.twins.staging import combined, query_of, stages

RULES = {
    "mean": twins.mean,
    "sum": sum,
    "min": lambda mu: [min(column) for column in mu.T],
    "max": lambda mu: [max(column) for column in mu.T],
    "median": twins.median,
    "borda": twins.borda,
}


@pytest.mark.parametrize("name", RULES)
@given(stages())
def test_fixed_rules_agree_with_their_twins(name, stage):
    expected = np.array([RULES[name](mu) for mu in stage.query.profile])
    assert_allclose(normalise(combined(name, stage.query)[0]), normalise(expected), atol=1e-12)


@given(stages())
def test_product_agrees_with_its_twin_unless_every_class_has_a_zero(stage):
    expected = np.array([twins.product(mu) for mu in stage.query.profile])
    defined = expected.any(axis=1)
    assert_allclose(combined("product", stage.query)[0][defined], normalise(expected[defined]), atol=1e-12)


def test_product_prefers_the_class_with_the_fewest_zeros():
    assert_allclose(combined("product", query_of([[[1, 0], [0, 1], [0, 1]]]))[0], [[0, 1]])


def test_product_of_401_members_does_not_underflow():
    profile = [[0.01, 0.99]] * 200 + [[0.99, 0.01]] * 200 + [[0.1, 0.9]]
    assert_allclose(combined("product", query_of([profile]))[0], [[0.1, 0.9]])


@given(stages())
def test_vote_is_the_mean_of_the_hardened_profile(stage):
    assert_allclose(combined("vote", stage.query)[0], stage.votes().mean(axis=1))


@given(stages())
def test_oracle_is_right_just_where_some_member_is(stage):
    truth = stage.problem.truth
    anyone = stage.votes()[np.arange(len(truth)), :, truth].any(axis=1)
    assert_allclose(Oracle().bound(stage.query, truth)[np.arange(len(truth)), truth], anyone)


def test_a_subclass_of_vote_keeps_the_weights_that_it_gives_its_votes():
    weighted_votes = np.array([[[0.9, 0], [0, 0.2], [0, 0.1]]])
    assert_allclose(Vote().combine(weighted_votes, np.ones((1, 3))), [[0.3, 0.1]])
