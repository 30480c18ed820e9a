"""Short ways to name settings: what they share is said once, and a long label gets a short name."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pandas as pd

from confclass.report.rendering.document import Cell, Table

# From the outermost to the innermost. `variant` tells apart two runs' settings that have one key.
PARTS = ["dataset", "variant", "ensemble", "classifier", "reference", "confidence", "combiner"]
METHODS = ["ensemble", "classifier", "confidence", "combiner"]
LONGEST = 45
BOUND_NOTE = (
    "oracle reads the test labels: it is a bound on what choosing members can do, and is never ranked."
)


def method(label: str) -> str:
    """A label without its parameters."""
    return label.partition("(")[0]


def is_bound(combiner: str) -> bool:
    return method(combiner) == "oracle"


def telling_parts(settings: pd.DataFrame) -> list[str]:
    """The parts of the key in which these settings differ, not counting where a part doesn't apply."""
    parts = [part for part in PARTS if part in settings]
    telling = [part for part in parts if len(set(settings[part]) - {""}) > 1]
    needed = ["combiner"] if "combiner" in parts and settings["combiner"].map(is_bound).any() else []
    telling = [part for part in parts if part in telling + needed]
    named = settings[telling].ne("").any(axis=1).all()
    if named and len(settings[telling].drop_duplicates()) == len(settings[parts].drop_duplicates()):
        return telling
    return [part for part in parts if settings[part].nunique() > 1 or part in needed]


class Names:
    """The names of one printout. A label of more than LONGEST characters becomes `mixed#1`, `mixed#2`..."""

    def __init__(self, settings: pd.DataFrame) -> None:
        self.short: dict[str, str] = {}
        seen: Counter[str] = Counter()
        for part in ["dataset", *METHODS]:
            for label in settings[part].unique() if part in settings else []:
                if len(label) > LONGEST and label not in self.short:
                    stem = method(label)[: LONGEST - 15]
                    seen[stem] += 1
                    self.short[label] = f"{stem}#{seen[stem]}"

    def __call__(self, label: str) -> str:
        return self.short.get(label, label)

    def legend(self) -> list[str]:
        return [f"{short} = {label}" for label, short in self.short.items()]

    def settings(self, settings: pd.DataFrame) -> list[str]:
        """A name for each setting, of the parts that tell it from the others."""
        parts = telling_parts(settings) or [part for part in METHODS if part in settings]
        return [" + ".join(self(label) for label in row if label) for row in settings[parts].to_numpy()]

    def table(
        self,
        title: str,
        settings: pd.DataFrame,
        columns: Mapping[str, Sequence[Cell]] | Sequence[tuple[str, Sequence[Cell]]],
        notes: Sequence[str] = (),
    ) -> Table:
        """A row per setting. Columns that are wholly empty are left out."""
        present = [part for part in PARTS if part in settings and settings[part].ne("").any()]
        parts = telling_parts(settings) or [part for part in present if part in METHODS][-1:]
        shared = [
            f"{part}: {self(max(settings[part]))}{'' if min(settings[part]) else ' where used'}"
            for part in present
            if part not in parts
        ]
        keys = [
            (
                part,
                [
                    Cell(self._marked(label) if part == "combiner" else self(label))
                    for label in settings[part]
                ],
            )
            for part in parts
        ]
        pairs = columns.items() if isinstance(columns, Mapping) else columns
        shown = [*keys, *((name, cells) for name, cells in pairs if any(cell.text for cell in cells))]
        rows = [list(row) for row in zip(*(cells for _, cells in shown), strict=True)]
        bound = [BOUND_NOTE] if "combiner" in parts and settings["combiner"].map(is_bound).any() else []
        return Table(title, [name for name, _ in shown], rows, len(parts), shared, [*notes, *bound])

    def _marked(self, combiner: str) -> str:
        return f"{combiner} (bound)" if is_bound(combiner) else self(combiner)
