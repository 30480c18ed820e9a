"""The built-in metrics, by scikit-learn's definitions, to which the tests hold them.

They are written out because each call of scikit-learn's spends a millisecond or more on checks, and a grid
with tuning makes thousands of calls per fold.
"""

from collections.abc import Callable

import numpy as np

from confclass.core.arrays import Floats, Mask
from confclass.metrics import standard
from confclass.metrics.metric import Answers, Metric


def error(answers: Answers) -> float:
    return 100 * np.count_nonzero(answers.predicted != answers.truth) / len(answers.truth)


def accuracy(answers: Answers) -> float:
    return 100 * np.count_nonzero(answers.predicted == answers.truth) / len(answers.truth)


def balanced_error(answers: Answers) -> float:
    if answers.class_weights is None:
        return 100 * (1 - _recalls(answers.counts).mean())
    wrong = answers.predicted != answers.truth
    return standard.balanced_error(wrong[None], answers.truth, answers.class_weights)[0]


def log_loss(answers: Answers) -> float:
    of_actual = answers.support[np.arange(len(answers.truth)), answers.truth]
    return standard.log_loss(of_actual[None])[0]


def brier(answers: Answers) -> float:
    actual = answers.truth[:, None] == np.arange(len(answers.classes))
    squared = ((answers.support - actual) ** 2).sum(axis=1).mean()
    # Two classes miss by the same amount, and the custom is to count it once.
    return squared / 2 if len(answers.classes) == 2 else squared


def auc(answers: Answers) -> float:
    return _against_the_rest(_area_under_roc, answers)


def average_precision(answers: Answers) -> float:
    return _against_the_rest(_mean_precision, answers)


def precision(answers: Answers) -> float:
    return _share_right(answers, answers.counts.sum(axis=0))


def recall(answers: Answers) -> float:
    return _share_right(answers, answers.counts.sum(axis=1))


def f1(answers: Answers) -> float:
    return _share_right(answers, (answers.counts.sum(axis=0) + answers.counts.sum(axis=1)) / 2)


def g_mean(answers: Answers) -> float:
    recalls = _recalls(answers.counts)
    return (recalls ** (1 / len(recalls))).prod() if len(recalls) > 1 else np.nan


def mcc(answers: Answers) -> float:
    rows, actual, named = len(answers.truth), answers.counts.sum(axis=1), answers.counts.sum(axis=0)
    actual_spread = rows**2 - actual @ actual
    named_spread = rows**2 - named @ named
    if actual_spread == 0:
        return np.nan
    if named_spread == 0:  # always naming one class is chance, and leaving such folds out would flatter
        return 0.0
    return (rows * answers.counts.trace() - actual @ named) / np.sqrt(actual_spread * named_spread)


def kappa(answers: Answers) -> float:
    rows = len(answers.truth)
    by_chance = answers.counts.sum(axis=1) @ answers.counts.sum(axis=0) / rows
    return (answers.counts.trace() - by_chance) / (rows - by_chance) if by_chance < rows else np.nan


def cost(answers: Answers) -> float:
    return (answers.counts * answers.costs).sum() / len(answers.truth)


def _recalls(counts: Floats) -> Floats:
    """Of the classes that have rows."""
    sizes = counts.sum(axis=1)
    return counts.diagonal()[sizes > 0] / sizes[sizes > 0]


def _share_right(answers: Answers, totals: Floats) -> float:
    """Right answers over `totals`: of the positive class, or the mean over the classes that occur."""
    right, positive = answers.counts.diagonal(), answers.positive
    if positive is not None:
        return right[positive] / totals[positive] if totals[positive] else np.nan
    occurs = answers.counts.any(axis=0) | answers.counts.any(axis=1)
    shares = np.divide(right, totals, out=np.zeros(len(right)), where=totals > 0)
    return shares[occurs].mean()


def _against_the_rest(area: Callable[[Floats, Floats], float], answers: Answers) -> float:
    """The area under a curve: of the positive class, or the mean over all classes."""
    scored = range(len(answers.classes)) if answers.positive is None else [answers.positive]
    areas = [area(*flagged_from_the_top(answers.support[:, c], answers.truth == c)[1:]) for c in scored]
    return float(np.mean(areas))


def flagged_from_the_top(scores: Floats, is_hit: Mask) -> tuple[Floats, Floats, Floats]:
    """Each distinct score, falling, and the hits and the misses among the rows that reach it."""
    order = np.argsort(-scores)
    falling = scores[order]
    last_of_equals = np.flatnonzero(np.append(falling[1:] != falling[:-1], True))
    hits = is_hit[order].cumsum(dtype=float)[last_of_equals]
    return falling[last_of_equals], hits, last_of_equals + 1 - hits


def _area_under_roc(hits: Floats, misses: Floats) -> float:
    if hits[-1] == 0 or misses[-1] == 0:
        return np.nan
    return float(np.trapezoid(np.append(0, hits), np.append(0, misses))) / (hits[-1] * misses[-1])


def _mean_precision(hits: Floats, misses: Floats) -> float:
    if hits[-1] == 0:
        return np.nan
    return float(np.diff(hits, prepend=0) @ (hits / (hits + misses))) / hits[-1]


BUILT_IN: dict[str, Metric] = {
    metric.name: metric
    for metric in [
        Metric("error", "error", error, higher_is_better=False, unit="%"),
        Metric("accuracy", "accuracy", accuracy, higher_is_better=True, unit="%"),
        Metric("balanced_error", "balanced error", balanced_error, higher_is_better=False, unit="%"),
        Metric("log_loss", "log loss", log_loss, higher_is_better=False, reads_supports=True),
        Metric("brier", "Brier score", brier, higher_is_better=False, reads_supports=True),
        Metric("auc", "AUC", auc, higher_is_better=True, reads_supports=True),
        Metric(
            "average_precision",
            "average precision",
            average_precision,
            higher_is_better=True,
            reads_supports=True,
        ),
        Metric("f1", "F1", f1, higher_is_better=True),
        Metric("precision", "precision", precision, higher_is_better=True),
        Metric("recall", "recall", recall, higher_is_better=True),
        Metric("g_mean", "G-mean", g_mean, higher_is_better=True),
        Metric("mcc", "MCC", mcc, higher_is_better=True),
        Metric("kappa", "kappa", kappa, higher_is_better=True),
        Metric("cost", "cost", cost, higher_is_better=False),
    ]
}
