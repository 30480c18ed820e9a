"""One fold of one data set: the task that a worker runs. Arrays only, since a fold may take milliseconds."""

import warnings
from dataclasses import dataclass
from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from confclass.core.seeds import Seed
from confclass.errors import InputError
from confclass.experiment.execution.silence import stdout_to_stderr
from confclass.experiment.planning.tasks import FoldInputs
from confclass.metrics.standard import SUPPORT_DECIMALS, balanced_error, class_weights, log_loss, six_digits
from confclass.pipeline.diversity import diversity
from confclass.pipeline.failures import SettingError


class RunError(RuntimeError):
    """A run that could not finish, through no fault that could be seen beforehand. The exit status is 1."""


@dataclass
class FoldResult:
    """`arrays` has, per setting, members, errors, balanced_error, log_loss and kept.

    If asked for: diversity.MEASURE per team, and predicted, support_actual and support_predicted
    (settings, test rows).
    """

    arrays: dict[str, np.ndarray]
    warnings: list[str]


@cache
def thread_pools() -> ThreadpoolController:
    """Finding the libraries takes longer than a small fold, so it is done once per run and process."""
    return ThreadpoolController()


def run_fold(inputs: FoldInputs, repeat: int, fold: int) -> FoldResult:
    # One thread everywhere: a sum split over threads has other last bits, and threads would fight workers.
    with thread_pools().limit(limits=1), stdout_to_stderr(), warnings.catch_warnings(record=True) as caught:
        try:
            arrays = _compute(inputs, repeat, fold)
        except Exception as error:
            cause = error if isinstance(error, InputError | SettingError) else repr(error)
            raise RunError(f"Data set '{inputs.name}', repeat {repeat}, fold {fold}: {cause}") from error
    return FoldResult(arrays, describe_warnings(caught))


def describe_warnings(caught: list[warnings.WarningMessage]) -> list[str]:
    lines = (f"{item.category.__name__}: {str(item.message).strip()}".splitlines()[0] for item in caught)
    return list(dict.fromkeys(line.rstrip(": ") for line in lines))


def _compute(inputs: FoldInputs, repeat: int, fold: int) -> dict[str, np.ndarray]:
    train, test = inputs.splits.rows(repeat, fold)
    groups = None if inputs.groups is None else inputs.groups[train]
    seed = Seed(inputs.seed, repeat, fold)
    times = None if inputs.times is None else inputs.times[train]
    fitted = inputs.pipeline.fit(
        inputs.table.take(train), inputs.labels[train], inputs.classes, groups, seed, times=times
    )

    truth, members = inputs.labels[test], np.asarray(fitted.members)
    predicted = np.empty((len(members), len(test)), np.int16)
    for_actual, for_predicted = np.empty((2, *predicted.shape))
    kept = np.zeros(len(members))
    supports = []
    correct: dict[tuple[str, str], list[np.ndarray]] = {team: [] for team in inputs.teams}
    for block in fitted.outcomes(inputs.table.take(test), truth=truth):
        actual = truth[block.rows]
        predicted[:, block.rows] = block.predicted
        for_actual[:, block.rows] = block.support[:, np.arange(len(actual)), actual]
        if inputs.flags.predictions:
            chosen = np.take_along_axis(block.support, block.predicted[:, :, None], axis=2)
            for_predicted[:, block.rows] = chosen[:, :, 0]
        if inputs.all_supports:
            supports.append(block.support)
        kept += block.kept.sum(axis=1)
        for team, blocks in correct.items():
            blocks.append(block.correct[team])

    wrong = predicted != truth
    weights = class_weights(inputs.labels, inputs.splits.fold_of[repeat - 1], inputs.classes)
    arrays = {
        "members": members,
        "errors": wrong.sum(axis=1),
        "balanced_error": balanced_error(wrong, truth, weights),
        "log_loss": log_loss(for_actual),
        "kept": kept / len(test),
    }
    if inputs.all_supports:
        support = np.concatenate(supports, axis=1)
        scores = [
            inputs.goal.scores(truth, *answers, weights) for answers in zip(predicted, support, strict=True)
        ]
        arrays = {name: np.array([score[name] for score in scores]) for name in scores[0]} | arrays
        if inputs.flags.predictions:
            arrays["support"] = six_digits(support, SUPPORT_DECIMALS)
    if correct:
        measures = [diversity(np.concatenate(blocks)) for blocks in correct.values()]
        arrays |= {f"diversity.{name}": np.array([team[name] for team in measures]) for name in measures[0]}
    if inputs.flags.predictions:
        arrays["predicted"] = predicted
        arrays["support_actual"] = six_digits(for_actual, SUPPORT_DECIMALS)
        arrays["support_predicted"] = six_digits(for_predicted, SUPPORT_DECIMALS)
    return arrays
