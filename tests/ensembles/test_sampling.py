import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from confclass.classifiers import Classifier
from confclass.ensembles import MFS, Bagging, Ensemble
from confclass.errors import InputError
from tests.twins.problems import Problem


def plan_of(ensemble, columns, rows=30):
    return ensemble.plan(Problem(("normal",) * columns, rows).prepared()[0], np.random.default_rng(0))


def subsets(plan):
    return ["".join("abcdefghijkl"[column] for column in np.flatnonzero(sees)) for sees in plan.columns]


def test_mfs_takes_every_subset_by_size_and_then_in_lexical_order():
    plan = plan_of(MFS(size=7), 3)
    assert subsets(plan) == ["a", "b", "c", "ab", "ac", "bc", "abc"]
    assert_array_equal(plan.counts, np.ones((1, 30)))
    assert subsets(plan_of(MFS(features=2), 4)) == ["ab", "ac", "ad", "bc", "bd", "cd"]


@pytest.mark.parametrize(
    ("ensemble", "columns"), [(MFS(), 9), (MFS(size=14), 4), (MFS(size=9, features=2), 5)]
)
def test_mfs_draws_distinct_subsets_where_there_are_too_many(ensemble, columns):
    drawn = subsets(plan_of(ensemble, columns))
    assert len(set(drawn) - {""}) == len(drawn) == ensemble.size == ensemble.members(columns, 2)
    assert ensemble.features is None or set(map(len, drawn)) == {2}


def test_mfs_draws_sizes_uniformly():
    sizes = plan_of(MFS(size=2000), 200).columns.sum(axis=1)
    assert_allclose(np.histogram(sizes, [1, 51, 101, 151, 201])[0], 500, rtol=0.15)


def test_bags_are_bootstrap_samples():
    plan = plan_of(Bagging(), 3, rows=400)
    assert_array_equal(plan.counts.sum(axis=1), [400] * 50)
    assert (plan.counts == 0).mean() == pytest.approx(1 / np.e, abs=0.01)
    assert set(subsets(plan)) == {"abc"}
    assert set(subsets(plan_of(Bagging(features=2), 3))) == {"ab", "ac", "bc"}


@pytest.mark.parametrize("ensemble", [MFS(features=5), Bagging(features=5)])
def test_more_features_than_the_data_has_are_refused(ensemble):
    ensemble.check(5)
    with pytest.raises(InputError, match=r"'features'.* 4 feature"):
        ensemble.check(4)


@pytest.mark.parametrize("name", ["single", "mfs", "bagging", "boosting", "ecoc"])
def test_a_mixed_team_is_its_classifiers_teams_side_by_side(name):
    problem = Problem()
    training, rows = problem.prepared()
    ensemble = Ensemble.build(name if name == "single" else {"method": name, "size": 3})

    def profile(spec):
        team = ensemble.fit(Classifier.build(spec), training, problem.seed)
        return team.outputs(rows, training.precedence).profile

    parts = ["kde", "tree", {"method": "fuzzy_knn", "ties": "random"}]
    mixed = profile({"method": "mixed", "members": parts})
    assert mixed.shape[1] == 3 * ensemble.members(3, 3)
    assert_allclose(mixed, np.concatenate(list(map(profile, parts)), axis=1), atol=1e-15)


def test_a_large_team_of_scikit_learns_trees_is_pointed_to_the_fast_ones():
    problem = Problem()
    small, large = (
        Bagging(size=size).check_team(Classifier.build("tree"), problem.table, problem.labels, range(3))
        for size in (10, 100)
    )
    assert not small
    assert "`cart` is much faster than `tree`" in large[0]
