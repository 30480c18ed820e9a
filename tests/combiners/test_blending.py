import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import minimize

from tests.twins.staging import combined, query_of, stages


def raised(supports, exponent):
    amounts = (np.array(supports) + 0.001) ** exponent
    return amounts / amounts.sum(axis=-1, keepdims=True)


def twin(judged, labels, profile, shrinkage):
    """The calibrated profile and the learned weights, by plain loops and a general solver."""
    members, truth = range(judged.shape[1]), np.eye(judged.shape[2])[labels]
    grid = [2 ** (step / 2) for step in range(-6, 7)]
    exponents = [min(grid, key=lambda t: ((raised(judged[:, m], t) - truth) ** 2).sum()) for m in members]
    known, new = (np.stack([raised(p[:, m], exponents[m]) for m in members], 2) for p in (judged, profile))
    weights = minimize(
        lambda w: (((known @ w - truth) ** 2).sum() + shrinkage * w @ w) / len(labels),
        np.full(len(members), 1 / len(members)),
        method="SLSQP",
        bounds=[(0, 1)] * len(members),
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
        tol=1e-14,
    ).x
    return new, weights


@given(stages(coarse=False), st.sampled_from([0.1, 3, 100]), st.sampled_from([0, 1, 2]))
def test_blend_agrees_with_its_twin(stage, shrinkage, power):
    new, weights = twin(stage.reference.profile, stage.problem.labels, stage.query.profile, shrinkage)
    local = weights * stage.confidence**power
    expected = np.einsum("rcm,rm->rc", new, local) / local.sum(axis=1, keepdims=True)
    spec = {"method": "blend", "shrinkage": shrinkage, "power": power}
    assert_allclose(combined(spec, stage.query, stage.confidence)[0], expected, atol=1e-4)


def test_a_member_that_is_always_sure_and_right_four_times_in_five_is_softened_to_that():
    judged = [[[1, 0]]] * 40 + [[[0, 1]]] * 10
    support, _ = combined("blend", query_of([[[1, 0]]], judged=judged, labels=[0] * 50))
    assert support[0, 0] == pytest.approx(0.8, abs=0.04)


def test_identical_members_share_their_weight():
    judged = [[[0.7, 0.3]] * 3, [[0.4, 0.6]] * 3]
    _, weights = combined("blend", query_of(judged[:1], judged=judged, labels=[0, 1]))
    assert_allclose(weights, [[1 / 3] * 3])


def test_a_member_without_a_learned_weight_stays_out_when_it_alone_is_confident():
    # The second errs wherever the first does, and on many other rows.
    right, wrong = [0.9, 0.1], [0.1, 0.9]
    judged = [[right, right]] * 700 + [[right, wrong]] * 200 + [[wrong, wrong]] * 100
    query = query_of([[right, wrong]], judged=judged, labels=[0] * 1000)
    support, weights = combined({"method": "blend", "shrinkage": 0.001}, query, [[0, 1]])
    assert_allclose(weights, [[1, 0]])
    assert support[0, 0] > 0.8


@given(stages(coarse=False), st.sampled_from([0.5, 3]))
def test_a_temperature_raises_the_supports_to_its_inverse(stage, temperature):
    plain = combined("blend", stage.query, stage.confidence)[0] ** (1 / temperature)
    support, _ = combined({"method": "blend", "temperature": temperature}, stage.query, stage.confidence)
    assert_allclose(support, plain / plain.sum(axis=1, keepdims=True))


def test_the_automatic_temperature_sharpens_a_mean_of_independent_members():
    # Each member is calibrated and their evidence is independent, so the mean is too unsure.
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=1200)
    second = 1 / (1 + np.exp(-rng.normal(labels[:, None] - 0.5, 1, (1200, 4))))
    profile = np.stack([1 - second, second], axis=2)
    query = query_of(profile[600:], judged=profile[:600], labels=labels[:600])

    def log_loss(temperature):
        support, _ = combined({"method": "blend", "temperature": temperature}, query)
        return -np.log(support[np.arange(600), labels[600:]]).mean()

    assert log_loss("auto") < log_loss(1) - 0.1
    assert log_loss("auto") < min(map(log_loss, [0.2, 0.25, 0.3, 0.4])) + 0.01


def test_two_rows_that_are_right_do_not_make_the_team_certain():
    judged = [[[0.52, 0.48]], [[0.48, 0.52]]]
    support, _ = combined({"method": "blend", "temperature": "auto"}, query_of(judged, judged, [0, 1]))
    assert 0.6 < support[0, 0] < 0.8
