"""Rank tests on a table of data sets × methods, in which lower is better (Demšar 2006)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from confclass.report.statistics.paired import ALPHA, DECIMALS, Floats, holm

FEWEST_DATASETS = 6  # with five, even a method that wins on all has a Wilcoxon p of 0.0625
MOST_PAIRED = 20  # methods; Holm's correction over more pairs leaves next to no power
_MOST_PERMUTED = 13  # data sets; SciPy's bound


@dataclass
class Ranking:
    datasets: int
    mean_ranks: pd.Series  # by method, the best first
    friedman: tuple[float, float] | None  # χ² and p; None with two methods or too few data sets
    pairs: pd.DataFrame  # first, second, wins, ties, losses, p_value, p_holm; no rows past MOST_PAIRED

    @property
    def pairs_tested(self) -> bool:
        return bool(self.pairs["p_holm"].notna().any())


def rank_tests(table: pd.DataFrame) -> Ranking:
    """Mean ranks, Friedman's test, and Wilcoxon's test of every pair with Holm's correction."""
    table = table.round(DECIMALS)
    datasets, methods = table.shape
    enough = datasets >= FEWEST_DATASETS
    mean_ranks = table.rank(axis=1).mean().sort_values(kind="stable")

    rows = []
    for first, second in combinations(mean_ranks.index, 2) if methods <= MOST_PAIRED else []:
        difference = (table[first] - table[second]).to_numpy().round(DECIMALS)
        counts = (difference < 0).sum(), (difference == 0).sum(), (difference > 0).sum()
        rows.append((first, second, *counts, _wilcoxon(difference) if enough else np.nan))
    pairs = pd.DataFrame(rows, columns=["first", "second", "wins", "ties", "losses", "p_value"])
    pairs["p_holm"] = holm(pairs["p_value"].to_numpy(float))
    return Ranking(datasets, mean_ranks, _friedman(table) if enough and methods > 2 else None, pairs)


def cliques(ranking: Ranking) -> list[tuple[int, int]]:
    """The longest runs of methods, as first and last place in rank order, in which no pair differs."""
    place = {name: position for position, name in enumerate(ranking.mean_ranks.index)}
    differing = ranking.pairs[ranking.pairs["p_holm"] < ALPHA]
    apart = [(place[pair.first], place[pair.second]) for pair in differing.itertuples()]
    runs: list[tuple[int, int]] = []
    for start in range(len(place)):
        end = min((second for first, second in apart if first >= start), default=len(place)) - 1
        if end > start and (not runs or end > runs[-1][1]):
            runs.append((start, end))
    return runs


def _friedman(table: pd.DataFrame) -> tuple[float, float]:
    if (table.nunique(axis=1) == 1).all():
        return 0.0, 1.0
    result = stats.friedmanchisquare(*table.to_numpy().T)
    return float(result.statistic), float(result.pvalue)


def _wilcoxon(difference: Floats) -> float:
    if not difference.any():
        return 1.0
    if len(difference) <= _MOST_PERMUTED:
        # The test drops zeros anyway. Seeing one, SciPy would try every sign pattern to reach the same p.
        difference = difference[difference != 0]
    return float(stats.wilcoxon(difference).pvalue)
