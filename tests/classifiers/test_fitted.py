"""Models that were fitted before."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from confclass import ConfidenceEnsemble, load_dataset
from confclass.classifiers import Classifier, Fitted
from confclass.errors import InputError, SpecError

ALL_X, ALL_Y = load_dataset("iris")
OLD_X, OLD_Y, X, Y = ALL_X[::2], ALL_Y[::2], ALL_X[1::2], ALL_Y[1::2]
MODEL = GaussianNB().fit(OLD_X, OLD_Y)


def team_of(classifier, x=X, y=Y, ensemble="single", combiner="mean"):
    return clone(ConfidenceEnsemble(ensemble, classifier, combiner=combiner)).fit(x, y)


@pytest.mark.parametrize("ensemble", ["single", "mfs", "bagging", "boosting", "ecoc"])
@pytest.mark.parametrize("wrap", [FrozenEstimator, lambda model: Fitted(model=model)])
def test_it_is_used_as_it_is_and_is_one_member_under_any_ensemble(ensemble, wrap):
    assert_allclose(
        team_of(wrap(MODEL), ensemble=ensemble).decision_profile(X), MODEL.predict_proba(X)[:, None]
    )


def test_it_stands_beside_trained_members_and_inner_folds_never_fit_it(monkeypatch):
    monkeypatch.delattr(GaussianNB, "_partial_fit")
    members = [FrozenEstimator(MODEL), "gaussian"]
    team = ConfidenceEnsemble({"method": "bagging", "size": 3}, members, "global_accuracy", "weighted_mean")
    assert team.fit(X, Y).member_confidence(X[:1])[0, 0] == pytest.approx(MODEL.score(X, Y))
    assert (team.members_["rows"] > 0).tolist() == [False, True, True, True]
    with pytest.raises(InputError, match="trained elsewhere"):
        team_of(members, ensemble="ecoc")


def test_columns_and_classes_are_matched_by_name():
    some, columns = OLD_Y.min() != OLD_Y, list(X.columns[[3, 0]])
    model = GaussianNB().fit(OLD_X.loc[some, columns], OLD_Y[some])
    expected = np.c_[np.zeros(len(X)), model.predict_proba(X[columns])]
    assert_allclose(team_of(FrozenEstimator(model)).predict_proba(X), expected)


def test_a_class_that_the_data_lacks_is_left_out_with_a_warning():
    some = Y.max() != Y
    with pytest.warns(UserWarning, match=f"classes that the data lacks.*{Y.max()}"):
        team = team_of(FrozenEstimator(MODEL), X[some], Y[some])
    assert set(team.predict(X)) == set(Y[some])


def test_it_gets_text_and_holes_as_they_are():
    frame = pd.DataFrame({"town": ["a", "b", None] * 10})
    labels = np.r_[[1, 2, 3] * 9, 1, 1, 1]
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["town"])), LogisticRegression()).fit(
        frame, labels
    )
    assert_allclose(
        team_of(FrozenEstimator(model), frame, labels).predict_proba(frame), model.predict_proba(frame)
    )


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("old", [OLD_X, OLD_X.to_numpy()])
@pytest.mark.parametrize("new", [X, X.to_numpy()])
def test_without_names_columns_are_matched_by_position(old, new):
    team = team_of(FrozenEstimator(GaussianNB().fit(old, OLD_Y)), new)
    assert_allclose(team.predict_proba(new), MODEL.predict_proba(X))


@pytest.mark.parametrize(
    ("x", "y", "words"),
    [
        (X.iloc[:, 1:], Y, f"fitted on the column '{X.columns[0]}'"),
        (X.to_numpy()[:, 1:], Y, "fitted on 4 columns, and the table has 3"),
        (X, pd.factorize(Y)[0], "Classes are matched by name"),
        (X.mask(X > 7), Y, "cannot classify the table's rows: Input X contains NaN"),
    ],
)
def test_a_table_that_it_cannot_read_is_refused(x, y, words):
    with pytest.raises(InputError, match=words):
        team_of(FrozenEstimator(MODEL), x, y)


def test_a_model_that_is_right_on_every_row_gets_a_warning():
    with pytest.warns(UserWarning, match="right on every one of 75 rows"):
        team_of(FrozenEstimator(DecisionTreeClassifier().fit(X, Y)))


@pytest.mark.parametrize(
    "model",
    [
        ensemble.RandomForestClassifier(4, random_state=0),
        ensemble.BaggingClassifier(GaussianNB(), 4, max_features=2, random_state=0),
        ensemble.VotingClassifier(
            [("a", GaussianNB()), ("b", "drop"), ("c", DecisionTreeClassifier())], voting="soft"
        ),
        make_pipeline(StandardScaler(), ensemble.ExtraTreesClassifier(4, random_state=0)),
    ],
)
def test_the_mean_of_an_unpacked_ensemble_is_the_ensemble(model):
    team = team_of(Fitted(model=model.fit(OLD_X, OLD_Y), unpack=True))
    assert team.decision_profile(X).shape[1] == (2 if hasattr(model, "voting") else 4)
    assert_allclose(team.predict_proba(X), model.predict_proba(X), atol=1e-12)


def test_unpacked_members_keep_their_own_classes_columns_and_names():
    nearest = make_pipeline(DecisionTreeClassifier())  # takes no weights, so each is given only its own rows
    bag = ensemble.BaggingClassifier(nearest, 6, max_samples=3, max_features=2, random_state=0).fit(
        OLD_X, OLD_Y
    )
    assert any(0 not in member.classes_ for member in bag.estimators_)
    team = team_of(Fitted(model=bag, unpack=True, alias="Bag"))
    assert_allclose(team.predict_proba(X), bag.predict_proba(X))
    assert team.members_["classifier"][1] == "Bag[2]"
    assert set(team.members_["columns"][1]) == set(X.columns[bag.estimators_features_[1]])


def test_unpacked_adaboost_keeps_its_weights():
    boosted = ensemble.AdaBoostClassifier(n_estimators=6, random_state=0).fit(OLD_X, OLD_Y)
    team = ConfidenceEnsemble("single", Fitted(model=boosted, unpack=True), "member_weight", "weighted_vote")
    assert_array_equal(team.fit(X, Y).predict(X), boosted.predict(X))


def test_a_files_content_is_part_of_the_identity_and_the_member_outlives_the_file(tmp_path):
    spec = {"method": "fitted", "path": tmp_path / "model.joblib"}
    members = []
    for model in (GaussianNB().fit(X, Y), MODEL, MODEL):
        joblib.dump(model, spec["path"])
        members.append(Classifier.build([spec, "gaussian"]))
    assert members[0].identity != members[1].identity == members[2].identity
    spec["path"].unlink()
    kept = Classifier.build(pickle.loads(pickle.dumps(members[1].self_contained())))
    assert kept.label == members[1].label
    assert_allclose(team_of(kept).decision_profile(X)[:, 0], MODEL.predict_proba(X))


def test_two_fits_of_one_class_are_two_members():
    first, second = (Classifier.build(FrozenEstimator(model)) for model in (MODEL, GaussianNB().fit(X, Y)))
    assert first.identity != second.identity


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({}, "needs either 'path' or 'model'"),
        ({"path": "absent.joblib"}, "Cannot read absent.joblib"),
        ({"path": __file__}, "Cannot open .* as a model"),
        ({"model": GaussianNB()}, "no fitted classifier"),
        ({"model": LinearRegression().fit([[0], [1]], [0, 1])}, "no fitted classifier"),
        ({"model": SVC(decision_function_shape="ovo").fit(X, Y)}, "each pair of classes"),
        ({"model": MODEL, "unpack": True}, "'unpack' takes a random forest"),
    ],
)
def test_what_is_no_fitted_classifier_is_refused(values, words):
    with pytest.raises(SpecError, match=words):
        Classifier.build({"method": "fitted"} | values)


@pytest.mark.parametrize("read", [pd.read_csv, lambda path: load_dataset(path)[0]])
def test_true_and_false_in_a_file_reach_it_as_it_learned_them(read, tmp_path):
    path = tmp_path / "a.csv"
    pd.DataFrame({"long": X.iloc[:, 2] > 3, "label": Y}).to_csv(path, index=False)
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["long"]))
    model = make_pipeline(encoder, LogisticRegression()).fit(read(path)[["long"]], Y)
    x, y = load_dataset(path)
    assert_allclose(team_of(FrozenEstimator(model), x, y).predict_proba(x), model.predict_proba(read(path)))
