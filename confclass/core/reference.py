"""What measures and combiners read: the reference, on which members are judged, and the rows at hand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from confclass.core.arrays import BLOCK_CELLS, Floats, Integers, Labels, Mask, Profile, read_only, spans
from confclass.core.neighbours import Neighbours, Points
from confclass.core.outputs import Outputs
from confclass.core.seeds import Seed
from confclass.core.training import Training
from confclass.datasets.preparation import Rows

Space = Literal["features", "outputs"]


@dataclass(eq=False)
class Block:
    """Some rows, and the neighbours found for them so far, which all teams and measures share."""

    span: slice
    rows: Rows
    groups: Integers | None = None  # of reference rows, which stay out of their own group's neighbourhood
    found: dict[tuple[Points, int], Neighbours] = field(default_factory=dict)


@dataclass(eq=False)
class Known:
    """The reference rows. Their blocks and their search index serve every team of the fold."""

    training: Training
    block_size: int

    @cached_property
    def points(self) -> Points:
        return Points(self.training.rows.points, groups=self.training.groups)

    @cached_property
    def blocks(self) -> list[Block]:
        rows, groups = self.training.rows, self.training.groups
        return [Block(span, rows.take(span), groups[span]) for span in spans(len(rows), self.block_size)]


@dataclass(eq=False)
class Reference:
    """A team's output on rows whose class is known. Nothing is computed before it is read."""

    known: Known
    judge: Callable[[], Outputs]
    judge_out_of_fold: Callable[[], Outputs]  # the same rows, each by members that have not seen it
    weights: Floats  # (members,): the ensemble method's own
    seed: Seed

    def __post_init__(self) -> None:
        read_only(self.weights)

    @property
    def labels(self) -> Labels:
        return self.known.training.labels

    @property
    def classes(self) -> int:
        return self.known.training.classes

    @property
    def outputs(self) -> Outputs:
        return self.judge()

    @property
    def profile(self) -> Profile:
        return self.outputs.profile

    @cached_property
    def correct(self) -> Floats:
        """(rows, members): 1 where a member is right, else 0."""
        return read_only(self.outputs.backs(self.labels).astype(float))

    @cached_property
    def output_points(self) -> Points:
        return Points(flatten(self.profile), groups=self.known.training.groups)

    def queries(self, *, out_of_fold: bool = False) -> Iterator[tuple["Query", Labels]]:
        """The reference rows in blocks, as if they were new, and their true classes."""
        outputs = self.judge_out_of_fold() if out_of_fold else self.outputs
        for block in self.known.blocks:
            yield Query(block, outputs.normalised().take(block.span), self), self.labels[block.span]


@dataclass(eq=False)
class Query:
    """A block of rows to decide, with the team's output on them. It never holds their true classes."""

    block: Block
    outputs: Outputs
    reference: Reference
    _found: dict[tuple[Points, int], Neighbours] = field(default_factory=dict)

    @property
    def profile(self) -> Profile:
        return self.outputs.profile

    @property
    def everyone(self) -> Mask:
        return np.ones(self.outputs.scores.shape[1:], dtype=bool)

    @cached_property
    def draws(self) -> Floats:
        """(rows, members): random numbers that settle ties between members."""
        return read_only(self.reference.seed.of("ties").draws(self.block.rows, self.outputs.scores.shape[2]))

    def neighbours(self, k: int, space: Space = "features") -> Neighbours:
        """The k nearest reference rows, by their columns or by their decision profiles."""
        by_features = space == "features"
        key = (self.reference.known.points if by_features else self.reference.output_points, k)
        if key not in self._found:
            coordinates = self.block.rows.points if by_features else flatten(self.profile)
            found = self.block.found.get(key) or key[0].nearest(coordinates, k, outside=self.block.groups)
            self._found[key] = Neighbours(
                read_only(found.index), read_only(found.share), read_only(found.squared)
            )
            # Reference blocks last for the whole fold: keeping very wide ties would take rows × rows.
            if by_features and (
                self.block.groups is None or found.index.shape[1] * len(self.reference.labels) <= BLOCK_CELLS
            ):
                self.block.found[key] = found
        return self._found[key]


def flatten(profile: Profile) -> Floats:
    """(rows, members × classes)."""
    return np.ascontiguousarray(profile).reshape(len(profile), -1)
