"""Identity, seed name and label are three things."""

import joblib
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from confclass.classifiers import Classifier
from confclass.combiners import Combiner
from confclass.confidence import Measure
from confclass.core.identity import Identity
from confclass.errors import SpecError


def doubled(x):
    return np.multiply(x, 2)


def through(function):
    return Classifier.build(make_pipeline(FunctionTransformer(function), LogisticRegression()))


def test_an_alias_changes_the_label_alone_at_any_depth():
    plain, named = (
        Classifier.build({"method": "mixed", "members": [{"method": "kde"} | alias, "tree"]})
        for alias in ({}, {"alias": "Kernels"})
    )
    assert named.label == "mixed(members=[Kernels, tree])"
    assert (named.identity, named.seed_name) == (plain.identity, plain.label)
    assert Classifier.build(named.spec()).label == named.label


def test_an_alias_on_a_grid_shows_what_varies():
    filters = Combiner.expand({"method": "fmva", "threshold": [0.5, 0.7], "fallback": "all", "alias": "F"})
    assert [each.label for each in filters] == ["F(threshold=0.5)", "F(threshold=0.7)"]


def test_two_lambdas_with_one_label_are_two_methods():
    first, second = through(lambda x: x), through(lambda x: -x)
    assert first.label == second.label and first.identity != second.identity
    assert not first.identity.lasting
    assert through(np.exp).identity == through(np.exp).identity != through(np.log).identity
    assert through(np.exp).identity.lasting


def test_identity_names_the_modules_of_all_that_a_member_holds(tmp_path):
    search = GridSearchCV(LogisticRegression(), {"C": [1]}, scoring=make_scorer(through))
    assert __name__ in Classifier.build(search).identity.modules

    model = make_pipeline(FunctionTransformer(doubled), LogisticRegression()).fit([[0], [1]], [0, 1])
    joblib.dump(model, tmp_path / "model.joblib")
    for source in ({"path": tmp_path / "model.joblib"}, {"model": model}):
        identity = Classifier.build({"method": "fitted"} | source).identity
        assert __name__ in identity.modules and identity.lasting


def test_long_arrays_and_fitted_states_count_whole():
    long, other = np.zeros(5000), np.zeros(5000)
    other[2500] = 1
    assert Identity.of(long) == Identity.of(long.copy()) != Identity.of(other)
    fits = [LogisticRegression().fit([[0], [1]], y) for y in ([0, 1], [1, 0])]
    assert Identity.of(fits[0]) != Identity.of(fits[1])


def test_values_to_tune_are_one_method_that_a_config_can_hold():
    (tuned,) = Measure.expand({"method": "la", "k": {"tune": [5, "10"]}})
    assert tuned.label == "local_accuracy(k=tune[5, 10])"
    assert [each.k for each in tuned.tuning_candidates()] == [5, 10]
    assert Measure.build(tuned.spec()).identity == tuned.identity


@pytest.mark.parametrize(
    ("slot", "spec", "message"),
    [
        (Measure, {"method": "la", "k": {"tune": []}}, "takes a list"),
        (Measure, {"method": "la", "k": {"tune": [5, 0]}}, "'k' of local_accuracy is 0"),
        (Measure, {"method": "la", "k": {"tune": list(range(1, 1002))}}, "limit is 1,000"),
        (Measure, {"method": "la", "alias": " "}, "must be a name"),
        (Classifier, {"method": "fuzzy_knn", "k": {"tune": [1, 3]}}, "plain list"),
    ],
)
def test_wrong_tuning_and_aliases_are_refused(slot, spec, message):
    with pytest.raises(SpecError, match=message):
        slot.expand(spec)
