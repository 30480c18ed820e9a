import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression

from confclass.classifiers import Linear
from confclass.ensembles import Bagging
from confclass.errors import SpecError
from tests.twins import learners
from tests.twins.problems import problems

FEW = settings(max_examples=max(settings().max_examples // 2, 1))


def members(problem, classifier):
    """The fitted team; and for each member with two classes or more, its rows, labels and test rows."""
    training, test = problem.prepared()
    plan = Bagging(size=2, features=2).plan(training, problem.seed.rng())
    samples = {}
    for member, sees in enumerate(plan.columns[:, training.rows.columns.slots()[0]]):
        rows = np.arange(problem.size).repeat(plan.counts_of(member))
        if len(set(training.labels[rows])) > 1:
            samples[member] = (
                training.rows.one_hot[rows][:, sees],
                training.labels[rows],
                test.one_hot[:, sees],
            )
    return classifier.fit(training, plan, problem.seed), test, samples


@FEW
@given(problems(("normal", "normal", "normal")), st.sampled_from([None, 0.01]))
def test_perceptrons_agree_with_their_twin(problem, penalty):
    fitted, test, samples = members(problem, Linear(penalty=penalty))
    states = problem.seed.rng().bit_generator.random_raw(2)
    for member, (values, labels, queries) in samples.items():
        present = np.unique(labels)
        for label in present[1:] if len(present) == 2 else present:
            signs, chances = np.where(labels == label, 1, -1), learners.draws(states[member])
            weights, intercept = learners.perceptron(values, signs, chances, penalty or 0)
            assert_allclose(fitted.scores(test)[label, :, member], queries @ weights + intercept, atol=1e-9)
        assert not np.delete(fitted.supports(test)[:, :, member], present, axis=0).any()


@FEW
@given(problems(("normal", "levels", "normal"), sizes=(12, 40)), st.sampled_from([None, 5.0]))
def test_logistic_members_are_scikit_learns(problem, penalty):
    fitted, test, samples = members(problem, Linear(loss="logistic", penalty=penalty))
    for member, (values, labels, queries) in samples.items():
        judge = LogisticRegression(C=1 / (penalty or 1), solver="newton-cg", tol=1e-8).fit(values, labels)
        found = fitted.supports(test)[judge.classes_, :, member].T
        assert_allclose(found, judge.predict_proba(queries), atol=5e-3)


def test_a_penalty_that_would_wipe_a_perceptron_is_refused():
    with pytest.raises(SpecError, match="below 1"):
        Linear.build({"method": "linear", "penalty": 1})
