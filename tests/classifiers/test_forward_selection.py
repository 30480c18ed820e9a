import numpy as np
import pytest
from numpy.testing import assert_allclose

from confclass.classifiers import KDE
from confclass.core.training import Plan
from tests.twins.problems import Problem


@pytest.mark.parametrize("draw", range(3))
def test_forward_selection_is_the_greedy_search_over_fits_without_each_row(draw):
    problem = Problem(("normal", "grid", "levels", "normal"), size=16, classes=2, draw=draw)
    training, test = problem.prepared()
    counts = np.random.default_rng(draw).integers(3, size=(1, 16))

    def fitted(columns, counts):
        return KDE().fit(training, Plan(counts, np.isin(np.arange(4), columns)[None]), problem.seed)

    def loss(columns):
        total = 0
        for row in np.flatnonzero(counts):
            support = fitted(columns, counts * (np.arange(16) != row)).supports(training.rows.take([row]))
            total += counts[0, row] * ((support.ravel() - np.eye(2)[training.labels[row]]) ** 2).sum()
        return total

    chosen = []
    while (
        best := min([chosen, *([*chosen, new] for new in range(4) if new not in chosen)], key=loss)
    ) != chosen:
        chosen = best
    found = KDE(select="forward").fit(training, Plan(counts, np.ones((1, 4), bool)), problem.seed)
    assert len(chosen) < 4
    assert_allclose(found.supports(test), fitted(chosen, counts).supports(test))
