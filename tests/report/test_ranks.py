import numpy as np
import pandas as pd
import pytest
from scipy import stats

from confclass.report.figures.ranks import rank_figure
from confclass.report.rendering.drawing import figure_bytes
from confclass.report.statistics.paired import holm
from confclass.report.statistics.ranks import against_control, cliques, rank_tests
from confclass.report.statistics.signed_ranks import bayesian_signed_rank, wilcoxon


def table_of(datasets, shifts, seed=0):
    values = np.random.default_rng(seed).integers(0, 12, (datasets, len(shifts))) + np.array(shifts, float)
    return pd.DataFrame(values, columns=[f"m{index}" for index in range(len(shifts))])


@pytest.mark.parametrize("datasets", [6, 20])
def test_rank_tests_agree_with_scipy(datasets):
    table = table_of(datasets, [0, 3, 1, 6])
    table.iloc[0] = 5  # ties and zero differences are the usual case
    ranking = rank_tests(table)
    assert ranking.friedman == pytest.approx(tuple(stats.friedmanchisquare(*table.to_numpy().T)))
    assert ranking.mean_ranks[table.columns].tolist() == pytest.approx(
        stats.rankdata(table, axis=1).mean(axis=0)
    )
    pairs = ranking.pairs
    expected = [wilcoxon((table[pair.first] - table[pair.second]).to_numpy()) for pair in pairs.itertuples()]
    assert len(expected) == 6
    assert pairs["p_holm"].tolist() == pytest.approx(holm(np.array(expected)))


# Table 6 of Demšar (2006): the AUC of four variants of C4.5 on 14 data sets, in thousandths. The paper ranks
# two of its rounded figures for `voting` apart, so one of them has a further digit here.
DEMSAR = -pd.DataFrame(
    {
        "plain": [763, 599, 954, 628, 882, 936, 661, 583, 775, 1000, 940, 619, 972, 957],
        "m": [768, 591, 971, 661, 888, 931, 668, 583, 838, 1000, 962, 666, 981, 978],
        "cf": [771, 590, 968, 654, 886, 916, 609, 563, 866, 1000, 965, 614, 975.1, 946],
        "m+cf": [798, 569, 967, 657, 898, 931, 685, 625, 875, 1000, 962, 669, 975, 970],
    }
)


def test_nemenyi_and_the_test_against_a_control_give_demsars_figures():
    ranking = rank_tests(DEMSAR, "nemenyi")
    assert ranking.mean_ranks.round(3).to_dict() == {"m+cf": 1.964, "m": 2, "cf": 2.893, "plain": 3.143}
    assert ranking.critical_difference == pytest.approx(1.25, abs=0.005)
    # He finds no pair at 0.05, and two at 0.10.
    assert ranking.beside_best() == ["m", "cf", "plain"]
    assert ranking.pairs.query("p_holm < 0.1")[["first", "second"]].to_numpy().tolist() == [
        ["m+cf", "plain"],
        ["m", "plain"],
    ]
    holms = against_control(DEMSAR, "plain", "nemenyi")
    assert holms.to_dict() == pytest.approx({"m+cf": 3 * 0.016, "m": 3 * 0.016, "cf": 0.607}, abs=0.002)


def test_against_a_control_the_family_is_just_its_pairs():
    p_values = [wilcoxon((DEMSAR[name] - DEMSAR["plain"]).to_numpy()) for name in ("m", "cf", "m+cf")]
    assert against_control(DEMSAR, "plain").tolist() == pytest.approx(holm(np.array(p_values)))


def test_wilcoxon_is_exact_with_zeros_and_ties():
    assert wilcoxon(np.array([-1.0, -2, -3, -4, -5, *[0] * 9])) == 0.0625
    generator = np.random.default_rng(0)
    for _ in range(4):
        differences = generator.integers(-2, 5, 9).astype(float)
        every_sign = stats.wilcoxon(differences[differences != 0], method=stats.PermutationMethod())
        assert wilcoxon(differences) == pytest.approx(every_sign.pvalue)
    for datasets in (30, 101):
        differences = generator.normal(0.3, 1, datasets)
        assert wilcoxon(differences) == pytest.approx(stats.wilcoxon(differences).pvalue)


@pytest.mark.parametrize(
    ("rope", "expected"),
    [(3, [[0.996, 0.003, 0.0], [0.573, 0.005, 0.422]]), (10, [[0.671, 0.329, 0.0], [0.167, 0.744, 0.089]])],
)
def test_the_bayesian_signed_rank_test_agrees_with_baycomp(rope, expected):
    """The expected values are baycomp 1.0.3's, from 200,000 draws."""
    differences = DEMSAR[["m", "cf"]].sub(DEMSAR["plain"], axis=0).T.to_numpy()
    assert np.transpose(bayesian_signed_rank(differences, rope)) == pytest.approx(
        np.array(expected), abs=0.012
    )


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
