import math

import numpy as np
import pytest
from hypothesis import given, settings
from numpy.testing import assert_allclose, assert_array_equal

from confclass.combiners import Combiner
from confclass.combiners.presets.base import Preset
from confclass.core.arrays import normalise
from tests.twins import combiners as twins
from tests.twins.problems import Problem
from tests.twins.staging import Stage, combined, measured, ruled, stages


def seven(name, **others):
    return {"method": name, "k": 7, **others}


def potential(source):
    return {"method": "potential", "source": source}


def above(bar):
    """`bar` is a function of the number of classes."""
    return lambda votes, kappa, classes: twins.mean(
        votes, [member for member, own in enumerate(kappa) if own > bar(classes) + 1e-9]
    )


def by_weight(votes, kappa, classes):
    return twins.weighted_mean(votes, kappa)


# Each measure is held to its own twin in tests/confidence.
VOTING = {
    "knora_u": (seven("local_accuracy"), by_weight),
    "knop": (seven("local_accuracy", space="outputs"), by_weight),
    "knora_e": (seven("local_streak"), lambda votes, kappa, _: twins.mean(votes, twins.passing(kappa, 1))),
    "des_p": (seven("local_accuracy"), above(lambda classes: 1 / classes)),
    "meta_des": (seven("meta_competence"), above(lambda _: 0.5)),
    "rrc": (potential("rrc"), above(lambda classes: 1 / classes)),
    "des_kl": (potential("kl"), above(lambda _: 1 / 3)),
    "exponential": (potential("exponential"), above(lambda _: 0.5)),
    "logarithmic": (potential("logarithmic"), above(lambda classes: 0.5 + 0.5 / classes)),
    "minimum_difference": (potential("minimum_difference"), above(lambda _: 0.5)),
}
ONE_MEMBER = {
    "ola": (seven("local_accuracy"), 1e-9),
    "lca": (seven("local_recall"), 1e-9),
    "mla": (seven("local_recall", power=1), 1e-9),
    "rank": (seven("local_streak"), 1e-9),
    "mcb": (seven("similar_accuracy"), 0.1),
    "a_priori": (seven("local_support"), 0.1),
    "a_posteriori": (seven("local_class_support"), 0.1),
}
DIVERSE = {
    "des_knn": (seven("local_accuracy"), 0.3),
    "des_clustering": (seven("local_accuracy", space="clusters"), 0.33),
}
LARGE_TEAM = Stage(Problem(size=40), members=23)


def test_every_preset_is_held_to_a_definition():
    presets = [name for name, kind in Combiner.catalogue().items() if issubclass(kind, Preset)]
    assert sorted(presets) == sorted([*VOTING, *ONE_MEMBER, *DIVERSE, "des_mi"])


@pytest.mark.parametrize("name", VOTING)
@settings(max_examples=8)
@given(stages(members=(2, 5), two_way=False))
def test_voting_presets_agree_with_their_twins(name, stage):
    measure, rule = VOTING[name]
    rows = zip(stage.votes(), measured(measure, stage.query), strict=True)
    expected = np.array([rule(votes, kappa, stage.problem.classes) for votes, kappa in rows])
    assert_allclose(normalise(ruled(name, stage)[0]), normalise(expected), atol=1e-12)


@pytest.mark.parametrize("name", ONE_MEMBER)
def test_one_member_is_drawn_among_those_within_reach_of_the_best(name):
    measure, reach = ONE_MEMBER[name]
    confidence, draws = measured(measure, LARGE_TEAM.query), LARGE_TEAM.query.draws
    near = confidence.max(axis=1, keepdims=True) - confidence < reach - 1e-12
    support, chosen = ruled(name, LARGE_TEAM)
    assert_array_equal(chosen.nonzero()[1], (draws * near).argmax(axis=1))
    assert_allclose(support, LARGE_TEAM.query.profile[chosen])


def first(members, count, values, draws):
    return sorted(members, key=lambda member: (-round(values[member], 9), -draws[member]))[:count]


@pytest.mark.parametrize("name", DIVERSE)
def test_the_most_diverse_of_the_accurate_half_vote(name):
    stage, (measure, share) = LARGE_TEAM, DIVERSE[name]
    confidence, own = measured(measure, stage.query), Combiner.build(name).own_measure()
    own.fit(stage.reference)
    ((_, near),) = stage.query.regions(*own.surroundings())
    wrong, (support, weights) = 1 - stage.reference.correct, ruled(name, stage)
    for row, draws in enumerate(stage.query.draws):
        faults = np.einsum("n,na,nb->ab", near.share[row], *[wrong[near.index[row]]] * 2)
        diversity = faults.diagonal() - faults.sum(axis=1)
        kept = first(first(range(23), 11, confidence[row], draws), math.ceil(23 * share), diversity, draws)
        assert weights[row].nonzero()[0].tolist() == sorted(kept)
        assert_allclose(support[row], twins.mean(stage.votes()[row], kept))


@pytest.mark.parametrize("spec", ["des_mi", "top_vote"])
def test_the_best_two_fifths_vote(spec):
    stage, measure = LARGE_TEAM, seven("rarity_accuracy")
    confidence, (support, _) = measured(measure, stage.query), ruled(spec, stage, measure)
    merit = np.log(confidence + 1e-300) if spec == "des_mi" else confidence
    for row, draws in enumerate(stage.query.draws):
        assert_allclose(support[row], twins.mean(stage.votes()[row], first(range(23), 9, merit[row], draws)))


@pytest.mark.parametrize(("share", "count"), [(0.5, 11), (0, 1), (1, 23)])
def test_static_selection_keeps_the_same_best_members_on_every_row(share, count):
    support, weights = combined({"method": "static_selection", "share": share}, LARGE_TEAM.query)
    accuracy, kept = LARGE_TEAM.reference.correct.mean(axis=0), weights[0] > 0
    assert (weights == kept).all()
    assert sorted(accuracy[kept]) == sorted(accuracy)[-count:]
    assert_allclose(support, LARGE_TEAM.votes()[:, kept].mean(axis=1))
