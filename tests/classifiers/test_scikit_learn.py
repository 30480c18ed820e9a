import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from confclass import ConfidenceEnsemble
from confclass.classifiers import Classifier
from confclass.classifiers.outside.class_names import rename_classes
from confclass.ensembles import Bagging
from confclass.errors import SpecError
from tests.twins.own_methods import LastClass, NoClassifier
from tests.twins.problems import Problem
from tests.twins.running import fit, fit_problem, grid, outcome


def test_each_member_gets_its_own_rows_and_whole_one_hot_columns():
    problem = Problem(("normal", "levels", "normal"), size=40, classes=4, absent=True)
    training, test = problem.prepared()
    plan = Bagging(size=4, features=2).plan(training, np.random.default_rng(0))
    scores = Classifier.build("logistic").fit(training, plan, problem.seed).scores(test)
    for member, (counts, sees) in enumerate(zip(plan.counts, plan.columns, strict=True)):
        slots = sees.repeat([1, training.rows.columns.levels[1], 1])
        rows = training.rows.one_hot[:, slots].repeat(counts, axis=0)
        peer = LogisticRegression().fit(rows, problem.labels.repeat(counts))
        expected = np.zeros((4, len(test)))
        expected[peer.classes_] = peer.predict_proba(test.one_hot[:, slots]).T
        assert_allclose(scores[:, :, member], expected, atol=1e-10)


@pytest.mark.parametrize("classes", [2, 3])
def test_without_probabilities_supports_are_a_softmax_of_the_decision_function(classes):
    problem = Problem(classes=classes)
    training, test = problem.prepared()
    margins = SVC().fit(training.rows.one_hot, problem.labels).decision_function(test.one_hot)
    expected = softmax(margins, axis=1) if classes == 3 else np.c_[expit(-margins), expit(margins)]
    assert_allclose(outcome(fit_problem(grid("single", "svm"), problem), problem.test)[0], expected)


def test_with_neither_supports_are_crisp():
    fitted = fit(grid("single", LastClass), [0, 1, 2], [0, 2, 2], classes=4)
    assert outcome(fitted, [0]).tolist() == [[[0, 0, 1, 0]]]


@pytest.mark.parametrize(
    "random", [ExtraTreeClassifier, make_pipeline(StandardScaler(), ExtraTreeClassifier())]
)
def test_random_members_are_seeded_and_differ_from_each_other(random):
    problem = Problem(("grid",) * 4, size=60)
    settings = grid("single", {"method": "mixed", "members": [random] * 2})
    first, again = (next(fit_problem(settings, problem).queries(problem.test)).profile for _ in range(2))
    assert_array_equal(first, again)
    assert (first[:, 0] != first[:, 1]).any()


def test_max_rows_keeps_the_classes_shares_and_loses_none():
    spec = {"method": "sklearn", "class": "sklearn.dummy.DummyClassifier", "max_rows": 10}
    fitted = fit(grid("single", spec), np.arange(91), np.repeat([0, 1, 2], [60, 1, 30]))
    assert_allclose(outcome(fitted, [0]), [[[0.6, 0.1, 0.3]]])


@pytest.mark.parametrize("name", ["NoClassifier", "no_class"])
@pytest.mark.parametrize("key", ["method", "class"])
def test_what_is_not_a_classifier_is_refused_by_name_and_never_called(key, name):
    with pytest.raises(SpecError, match=f"{name}' is not a class"):
        Classifier.build({"method": "sklearn", key: f"tests.twins.own_methods.{name}", "params": {"a": 1}})
    assert NoClassifier.calls == 0


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (LinearRegression(), "'LinearRegression()' is not a classifier"),
        ("sklearn.preprocessing.StandardScaler", "StandardScaler' is not a classifier"),
        ({"method": "sklearn", "class": 3}, "'3' is not a classifier"),
        ({"method": "tree", "params": {"max_dept": 3}}, "Did you mean 'max_depth'?"),
        ({"method": "tree", "params": {"max_depth": -1}}, "'max_depth' parameter"),
        (GaussianNB(var_smoothing=-1), "'var_smoothing' parameter"),
        ("sklearn.ensemble.VotingClassifier", "estimators"),
    ],
)
def test_wrong_classes_and_parameters_are_refused_before_any_fit(spec, words):
    with pytest.raises(SpecError, match=re.escape(words)):
        Classifier.build(spec)


@pytest.mark.parametrize("classes", [3, 4])
def test_an_svm_gives_a_margin_per_class_whatever_shape_it_is_asked_for(classes):
    problem = Problem(("normal", "normal"), size=40, classes=classes)
    training, test = problem.prepared()
    plan = Bagging(size=2).plan(training, np.random.default_rng(0))
    by_pair, by_class = (
        Classifier.build(make_pipeline(SVC(decision_function_shape=shape))).fit(training, plan, problem.seed)
        for shape in ("ovo", "ovr")
    )
    assert_allclose(by_pair.scores(test), by_class.scores(test))


@pytest.mark.parametrize("names", [[1, 2, 3], ["a", "b", "c"]])
def test_parameters_name_classes_as_in_scikit_learn(names):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2)), np.array(names * 20)
    weighted = make_pipeline(StandardScaler(), LogisticRegression(class_weight={names[0]: 5, names[1]: 2}))
    for peer in (weighted, DummyClassifier(strategy="constant", constant=names[1])):
        ours = ConfidenceEnsemble("single", peer).fit(X, y)
        assert_allclose(ours.predict_proba(X), peer.fit(X, y).predict_proba(X), atol=1e-9)


def test_class_weights_follow_their_classes_where_a_member_lacks_one():
    weighted = LogisticRegression(class_weight={"1": 2, 2: 3, 3: 4})
    rename_classes(weighted, [1, 2, 3], {0: 0, 2: 1})
    assert weighted.class_weight == {0: 2, 1: 4}
    with pytest.raises(ValueError, match="class 'b', and one member's rows hold none"):
        rename_classes(DummyClassifier(constant="b"), ["a", "b", "c"], {0: "a", 2: "c"})
