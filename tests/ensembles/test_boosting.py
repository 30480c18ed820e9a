import math
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_hastie_10_2

from confclass.classifiers import Classifier
from confclass.ensembles import Boosting
from tests.twins.problems import problems
from tests.twins.running import fit, grid, notes_of, outcome, table_of

STUMP = {"method": "tree", "params": {"max_depth": 1}}


@given(problems(), st.sampled_from(["gaussian", "kde", STUMP]), st.booleans())
def test_weights_and_draws_follow_samme(problem, classifier, hold_back):
    training, _ = problem.prepared()
    held_back = np.arange(problem.size) % 4 == 3 if hold_back else None
    rng = Mock(wraps=np.random.default_rng(0))
    team = Boosting(size=6).grow(Classifier.build(classifier), training, held_back, rng, problem.seed)

    seen = training.take(~held_back) if hold_back else training
    wrong = team.outputs(seen.rows, seen.precedence).picks != seen.labels[:, None]
    rows, classes = len(seen), len(set(seen.labels))
    emphasis = [1 / rows] * rows
    for draw, weight, misses in zip(rng.choice.call_args_list, team.weights, wrong.T, strict=True):
        assert_allclose(draw.kwargs["p"], emphasis)
        error = sum(share for share, miss in zip(emphasis, misses, strict=True) if miss)
        if error == 0:
            expected, emphasis = math.log(2 * rows - 1) + math.log(classes - 1), [1] * rows
        elif error > 1 - 1 / classes - 1e-9:
            expected, emphasis = 0, [1] * rows
        else:
            expected = math.log((1 - error) / error) + math.log(classes - 1)
            emphasis = [
                share * math.exp(expected * miss) for share, miss in zip(emphasis, misses, strict=True)
            ]
        emphasis = [share / sum(emphasis) for share in emphasis]
        assert weight == pytest.approx(expected)


def test_member_weight_with_weighted_vote_is_samme_and_makes_stumps_strong():
    X, y = make_hastie_10_2(900, random_state=0)
    y = (y > 0).astype(int)
    settings = grid("boosting", STUMP, "member_weight", "weighted_vote") + grid("single", STUMP)
    fitted = fit(settings, X[:500], y[:500])
    (query,) = fitted.queries(table_of(X[500:]))
    boosted, alone = outcome(fitted, X[500:], "predicted")
    assert_array_equal(boosted, (2.0 * query.outputs.picks - 1) @ query.reference.weights > 0)
    assert (boosted != y[500:]).mean() < (alone != y[500:]).mean() - 0.1


def test_combiners_that_a_late_member_can_spoil_get_a_note():
    (note,) = notes_of(grid("boosting", combiner=["min", "vote"]), 100, 4, classes=2)
    assert note.startswith("min lets one member decide")
