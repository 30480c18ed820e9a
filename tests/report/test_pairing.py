"""The t-test under each kind of split."""

import numpy as np
import pytest
from scipy import stats

from tests.report.folders import alone, comparisons, errors, prose, team, write_run

pytestmark = pytest.mark.usefixtures("without_page")

BASE, OTHER = errors(20), errors(19.5, 1)


def expected_p(differences, ratio):
    n = len(differences)
    t = differences.mean() / np.sqrt(differences.var(ddof=1) * (1 / n + ratio))
    return pytest.approx(2 * stats.t.sf(abs(t), n - 1), rel=1e-5)


def reported_p(folder):
    return comparisons(folder)["p_value"].iloc[-1]


@pytest.mark.parametrize(
    ("splits", "test_rows", "ratio"),
    [
        ({"kind": "column"}, 8, 8 / 92),  # 60 of the 100 rows only train
        ({"kind": "time", "train_rows": [5, 15, 25, 35, 45]}, 10, 10 / 25),
    ],
)
def test_the_ratio_is_test_rows_over_training_rows(tmp_path, splits, test_rows, ratio):
    results = {"iris": {alone(): BASE[:5], team(): OTHER[:5]}}
    write_run(tmp_path / "a", results, splits=splits | {"repeats": 1}, test_rows=test_rows)
    assert reported_p(tmp_path) == expected_p(OTHER[:5] - BASE[:5], ratio)


def test_random_splits_of_one_fold_each_are_tested(tmp_path):
    splits = {"kind": "test_size", "folds": 1, "repeats": 10}
    write_run(tmp_path / "a", {"iris": {alone(): BASE, team(): OTHER}}, splits=splits, test_rows=25)
    assert reported_p(tmp_path) == expected_p(OTHER - BASE, 1 / 3)
    assert "10 random splits" in prose(tmp_path)


def twice(values):
    return np.r_[values[:5], values[4::-1]]


@pytest.mark.parametrize(
    ("scores", "splits", "test_rows"),
    [
        ((BASE, OTHER), {"same_as": [1, 1]}, 20),
        # The first release records nothing, so the scores or the sizes must tell.
        ((twice(BASE), twice(OTHER)), {}, 20),
        ((BASE, OTHER), {}, twice(np.array([5, 10, 20, 25, 40]))),
    ],
)
def test_a_repeated_partition_counts_once(tmp_path, scores, splits, test_rows):
    results = {"iris": {alone(): scores[0], team(): scores[1]}}
    write_run(tmp_path / "a", results, splits={"kind": "groups"} | splits, test_rows=test_rows)
    assert reported_p(tmp_path) == expected_p(OTHER[:5] - BASE[:5], 1 / 4)
    assert "The 2 repeats split the rows in only 1 way." in prose(tmp_path)


def test_groups_that_are_split_anew_count_in_every_repeat(tmp_path):
    results = {"iris": {alone(): BASE, team("vote"): np.zeros(10), team(): OTHER}}
    write_run(tmp_path / "a", results, splits={"kind": "groups"})
    assert reported_p(tmp_path) == expected_p(OTHER - BASE, 1 / 4)


def test_folds_without_a_score_are_left_out_and_counted(tmp_path):
    auc = np.where(np.arange(10) < 2, np.nan, OTHER / 25)
    results = {"iris": {alone(): BASE, team(): OTHER}}
    write_run(tmp_path / "a", results, auc=np.r_[BASE / 25, auc])
    assert reported_p(tmp_path) == expected_p((OTHER - BASE)[2:], 1 / 4)
    assert comparisons(tmp_path)["mean"][1] == pytest.approx(np.nanmean(auc))
    assert "The AUC is undefined on up to 2 of 10 folds" in prose(tmp_path)
