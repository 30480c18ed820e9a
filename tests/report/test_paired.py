import numpy as np
import pytest
from scipy import stats

from confclass.report.statistics.paired import corrected_t_test, holm

EXAMPLE = np.array([[0.02, 0.01, -0.01, 0.03, 0, 0.02, 0.01, 0.04, -0.02, 0.02]])


def test_worked_example():
    test = corrected_t_test(EXAMPLE, ratio=1 / 4, rope=0.01)
    expected = [0.012, 1.118466, 0.292332, 0.035277, 0.392851, 0.571872]
    assert np.ravel(test) == pytest.approx(expected, abs=1e-6)


def test_without_overlap_it_is_the_paired_t_test():
    differences = np.random.default_rng(0).normal(0.3, 1, (5, 20))
    expected = stats.ttest_1samp(differences, 0, axis=1).pvalue
    assert corrected_t_test(differences, ratio=0).p_value == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("rope", [0, 1])
@pytest.mark.parametrize("rounding", [0, 1e-9])
def test_settings_that_never_disagree_give_p_of_one(rope, rounding):
    test = corrected_t_test(np.full((1, 10), rounding), ratio=1 / 4, rope=rope)
    assert np.ravel(test).tolist() == [0, 0, 1, 0, 1, 0]


def test_the_same_difference_on_every_fold_is_certain():
    test = corrected_t_test(np.array([[-2.0], [0.5], [3]]).repeat(10, axis=1), ratio=1 / 4, rope=1)
    assert test.p_value.tolist() == [0, 0, 0]
    assert np.array([test.p_better, test.p_equivalent, test.p_worse]).tolist() == np.eye(3).tolist()


def test_one_split_gives_a_difference_and_no_test():
    test = corrected_t_test(np.array([[1.5]]), ratio=1)
    assert test.difference == 1.5
    assert np.isnan(test[1:]).all()


def test_holm_steps_down_and_ignores_what_was_not_tested():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.6, 0.9]))
    assert adjusted == pytest.approx([0.12, np.nan, 0.05, 0.12, 1, 1], nan_ok=True)
