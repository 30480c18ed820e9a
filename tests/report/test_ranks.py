import numpy as np
import pandas as pd
import pytest
from scipy import stats

from confclass.report.figures.ranks import rank_figure
from confclass.report.rendering.drawing import figure_bytes
from confclass.report.statistics.paired import holm
from confclass.report.statistics.ranks import cliques, rank_tests


def table_of(datasets, shifts, seed=0):
    values = np.random.default_rng(seed).integers(0, 12, (datasets, len(shifts))) + np.array(shifts, float)
    return pd.DataFrame(values, columns=[f"m{index}" for index in range(len(shifts))])


@pytest.mark.parametrize("datasets", [6, 9, 20, 60])
def test_rank_tests_agree_with_scipy(datasets):
    table = table_of(datasets, [0, 3, 1, 6])
    table.iloc[0] = 5  # ties and zero differences are the usual case
    ranking = rank_tests(table)
    assert ranking.friedman == pytest.approx(tuple(stats.friedmanchisquare(*table.to_numpy().T)))
    assert ranking.mean_ranks[table.columns].tolist() == pytest.approx(
        stats.rankdata(table, axis=1).mean(axis=0)
    )
    expected = [
        stats.wilcoxon(table[pair.first], table[pair.second]).pvalue for pair in ranking.pairs.itertuples()
    ]
    assert len(expected) == 6
    assert ranking.pairs["p_value"].tolist() == pytest.approx(expected)
    assert ranking.pairs["p_holm"].tolist() == pytest.approx(holm(np.array(expected)))


def test_few_data_sets_get_ranks_and_counts_but_no_test():
    ranking = rank_tests(pd.DataFrame({"a": [5, 2, 0.1 + 0.2, 1], "b": [4, 1, 0.3, 2]}))
    assert ranking.mean_ranks.to_dict() == {"b": 1.375, "a": 1.625}
    assert ranking.pairs.iloc[0, :5].tolist() == ["b", "a", 2, 1, 1]
    assert ranking.friedman is None
    assert not ranking.pairs_tested


def test_identical_methods_give_p_of_one():
    ranking = rank_tests(pd.DataFrame(dict.fromkeys("abc", range(8))))
    assert ranking.friedman == (0, 1)
    assert ranking.pairs["p_holm"].tolist() == [1, 1, 1]


def test_bars_join_only_methods_that_do_not_differ():
    ranking = rank_tests(table_of(20, [0, 0, 50, 100, 100]))
    assert cliques(ranking) == [(0, 1), (3, 4)]
    ranking.pairs["p_holm"] = [0.01 if pair == 3 else 0.5 for pair in range(10)]  # only first against last
    assert cliques(ranking) == [(0, 3), (1, 4)]


def test_the_diagram_names_each_method_with_its_rank():
    svg = figure_bytes(
        rank_figure(rank_tests(table_of(8, [0, 50]).rename(columns={"m0": "$a$"}))), "svg"
    ).decode()
    assert "$a$ (1.00)" in svg
    assert "m1 (2.00)" in svg
