"""What an ensemble method is: it plans what each member sees."""

from collections import Counter
from typing import ClassVar

import numpy as np

from confclass.classifiers import Classifier
from confclass.core.arrays import Mask
from confclass.core.method import Method
from confclass.core.seeds import Seed
from confclass.core.team import Team
from confclass.core.training import Plan, Training


class Ensemble(Method, abstract=True):
    slot: ClassVar[str] = "ensemble"

    def plan(self, training: Training, rng: np.random.Generator) -> Plan:
        raise NotImplementedError

    def plan_without(self, training: Training, held_back: Mask | None, rng: np.random.Generator) -> Plan:
        """The plan for an inner fold: the same members, none of which sees a row that is held back."""
        return self.plan(training, rng).without(held_back)

    def members(self, columns: int, classes: int) -> int:
        """The size of the team, for one classifier."""
        raise NotImplementedError

    def check(self, columns: int) -> None:
        """Raise an `InputError` if the method cannot work on so many columns."""

    def fit(
        self, classifier: Classifier, training: Training, seed: Seed, held_back: Mask | None = None
    ) -> Team:
        """The team. With `held_back` it is the same team, but for never having seen those rows."""
        teams, times = [], Counter[str]()
        for part in classifier.parts():
            name = part.seed_name
            times[name] += 1  # a classifier listed twice gets two streams
            own = seed.of(name).of(times[name])
            teams.append(self.grow(part, training, held_back, seed.of(self.seed_name).rng(), own))
        return Team.join(teams)

    def grow(
        self,
        classifier: Classifier,
        training: Training,
        held_back: Mask | None,
        rng: np.random.Generator,
        seed: Seed,
    ) -> Team:
        """One classifier's members. `rng` is the ensemble's, and `seed` the classifier's."""
        plan = self.plan_without(training, held_back, rng)
        return Team(classifier.fit(training, plan, seed), plan.columns, np.ones(len(plan)))
