import pandas as pd
import pytest

from confclass.results.tables import KEY
from tests.report.folders import alone, prose, suite, team, write_run, write_sweep

pytestmark = pytest.mark.usefixtures("without_page")


THREE = [(alone(), 0), (team(), -5), (team("vote"), 0.01), (team("oracle"), -8)]


def test_ranks_and_tests_leave_out_the_oracle(tmp_path):
    write_run(tmp_path / "a", suite(8, THREE))
    text = prose(tmp_path).partition("Across data sets")[2]
    assert "the best mean rank of 3 settings is 1.00, with mean; every other setting differs" in text
    assert "chi-squared 16.00, p = 0.00034" in text
    assert "tells apart 3 of 3 pairs" in text
    assert "mean 1.00 13.25 33.75 8/0/0 0.016 1.00 0.00 0.00" in text
    assert "vote 3.00 20.01 -0.07 0/0/8 0.016 0.00 1.00 0.00" in text
    assert "mean rank 2.00 1.00 3.00 win/tie/loss baseline 8/0/0 0/0/8 significant 8/0/0 0/8/0 *" in text


def test_too_few_data_sets_are_said_to_be(tmp_path):
    write_run(tmp_path / "a", suite(3, THREE))
    text = prose(tmp_path)
    assert "too few data sets" in text
    assert "mean single 3/0/0" in text
    assert "chi-squared" not in text


def test_runs_are_ranked_together_only_on_the_same_folds(tmp_path):
    write_run(tmp_path / "a", suite(3, THREE[:1]))
    write_run(tmp_path / "b", suite(3, THREE[1:2]), folds_hash="other")
    assert "nothing is ranked" in prose(tmp_path)
    write_run(tmp_path / "c", suite(2, THREE[2:3]))
    assert "Over 2 data sets, the best mean rank of 2 settings" in prose(tmp_path)


def test_the_same_data_on_other_folds_is_not_a_second_data_set(tmp_path):
    write_run(tmp_path / "a", suite(3, THREE))
    write_run(tmp_path / "b", suite(3, THREE), folds_hash="other")
    text = prose(tmp_path)
    assert "Over 3 data sets" in text
    assert "already counted: set0 (run b)" in text


def test_swept_thresholds_are_not_ranked(tmp_path):
    for name in ("pima", "balance"):
        write_sweep(tmp_path / name, name, {0.3: 15, 0.7: 18})
    assert "the best mean rank of 3 settings is 1.00, with filtered_mean(threshold=auto)" in prose(tmp_path)


def test_published_figures_stand_beside_ours(tmp_path):
    keys = [
        ("pima", *team()[:-1], 21),
        ("pima", *team("filtered_mean(threshold=best)", "local_accuracy")[:-1], 14),
    ]
    published = pd.DataFrame(keys, columns=[*KEY[:-1], "published"]).assign(source="A paper", note="")
    write_sweep(tmp_path / "a", "pima", {0.3: 15, 0.7: 18}, published=published)
    assert "mean 20.00 21.00 -1.00 filtered_mean(threshold=best) 15.00 * 14.00 +1.00" in prose(tmp_path)
    assert "published" not in prose(tmp_path, "--metric", "log_loss")


def test_a_shortlist_run_again_on_other_folds_makes_no_second_ranking(tmp_path):
    write_run(tmp_path / "a", suite(3, THREE))
    write_run(tmp_path / "b", suite(1, THREE[:2]), folds_hash="other")
    text = prose(tmp_path)
    assert text.count("the best mean rank") == 1
    assert "Over 3 data sets, the best mean rank of 3 settings" in text
