import numpy as np
import pytest
from sklearn.metrics import average_precision_score, roc_auc_score

from confclass.report.statistics import operating


def test_the_areas_under_the_curves_are_scikit_learns_scores():
    generator = np.random.default_rng(0)
    positive = generator.random(200) < 0.3
    support = (0.3 * positive + 0.7 * generator.random(200)).round(1)  # with many ties
    roc, steps = operating.roc(support, positive), operating.precision_recall(support, positive)
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(roc_auc_score(positive, support))
    assert np.trapezoid(steps.y, steps.x) == pytest.approx(average_precision_score(positive, support))


def test_rows_with_equal_support_are_answered_together():
    line = operating.rejection(np.array([0.9, 0.6, 0.9, 0.8]), np.array([True, False, True, False]))
    assert np.array(line) == pytest.approx(np.array([[50, 75, 100], [0, 100 / 3, 50]]))


def test_a_set_always_holds_the_top_class():
    line = operating.sets(np.array([[0.4, 0.3, 0.3], [0.5, 0.45, 0.05]]), np.array([0, 1]))
    assert np.array(line).tolist() == [[1, 1.5, 2.5, 3], [50, 100, 100, 100]]


def test_cost_counts_misses_and_false_alarms():
    line = operating.cost(np.array([0.2, 0.7, 0.4, 0.1]), np.array([True, True, False, False]), 5, 1)
    assert np.interp([0, 0.15, 0.3, 0.5, 1], *line) == pytest.approx(np.array([2, 1, 6, 5, 10]) / 4)


def test_calibration_never_splits_equal_supports():
    line = operating.calibration(np.repeat([0.2, 0.9], 10), np.arange(20) % 10 < np.repeat([3, 8], 10))
    assert np.array(line) == pytest.approx(np.array([[0.2, 0.9], [0.3, 0.8]]))
