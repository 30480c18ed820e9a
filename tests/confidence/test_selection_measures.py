"""The measures of the standard selection methods that need more than one plain twin."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.naive_bayes import MultinomialNB

from tests.twins import measures as twins
from tests.twins import neighbours
from tests.twins.staging import measured, query_of, stages


@pytest.mark.parametrize("source", ["rrc", "kl", "exponential", "logarithmic", "minimum_difference"])
@settings(max_examples=8)
@given(stages(members=(1, 3)), st.sampled_from([None, 3]))
def test_potentials_agree_with_their_twins(source, stage, k):
    expected = stage.local(partial(twins.potential, source=source), k or 99)
    assert_allclose(
        measured({"method": "potential", "source": source, "k": k}, stage.query), expected, atol=1e-7
    )


@pytest.mark.parametrize(
    ("source", "expected"),
    [("rrc", 0.5), ("kl", 1), ("exponential", 0.5), ("logarithmic", 0.5), ("minimum_difference", 0.5)],
)
def test_the_potential_of_a_member_that_guesses(source, expected):
    query = query_of([[[0.5, 0.5]]], judged=[[[0.5, 0.5]]] * 2, labels=[0, 0])
    assert measured({"method": "potential", "source": source}, query).item() == pytest.approx(expected)


@settings(max_examples=10)
@given(stages())
def test_local_recall_weighted_by_distance(stage):
    expected = stage.local(partial(twins.local_recall, power=1), 5)
    assert_allclose(measured({"method": "local_recall", "k": 5, "power": 1}, stage.query), expected)


def level(share):
    return 10 if share >= 1 else min(int(share * 10 + 1e-9), 9)


def at_rank(rank, value, here, around):
    """The value of the neighbour at a rank, counted from 0; among tied ones, their mean."""
    total = 0
    for row in around:
        tied = [other for other in around if neighbours.equal(other.distance, row.distance)]
        nearer = sum(other.share for other in around if other.distance < row.distance and other not in tied)
        size = sum(other.share for other in tied)
        if nearer - 1e-6 < rank < nearer + size - 1e-6:
            total += value(row) * row.share / size
    return total


@settings(max_examples=6)
@given(stages(members=(3, 4)), st.sampled_from([1, 0.7]))
def test_meta_competence_is_naive_bayes_on_the_five_sets_of_inputs(stage, consensus):
    def hit(row):
        return level(row.right)

    def support(row):
        return level(row.opinion.supports[row.label])

    def inputs(query):
        columns = [
            stage.local(partial(at_rank, rank, value), k, space, query)
            for value, k, space in [(hit, 3, "features"), (support, 3, "features"), (hit, 2, "outputs")]
            for rank in range(k)
        ]
        columns += [stage.local(lambda *seen: level(twins.local_accuracy(*seen) + 1e-12), 3, query=query)]
        columns += [stage.each(lambda own: level(max(own.supports)), query.profile)]
        return np.stack(columns, axis=2)

    examples = np.concatenate([inputs(query) for query, _ in stage.reference.queries()])
    disputed = stage.votes(stage.reference.profile).mean(axis=1).max(axis=1) <= consensus
    rows = disputed if disputed.any() else ~disputed
    model = MultinomialNB().fit(examples[rows].reshape(-1, 10), stage.reference.correct[rows].ravel())
    expected = model.predict_proba(inputs(stage.query).reshape(-1, 10)) @ model.classes_
    spec = {"method": "meta_competence", "k": 3, "profiles": 2, "consensus": consensus}
    assert_allclose(measured(spec, stage.query).ravel(), expected, atol=1e-9)
