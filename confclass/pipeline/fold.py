"""One training fold's teams, references and measures, each made on first use and only once."""

from copy import copy
from functools import cached_property

import numpy as np

from confclass.confidence import Measure
from confclass.core.outputs import Outputs
from confclass.core.reference import Known, Reference
from confclass.core.seeds import Seed
from confclass.core.training import Training
from confclass.errors import InputError
from confclass.pipeline.setting import ReferenceKind, Setting, TeamKey


class FittedTeam:
    """A team, and its output on the rows that it can be judged on."""

    def __init__(self, setting: Setting, training: Training, known: Known, fold: "Fold") -> None:
        self.setting, self.training, self.known = setting, training, known
        self.seed, self.precedence = fold.seed, fold.training.precedence
        self.team = setting.ensemble.fit(setting.classifier, training, fold.seed)
        self._direct: Outputs | None = None
        self._out_of_fold: Outputs | None = None

    def direct(self) -> Outputs:
        """The team's own output on the reference rows."""
        if self._direct is None:
            self._direct = self.team.outputs(self.known.training.rows, self.precedence)
        return self._direct

    def out_of_fold(self) -> Outputs:
        """Each training row's output from the same team, fitted without that row's inner fold."""
        if self._out_of_fold is None:
            training, logarithmic = self.training, self.team.members.logarithmic
            scores = np.full((training.classes, len(training), len(self.team)), 1 / training.classes)
            folds = training.inner_folds(self.seed)
            for held_back in (folds == fold for fold in np.unique(folds)):
                if not held_back.all():  # with one group only, there is nothing to learn from
                    inner = self.setting.ensemble.fit(self.setting.classifier, training, self.seed, held_back)
                    scores[:, held_back] = inner.members.scores(training.rows.take(held_back))
            self._out_of_fold = Outputs(scores, logarithmic, self.precedence, self.team.sides)
        return self._out_of_fold


class Fold:
    def __init__(self, training: Training, seed: Seed, block_size: int) -> None:
        self.training, self.seed, self.block_size = training, seed, block_size
        self._known = Known(training, block_size)
        self._teams: dict[TeamKey, FittedTeam] = {}
        self._references: dict[tuple[TeamKey, ReferenceKind], Reference] = {}
        self._measures: dict[tuple[Reference, str], Measure] = {}

    def team(self, setting: Setting) -> FittedTeam:
        if setting.team_key not in self._teams:
            seen, known = self._holdout if setting.reference == "holdout" else (self.training, self._known)
            self._teams[setting.team_key] = FittedTeam(setting, seen, known, self)
        return self._teams[setting.team_key]

    def reference(self, setting: Setting) -> Reference:
        key = (setting.team_key, setting.reference or "out_of_fold")
        if key not in self._references:
            fitted = self.team(setting)
            unseen = fitted.direct if key[1] == "holdout" else fitted.out_of_fold
            judge = fitted.direct if key[1] == "training" else unseen
            self._references[key] = Reference(fitted.known, judge, unseen, fitted.team.weights, self.seed)
        return self._references[key]

    def measure(self, reference: Reference, measure: Measure) -> Measure:
        key = (reference, measure.label)
        if key not in self._measures:
            fitted = copy(measure)
            fitted.fit(reference)
            self._measures[key] = fitted
        return self._measures[key]

    @cached_property
    def _holdout(self) -> tuple[Training, Known]:
        held = self.training.holdout(self.seed)
        if not held.any():
            raise InputError(
                "'reference: holdout' needs a class with at least two training rows, or two groups where "
                "groups are set. Use 'reference: training'."
            )
        return self.training.take(~held), Known(self.training.take(held), self.block_size)
