"""A fitted team."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from confclass.core.arrays import Floats, Integers, Mask, Scores, softmax
from confclass.core.outputs import NO_PICK, Outputs
from confclass.core.training import Training
from confclass.datasets.preparation import Rows


class Answers(NamedTuple):
    """All that some members say of some rows. The fields are those of `Outputs`."""

    scores: Scores
    picks: Integers | None = None
    absent: Mask | None = None


class Members(ABC):
    """What a classifier makes of a plan."""

    logarithmic: ClassVar[bool] = False  # whether scores are logarithms of supports, not yet normalised

    @abstractmethod
    def scores(self, rows: Rows) -> Scores: ...

    def answers(self, rows: Rows) -> Answers:
        """The scores. Members that have a `predict` of their own, or rows without output, add those."""
        return Answers(self.scores(rows))

    def left_out(self, training: Training) -> Scores | None:
        """Scores on the training rows, each as if it had not been seen; None if that needs another fit."""
        return None

    def supports(self, rows: Rows) -> Scores:
        return self.as_supports(self.scores(rows))

    def as_supports(self, scores: Scores) -> Scores:
        return softmax(scores, axis=0) if self.logarithmic else scores


@dataclass(eq=False)
class Joined(Members):
    """Members that were fitted apart, side by side."""

    parts: Sequence[Members]

    def scores(self, rows: Rows) -> Scores:
        return self.answers(rows).scores

    def answers(self, rows: Rows) -> Answers:
        said = [part.answers(rows) for part in self.parts]
        supports = [part.as_supports(each.scores) for part, each in zip(self.parts, said, strict=True)]
        return side_by_side(
            [each._replace(scores=shares) for each, shares in zip(said, supports, strict=True)]
        )


def side_by_side(said: Sequence[Answers]) -> Answers:
    """The answers of several groups of members to the same rows, as those of one team."""

    def joined(arrays: list[np.ndarray | None], filler: int | bool) -> np.ndarray | None:
        if all(array is None for array in arrays):
            return None
        shapes = [each.scores.shape[1:] for each in said]
        pairs = zip(arrays, shapes, strict=True)
        return np.hstack([np.full(shape, filler) if array is None else array for array, shape in pairs])

    return Answers(
        np.concatenate([each.scores for each in said], axis=2),
        joined([each.picks for each in said], NO_PICK),
        joined([each.absent for each in said], False),
    )


@dataclass(frozen=True, eq=False)
class Team:
    members: Members
    columns: Mask  # (members, columns)
    weights: Floats  # (members,): the ensemble method's own, or 1
    sides: Mask | None = None  # (members, classes), where each member learns a two-way split of the classes

    def __len__(self) -> int:
        return len(self.columns)

    @classmethod
    def join(cls, teams: Sequence["Team"]) -> "Team":
        if len(teams) == 1:
            return teams[0]
        sides = [team.sides for team in teams if team.sides is not None]
        return cls(
            Joined([team.members for team in teams]),
            np.concatenate([team.columns for team in teams]),
            np.concatenate([team.weights for team in teams]),
            np.concatenate(sides) if sides else None,
        )

    def outputs(self, rows: Rows, precedence: Integers) -> Outputs:
        said = self.members.answers(rows)
        return Outputs(said.scores, self.members.logarithmic, precedence, self.sides, said.picks, said.absent)
