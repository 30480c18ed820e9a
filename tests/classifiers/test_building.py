"""Estimators written in a config."""

import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler

from confclass import ConfidenceEnsemble, load_dataset
from confclass.classifiers import Classifier
from confclass.errors import SpecError
from confclass.experiment.config.yaml_text import parse_yaml
from tests.twins.own_methods import NoClassifier

X, Y = load_dataset("iris")
SEARCH = f"""
method: sklearn
class: sklearn.model_selection.GridSearchCV
params:
  estimator:
    class: sklearn.pipeline.Pipeline
    params:
      steps:
        - - pick
          - class: sklearn.compose.ColumnTransformer
            params:
              transformers:
                - - one
                  - {{class: sklearn.preprocessing.MinMaxScaler, params: {{feature_range: [0, 2]}}}}
                  - [{X.columns[1]}]
        - [model, {{class: sklearn.linear_model.LogisticRegression}}]
  param_grid: {{model__C: [0.01, .inf]}}
  cv: {{class: sklearn.model_selection.KFold, params: {{n_splits: 2, shuffle: true, random_state: 1}}}}
"""


class Plain:
    """A classifier by its methods alone."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.cells, self.labels = X[:, self.column], y

    def predict(self, X):
        return self.labels[np.abs(X[:, [self.column]] - self.cells).argmin(axis=1)]


def calibrated(estimator):
    return {
        "method": "sklearn",
        "class": "sklearn.calibration.CalibratedClassifierCV",
        "params": {"estimator": estimator},
    }


@pytest.mark.filterwarnings("ignore")
def test_a_search_over_a_pipeline_in_yaml_is_the_one_in_python():
    pick = ColumnTransformer([("one", MinMaxScaler((0, 2)), [X.columns[1]])])
    steps = Pipeline([("pick", pick), ("model", LogisticRegression())])
    alone = GridSearchCV(steps, {"model__C": [0.01, np.inf]}, cv=KFold(2, shuffle=True, random_state=1)).fit(
        X, Y
    )
    ours = ConfidenceEnsemble("single", parse_yaml(SEARCH, "a.yaml")[0]).fit(X, Y)
    assert alone.best_params_ == {"model__C": np.inf}
    assert_allclose(ours.predict_proba(X), alone.predict_proba(X))


def test_an_unseeded_splitter_is_seeded():
    spec = calibrated({"class": "sklearn.naive_bayes.GaussianNB"})
    spec["params"]["cv"] = {
        "class": "sklearn.model_selection.ShuffleSplit",
        "params": {"n_splits": 1, "test_size": 0.5},
    }
    first, again, other = (
        ConfidenceEnsemble("single", spec, random_state=seed).fit(X, Y).predict_proba(X) for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


@pytest.mark.parametrize("spec", [Plain(2), {"method": "sklearn", "class": Plain, "params": {"column": 2}}])
def test_a_classifier_is_known_by_its_methods(spec):
    assert ConfidenceEnsemble("single", spec).fit(X, Y).score(X, Y) > 0.85


@pytest.mark.parametrize(
    ("inner", "words", "place"),
    [
        (
            {"class": "tests.twins.own_methods.NoClassifier"},
            "neither an estimator nor a splitter",
            ("class",),
        ),
        ({"class": "tests.twins.own_methods.no_class"}, "is not a class", ("class",)),
        ({"class": "sklearn.svm.SVD"}, "Cannot load", ("class",)),
        ({"class": "sklearn.svm.SVC", "C": 1}, "cannot stand beside 'class'", ("C",)),
        ({"class": "sklearn.svm.SVC", "params": [1]}, "must be a mapping", ("params",)),
        ({"class": "sklearn.svm.SVC", "params": {"gama": 1}}, "Did you mean 'gamma'?", ("params", "gama")),
    ],
)
def test_a_wrong_inner_estimator_is_refused_at_its_place_and_never_called(inner, words, place):
    with pytest.raises(SpecError, match=re.escape(words)) as refusal:
        Classifier.build(calibrated(inner))
    assert refusal.value.path == ("params", "estimator", *place)
    assert NoClassifier.calls == 0


def test_a_wrong_value_is_refused_at_any_depth():
    with pytest.raises(SpecError, match="'C' parameter of SVC"):
        Classifier.build(calibrated({"class": "sklearn.svm.SVC", "params": {"C": -1}}))


def test_identity_names_the_libraries_and_ignores_threads():
    plain, threaded, deeper = (
        Classifier.build(calibrated({"class": "sklearn.ensemble.RandomForestClassifier"} | more))
        for more in ({}, {"params": {"n_jobs": 2}}, {"params": {"max_depth": 2}})
    )
    assert plain.identity == threaded.identity != deeper.identity
    assert plain.seed_name == threaded.seed_name != deeper.seed_name
    assert any(module.startswith("sklearn.ensemble") for module in plain.identity.modules)


def test_a_class_that_is_named_like_a_parameter_still_counts():
    light, heavy = (
        Classifier.build({"method": "tree", "params": {"class_weight": {"silent": weight}}})
        for weight in (2, 9)
    )
    assert light.identity != heavy.identity


def test_params_reach_the_steps_of_a_pipeline():
    given = Pipeline([("scale", MinMaxScaler()), ("model", LogisticRegression())])
    params = {"scale": "passthrough", "model__C": 3}
    for spec in (
        {"class": given, "params": params},
        {"class": Pipeline, "params": {"steps": given.steps, "model__C": 3}},
    ):
        assert Classifier.build({"method": "sklearn"} | spec).estimator()["model"].C == 3
    assert given["model"].C == 1
    for wrong in ("mode", "model__D"):
        with pytest.raises(SpecError, match="parameter"):
            Classifier.build({"method": "sklearn", "class": given, "params": {wrong: 3}})


def test_an_estimator_under_params_brings_nothing_that_it_has_learned():
    learned = LogisticRegression(warm_start=True, max_iter=500).fit(X, Y)
    member = Classifier.build(
        {"method": "sklearn", "class": Pipeline, "params": {"steps": [("model", learned)]}}
    )
    assert not hasattr(member.estimator()["model"], "coef_")
