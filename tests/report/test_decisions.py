"""Decisions that leave a metric as it was must not count as further settings."""

import numpy as np
import pandas as pd
import pytest

from confclass.metrics import BUILT_IN
from confclass.results.tables import KEY, read_table
from tests.report.folders import prose, suite, summary_of, team, write_run

pytestmark = pytest.mark.usefixtures("without_page")


def write_decisions(folder, decision, failing=()):
    """Three combiners on four data sets, each under `largest` and another decision with the same scores."""
    results = suite(4, [(team(), 0), (team("vote"), -5), (team("max"), 1)])
    for name in failing:
        results[name][team("max")][:] = np.nan
    write_run(folder.with_name(".plain"), results)
    plain = read_table(folder.with_name(".plain") / "folds.csv")
    plain["auc"] = 1 - plain["error"] / 100

    def twice(table):
        return pd.concat([table.assign(decision=name) for name in ("largest", decision)], ignore_index=True)

    summary = twice(summary_of(plain))
    if decision == "reject":
        summary["answered_mean"] = np.where(
            (summary["decision"] == decision) & summary["error_mean"].notna(), 80, np.nan
        )
    failures = summary.loc[summary["error_mean"].isna(), [*KEY, "decision"]].assign(message="It broke.")
    manifest = {"format": 2, "metrics": [BUILT_IN["auc"].record()]}
    write_run(folder, results, manifest=manifest, folds=twice(plain), summary=summary, failures=failures)


@pytest.mark.parametrize(("metric", "settings"), [("auc", 3), ("log_loss", 3), ("error", 6)])
def test_a_metric_of_the_supports_is_ranked_once_for_all_decisions(tmp_path, metric, settings):
    write_decisions(tmp_path / "a", "least_cost")
    text = prose(tmp_path, "--metric", metric)
    assert f"the best mean rank of {settings} settings" in text
    assert ("No decision changes" in text) == (settings == 3)


def test_a_failure_under_reject_makes_no_second_ranking(tmp_path):
    write_decisions(tmp_path / "a", "reject", failing=["set0", "set1"])
    text = prose(tmp_path, "--metric", "error")
    assert text.count("the best mean rank") == 1
    assert "Over 4 data sets, the best mean rank of 2 settings" in text


@pytest.mark.parametrize("decision", ["reject", "least_cost"])
def test_a_decision_that_is_kept_alone_is_ranked(tmp_path, decision):
    write_decisions(tmp_path / "a", decision)
    assert "the best mean rank of 3 settings is 1.00, with vote" in prose(tmp_path, "--only", decision)
