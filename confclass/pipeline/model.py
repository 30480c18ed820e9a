"""Any number of settings, fitted on one training fold and applied to new rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from confclass import limits
from confclass.combiners import Combiner, FilteredMean, Mean, Oracle
from confclass.confidence import Measure
from confclass.confidence.base import confidence_of
from confclass.core.arrays import Confidences, Floats, Integers, Labels, Mask, harden, normalise, spans
from confclass.core.outputs import Outputs
from confclass.core.reference import Block, Query, Reference
from confclass.core.seeds import Seed
from confclass.core.training import Training
from confclass.datasets.preparation import Preparation, Scale
from confclass.datasets.table import Table
from confclass.errors import InputError
from confclass.pipeline.cost import Cost, block_size, cost_of
from confclass.pipeline.fold import Fold
from confclass.pipeline.pairings import check_pairing
from confclass.pipeline.setting import Setting, TeamKey
from confclass.pipeline.steps import Step, steps_of


class SettingError(ValueError):
    """A member, measure or combiner failed. The message names the setting."""


@contextmanager
def _blaming(setting: Setting) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise SettingError(f"{setting} failed with {type(error).__name__}: {error}") from error


class Pipeline:
    def __init__(self, settings: Sequence[Setting], scale: Scale, names: Sequence[Any] = ()) -> None:
        """`names` are the user's labels of the classes; without them, they are 0, 1 and so on."""
        self.settings, self.scale, self.steps = list(settings), scale, steps_of(settings)
        self.names = names

    def check(self, rows: int, columns: int, classes: int) -> list[str]:
        """Refuse what cannot run on a training fold of this size; return what a user should know."""
        notes = []
        for setting in (step.setting for step in self.steps):
            setting.ensemble.check(columns)
            if (members := setting.members(columns, classes)) > limits.MEMBERS:
                raise InputError(
                    f"{setting.key[0]} with {len(setting.classifier.parts())} classifiers has {members:,} "
                    f"members; the limit is {limits.MEMBERS:,}. Lower 'size', or shorten 'members'."
                )
            held = round(rows / 3) if setting.reference == "holdout" else 0
            notes += [note for part in setting.classifier.parts() for note in part.notes(rows - held)]
            notes += setting.measure.notes(held or rows) if setting.measure else []
            notes += check_pairing(setting, self.names or range(classes))
        return list(dict.fromkeys(notes))

    def cost(self, rows: int, test_rows: int, columns: int, classes: int) -> Cost:
        return cost_of(self.settings, rows, test_rows, columns, classes)

    def fit(
        self, table: Table, labels: Labels, classes: int, groups: Integers | None, seed: Seed
    ) -> "FittedPipeline":
        preparation = Preparation.learn(table, self.scale)
        groups = np.arange(len(labels)) if groups is None else groups
        names = self.names or range(classes)
        training = Training(preparation.apply(table), labels.astype(np.intp), classes, groups, names)
        size = block_size([step.setting for step in self.steps], len(labels), len(table.categorical), classes)
        return FittedPipeline(self, preparation, Fold(training, seed, size))


@dataclass(frozen=True, eq=False)
class _FittedStep:
    step: Step
    reference: Reference
    measure: Measure | None
    combiner: Combiner


@dataclass(eq=False)
class Outcome:
    """What every setting makes of a block of rows."""

    rows: slice
    support: Floats  # (settings, rows, classes)
    predicted: Integers  # (settings, rows)
    kept: Floats  # (settings, rows): members that counted
    outputs: dict[TeamKey, Outputs]
    truth: Labels | None

    @cached_property
    def correct(self) -> dict[tuple[str, str], Mask]:
        """Who is right, (rows, members), by ensemble and classifier; a holdout's team only if alone."""
        assert self.truth is not None
        ordered = sorted(self.outputs.items(), key=lambda item: not item[0][2])
        return {key[:2]: outputs.backs(self.truth) for key, outputs in ordered}


class FittedPipeline:
    def __init__(self, pipeline: Pipeline, preparation: Preparation, fold: Fold) -> None:
        self.settings, self.preparation, self.fold = pipeline.settings, preparation, fold
        self.steps = [self._fit(step) for step in pipeline.steps]
        self.members = np.empty(len(self.settings), dtype=int)
        for fitted in self.steps:
            self.members[fitted.step.positions] = len(fitted.reference.weights)

    def _fit(self, step: Step) -> _FittedStep:
        setting = step.setting
        with _blaming(setting):
            reference = self.fold.reference(setting)
            measure = setting.measure and self.fold.measure(reference, setting.measure)
            combiner = copy(setting.combiner or Mean())
            combiner.fit(reference, measure)
        return _FittedStep(step, reference, measure, combiner)

    def outcomes(self, table: Table, truth: Labels | None = None) -> Iterator[Outcome]:
        """Block by block. Only `oracle` and `Outcome.correct` read `truth`."""
        training = self.fold.training
        for block in self._blocks(table):
            known = None if truth is None else truth[block.span]
            support = np.empty((training.classes, len(self.settings), len(block.rows)))
            kept = np.empty(support.shape[1:])
            outputs: dict[TeamKey, Outputs] = {}
            queries: dict[Reference, Query] = {}
            confidences: dict[Measure | None, Confidences] = {}
            for fitted in self.steps:
                setting, reference, measure = fitted.step.setting, fitted.reference, fitted.measure
                with _blaming(setting):
                    if setting.team_key not in outputs:
                        outputs[setting.team_key] = self._outputs(setting, block)
                    query = queries.setdefault(reference, Query(block, outputs[setting.team_key], reference))
                    if measure is None or measure not in confidences:
                        confidences[measure] = confidence_of(measure, query)
                    decided, kept[fitted.step.positions] = _decide(fitted, query, confidences[measure], known)
                    support[:, fitted.step.positions] = np.moveaxis(decided, 2, 0)
            support = normalise(support, axis=0)
            predicted = harden(support, training.precedence).astype(np.intp)
            yield Outcome(block.span, np.moveaxis(support, 0, 2), predicted, kept, outputs, known)

    def queries(self, table: Table) -> Iterator[Query]:
        """The first setting's view of the rows, block by block."""
        first = self.steps[0]
        for block in self._blocks(table):
            yield Query(block, self._outputs(first.step.setting, block), first.reference)

    def _blocks(self, table: Table) -> Iterator[Block]:
        for span in spans(len(table.values), self.fold.block_size):
            yield Block(span, self.preparation.apply(table.take(span)))

    def _outputs(self, setting: Setting, block: Block) -> Outputs:
        return self.fold.team(setting).team.outputs(block.rows, self.fold.training.precedence)


def _decide(
    fitted: _FittedStep, query: Query, confidence: Confidences, truth: Labels | None
) -> tuple[Floats, Floats | int]:
    """Supports (settings of the step, rows, classes), and the members kept."""
    combiner = fitted.combiner
    if isinstance(combiner, FilteredMean) and fitted.step.thresholds is not None:
        return combiner.sweep(query, confidence, fitted.step.thresholds)
    if isinstance(combiner, Oracle):
        if truth is None:
            raise InputError(
                "'oracle' reads the true classes, so it cannot predict. Choose another combiner."
            )
        return combiner.bound(query, truth)[None], confidence.shape[1]
    support, weights = combiner.decide(query, confidence)
    support, shape = np.asarray(support, dtype=float), (len(confidence), query.reference.classes)
    if support.shape != shape or not (support.min() >= 0 and support.max() < np.inf):
        raise ValueError(
            f"a combiner must return finite numbers of at least 0, of shape (rows, classes) = {shape}"
        )
    return support[None], np.count_nonzero(weights, axis=1)
