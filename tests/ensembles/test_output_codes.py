import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from confclass.ensembles import ECOC
from tests.twins.measures import pick, precedence_of
from tests.twins.problems import Problem
from tests.twins.running import fit_problem, grid, notes_of, outcome


@pytest.mark.parametrize(
    ("classes", "size", "members"), [(2, 63, 1), (4, 63, 7), (4, 7, 7), (4, 6, 6), (7, 63, 63), (100, 63, 63)]
)
def test_splits_are_distinct_and_have_two_sides(classes, size, members):
    ecoc = ECOC(size=size)
    sides = ecoc.sides(classes, np.random.default_rng(0))
    splits = {frozenset([tuple(side), tuple(~side)]) for side in sides if side.any() and not side.all()}
    assert len(splits) == len(sides) == members == ecoc.members(1, classes)


def test_mean_decodes_to_the_nearest_code_word():
    problem = Problem(size=40, classes=4)
    fitted = fit_problem(grid("ecoc", "kde"), problem)
    (query,) = fitted.queries(problem.test)
    words = query.outputs.sides.T
    answers = query.profile[:, np.arange(7), words.argmax(axis=0)]
    nearest = [pick(-np.abs(words - row).sum(axis=1), precedence_of(problem.labels, 4)) for row in answers]
    assert_array_equal(outcome(fitted, problem.test, "predicted"), [nearest])


def test_a_scikit_learn_member_learns_its_own_split():
    problem = Problem(size=40)
    training, test = problem.prepared()
    (query,) = fit_problem(grid("ecoc", "logistic"), problem).queries(problem.test)
    for member, side in enumerate(query.outputs.sides.astype(int)):
        peer = LogisticRegression().fit(training.rows.one_hot, side[problem.labels])
        assert_allclose(query.profile[:, member], peer.predict_proba(test.one_hot)[:, side])


@pytest.mark.parametrize("combiner", ["single_best", "sugeno", "choquet"])
def test_following_one_member_gets_a_note_where_there_are_more_than_two_classes(combiner):
    settings = grid("ecoc", combiner=[combiner, {"method": "choquet", "total": 1.5}])
    (note,) = notes_of(settings, 100, 4, classes=3)
    assert note.startswith(f"{combiner} rests") and "two sides" in note
    assert notes_of(settings, 100, 4, classes=2) == []
