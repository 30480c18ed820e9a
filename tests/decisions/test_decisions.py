import numpy as np
import pytest

from confclass.decisions import Conformal, Cut, Decided, Decision, Largest, LeastCost, Reject
from confclass.decisions.base import decided_by
from confclass.errors import SpecError
from confclass.metrics import Goal


def two(positive_support):
    return np.column_stack([1 - np.asarray(positive_support), positive_support])


def honest(rows, concentration, seed):
    """Supports that are the true probabilities, and classes drawn from them."""
    rng = np.random.default_rng(seed)
    support = rng.dirichlet(concentration, rows)
    return support, (rng.random((rows, 1)) > support.cumsum(axis=1)).sum(axis=1)


def decide(decision, support, labels, new=None, **goal):
    labels = np.asarray(labels, dtype=int)
    goal = {"positive": 1} | goal if support.shape[1] == 2 else goal
    decision.fit(support, labels, Goal.of(range(support.shape[1]), labels, **goal))
    new = support if new is None else new
    return decided_by(decision, new, new.argmax(axis=1))


def test_largest_keeps_the_top_class():
    assert Largest().decide(two([0.5, 0.5]), np.array([1, 0])).predicted.tolist() == [1, 0]


def test_least_cost_flags_from_the_ratio_of_the_costs():
    decision = LeastCost()
    decided = decide(decision, two([]), [], two([0.1, 0.19, 0.2, 0.21, 0.9]), costs={1: {0: 4}})
    assert decided.predicted.tolist() == [0, 0, 0, 1, 1]  # at 0.2 both cost the same, and the top class stays
    assert not decision.warnings_
    decide(decision, two([]), [])
    assert "Set `costs`" in decision.warnings_[0]


SCORES = [0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.2, 0.1]
LABELS = [1, 0, 1, 1, 0, 0, 1, 0]


@pytest.mark.parametrize(
    ("decision", "flagged", "warning"),
    [
        (Cut(threshold=0.7), 3, ""),
        (Cut(), 4, ""),
        (Cut(min_recall=50), 3, ""),
        (Cut(min_recall=76), 7, ""),
        (Cut(min_precision=75), 4, ""),
        (Cut(min_precision=76), 1, ""),
        (Cut(min_precision=50, min_recall=50), 4, ""),
        (Cut(min_precision=75, min_recall=100), 4, "recall falls short"),
    ],
    ids=str,
)
def test_cut_on_a_worked_example(decision, flagged, warning):
    predicted = decide(decision, two(SCORES), LABELS).predicted
    assert predicted.tolist() == [1] * flagged + [0] * (8 - flagged)
    assert bool(decision.warnings_) == bool(warning) and warning in "".join(decision.warnings_)


def test_cut_flags_nobody_where_the_precision_is_never_reached():
    decision = Cut(min_precision=60)
    assert not decide(decision, two(SCORES), 1 - np.array(LABELS), two([1.0])).predicted.any()
    assert "no row is called positive" in decision.warnings_[0]


@pytest.mark.parametrize("positive", [0, 1])
@pytest.mark.parametrize(
    ("metrics", "judge"), [("f1", "f1"), (["auc", "cost"], "cost"), ("neg_log_loss", "balanced_error")]
)
def test_cut_is_the_best_of_all_thresholds(metrics, judge, positive):
    support, labels = honest(120, [3, 1], seed=1)
    options = {"positive": positive, "costs": {1: {0: 6}}}
    goal = Goal.of([0, 1], labels, judge, **options)
    cuts = [np.where(support[:, positive] >= cut, positive, 1 - positive) for cut in support[:, positive]]
    chosen = decide(Cut(), support, labels, metrics=metrics, **options).predicted
    assert goal.loss(labels, chosen, support) == pytest.approx(
        min(goal.loss(labels, c, support) for c in cuts)
    )


def test_reject_keeps_its_error_on_new_rows_and_answers_nearly_all_that_it_may():
    new, truth = honest(20_000, [0.15] * 3, seed=0)
    scores = [
        decide(Reject(max_error=5), *honest(1000, [0.15] * 3, seed), new).scores(truth)
        for seed in range(1, 21)
    ]
    assert 4 < np.mean([each["answered_error"] for each in scores]) <= 5.2


def test_reject_answers_nothing_on_too_few_rows_however_right_they_are():
    for rows, answers in [(18, False), (19, True)]:
        decision = Reject(max_error=5)
        decided = decide(decision, two(np.linspace(0.6, 1, rows)), [1] * rows)
        assert (decided.answered == answers).all() and (decided.predicted == 1).all()
        assert bool(decision.warnings_) != answers


def test_reject_answers_a_share_and_says_when_ties_prevent_it():
    support, labels = honest(200, [1, 1], seed=2)
    decided = decide(Reject(share=30), support, labels)
    assert decided.answered.sum() == 60
    assert support.max(axis=1)[decided.answered].min() > support.max(axis=1)[~decided.answered].max()
    tied = Reject(share=30)
    assert decide(tied, support.round(), labels).answered.all() and "same top support" in tied.warnings_[0]


@pytest.mark.parametrize("by_class", [False, True])
def test_conformal_covers_as_asked_even_where_supports_are_too_sure(by_class):
    def too_sure(rows, seed):
        support, labels = honest(rows, [3, 2, 0.5], seed)
        return support**3 / (support**3).sum(axis=1, keepdims=True), labels

    new, truth = too_sure(10_000, 0)
    sets = np.array([decide(Conformal(by_class=by_class), *too_sure(500, s), new).sets for s in range(1, 31)])
    covered = sets[:, np.arange(len(truth)), truth]
    assert sets[:, np.arange(len(truth)), new.argmax(axis=1)].all()
    assert 0.89 < covered.mean() < 0.915
    assert (covered[:, truth == 2].mean() > 0.885) == by_class


def test_conformal_puts_a_class_that_is_too_small_in_every_set():
    decision = Conformal(by_class=True)
    labels = np.array([0] * 50 + [1] * 8)
    assert decide(decision, two(labels * 1.0), labels, two([0.0, 1.0])).sets.tolist() == [[1, 1], [0, 1]]
    assert "class '1' has fewer than 9" in decision.warnings_[0]


def test_what_a_decision_adds_to_the_tables():
    sets = np.array([[1, 1, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]], dtype=bool)
    decided = Decided(np.array([0, 1, 2, 1]), np.array([True, True, False, False]), sets)
    scores = decided.scores(np.array([1, 1, 0, 0]))
    assert scores == {"answered": 50, "answered_error": 50, "set_coverage": 75, "set_size": 1.5}
    assert decided.columns(["a", "b", 3])["set"].tolist() == ["a|b", "b", "3", "a|b"]
    assert decided.mask(3).sum(axis=1).tolist() == [2, 1, 0, 0]
    assert np.isnan(Decided(np.array([0]), np.array([False])).scores(np.array([0]))["answered_error"])


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("reject", "either 'max_error' or 'share'"),
        ({"method": "reject", "max_error": 5, "share": 50}, "either 'max_error' or 'share'"),
        ({"method": "conformal", "coverage": 0.9}, "in percent. Write 90"),
        ({"method": "cut", "threshold": 0.3, "min_recall": 80}, "one or the other"),
        ({"method": "cut", "min_recall": 0.9}, "in percent. Write 90"),
        ({"method": "cut", "min_precision": 0.8}, "in percent. Write 80"),
        ({"method": "reject", "share": 0.75}, "in percent. Write 75"),
        ("cut", "for two classes, and there are 3"),
        ("conformel", "Did you mean 'conformal'"),
    ],
)
def test_a_decision_that_cannot_work_is_refused(spec, message):
    with pytest.raises(SpecError, match=message):
        Decision.build(spec).check(Goal.of(range(3), np.arange(3)))


@pytest.mark.parametrize(
    "result", [np.array([0]), Decided(np.array([2])), Decided(np.array([0]), np.array([1]))]
)
def test_a_users_decision_is_held_to_its_shapes(result):
    class Own(Decision):
        def decide(self, support, top):
            return result

    with pytest.raises(ValueError, match="must return Decided"):
        decided_by(Own(), two([0.2]), np.array([0]))
