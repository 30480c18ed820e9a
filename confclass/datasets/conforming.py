"""Read a second file, of test rows or of rows to classify, by the columns and types of the first."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from confclass.datasets.column import Column, note_spellings, share_mark
from confclass.datasets.dates import date_features, read_dates
from confclass.datasets.features import level_names
from confclass.datasets.files import File
from confclass.datasets.grid import Grid, counted, listed
from confclass.datasets.header import HeaderGuess
from confclass.datasets.names import Names
from confclass.datasets.outputs import read_outputs
from confclass.datasets.saved_outputs import SavedOutputs
from confclass.datasets.schema import Schema
from confclass.datasets.spec import Layout
from confclass.datasets.spelling import folded, level, loosely
from confclass.errors import InputError, suggest

Result = TypeVar("Result")


def read_like(
    file: File, schema: Schema, needed: Sequence[str], own: Layout, use: Callable[[Grid], Result]
) -> Result:
    """Give `use` the file's grid, under the first file's column names.

    The keys of the config describe the first file. This one may be saved otherwise, so it is guessed
    afresh, and the keys are tried only if that fails. Its `own` keys always hold.
    """
    spec = schema.spec
    guess = HeaderGuess({folded(name) for name in schema.columns}, spec.missing, schema.header, schema.words)
    afresh = spec.model_copy(update=dict.fromkeys(Layout.model_fields))
    if spec.encoding and file.is_text() and file.encoding() == "cp1252":  # all code pages look alike
        afresh = afresh.model_copy(update={"encoding": spec.encoding})
    attempts = [afresh] if afresh == spec else [afresh, spec]
    if spec.sheet is not None:  # a workbook with that sheet is of the same kind
        attempts.insert(0, afresh.model_copy(update={"sheet": spec.sheet}))
    if len(needed) == 1 and schema.header:  # a lone column has no separator, whatever its cells hold
        attempts.insert(0, afresh.model_copy(update={"separator": "\t", "header": True}))
    stated = own.model_dump(include=set(Layout.model_fields), exclude_none=True)
    errors = []
    for attempt in attempts:
        try:
            return use(_renamed(file.read(attempt.model_copy(update=stated), guess), schema, needed))
        except InputError as error:
            errors.append(error)
    fault = errors[attempts.index(afresh)]
    if any(f"`{key}" in str(fault) for key in Layout.model_fields):
        raise InputError(
            f"{fault} This file takes such a key from `--layout KEY=VALUE`, or a mapping under `test`."
        )
    raise fault


def conform(grid: Grid, rows: np.ndarray, schema: Schema) -> tuple[pd.DataFrame, SavedOutputs | None]:
    """The rows with the training data's features, and their saved outputs. Unseen levels are kept."""
    known = {name: feature.levels for name, feature in schema.features.items() if feature.levels is not None}
    columns = {name: Column.of(grid, name, rows, schema.spec, known.get(name, ())) for name in schema.needed}
    measured = [column for name, column in columns.items() if name not in schema.dates]
    share_mark(measured, schema.decimal if grid.separator == schema.separator else None)
    typed: dict[str, Any] = {}
    for name in schema.features:
        column = columns[name]
        if name in known:
            levels = column.as_levels(respelled(column, level_names(column), known[name], "level"))
            typed[name] = levels.set_categories(sorted({*known[name], *levels.categories}))
        else:
            typed[name] = column.as_numbers()
    note_spellings(grid, [columns[name] for name in schema.features if name not in known])
    times = {name: read_dates(columns[name], learned.format)[0] for name, learned in schema.dates.items()}
    features = pd.DataFrame(typed | date_features(times, schema.dates), index=pd.RangeIndex(len(rows)))
    return features, read_outputs(columns, schema)


def copies(grid: Grid, wanted: Sequence[str]) -> dict[str, list[str]]:
    """The cells of columns that are to be passed through, by the file's own names."""
    lookup, copied = Names(grid.as_written), {}
    for written in wanted:
        if (name := lookup.find(written)) is None:
            raise InputError(
                f"{grid.source} has no column {written!r} to copy. {suggest(written, lookup.names)}"
            )
        copied[name] = [cell if isinstance(cell, str) else level(cell) for cell in grid.as_written[name]]
    return copied


def respelled(column: Column, names: list[str], known: Collection[str], noun: str) -> list[str]:
    """Each name as the training data spells it, where only one of its names comes close."""
    close: dict[object, str | None] = {}
    for name in known:
        close[loosely(name)] = None if loosely(name) in close else name
    exact = set(known)
    spelled = [name if name in exact else close.get(loosely(name)) or name for name in names]
    where = f"{column.grid.source}, column {column.name!r}"
    if changed := [f"{old!r} as {new!r}" for old, new in zip(names, spelled, strict=True) if old != new]:
        column.grid.warnings.append(f"{where}: read {listed(changed, 4)}, as in the training data.")
    if unseen := sorted(set(spelled) - exact):
        column.grid.warnings.append(f"{where}: the training data has no {noun} {listed(map(repr, unseen))}.")
    return spelled


def _renamed(grid: Grid, schema: Schema, needed: Sequence[str]) -> Grid:
    names, lookup = list(grid.columns), Names(grid.columns)
    found = {name: lookup.by_name(name) for name in schema.columns}
    # Where the first file has both `a` and `A`, neither may stand in for the other.
    found = {name: own for name, own in found.items() if own == name or own not in found}
    if not grid.header or (not schema.header and not all(found.get(name) for name in needed)):
        found = dict(_by_position(grid, schema, needed))
    columns = {name: grid.columns[own] for name, own in found.items() if own is not None}
    if grid.sparse:
        columns = {name: np.zeros(len(grid)) for name in needed if name.isdigit()} | columns
    if absent := [name for name in needed if name not in columns]:
        raise InputError(
            f"{grid.source} has no column {listed(map(repr, absent))}, which the training data has. "
            f"Its columns are {listed(names, 12)}."
        )
    used = {found.get(name) for name in needed}
    unmatched = set(names) - set(found.values())
    if twice := [name for name in names if name in used and f"{name} (2)" in unmatched]:
        raise InputError(f"{grid.source} has more than one column named {listed(twice)}. Keep one.")
    if extra := [name for name in names if name not in used]:
        grid.left_out.append(f"{listed(extra)} (not used in training)")
    grid.declared = {name: grid.declared[own] for name, own in found.items() if own in grid.declared}
    grid.columns, grid.as_written = columns, grid.columns
    return grid


def _by_position(grid: Grid, schema: Schema, needed: Sequence[str]) -> dict[str, str]:
    """Without names, the file must have all the first file's columns, all but the target, or those needed."""
    if grid.header:
        names = [name for name in grid.columns if grid.unused.get(name) != "an unnamed index"]
    else:  # an empty last column may be a missing cell, or a separator at each line's end
        names = [f"column {position + 1}" for position in range(len(grid.columns) + grid.spare)]
    wanted = set(needed)
    layouts = [
        schema.columns,
        [name for name in schema.columns if name != schema.target or name in wanted],
        [name for name in schema.columns if name in wanted],
    ]
    fits = [
        dict(zip(layout, names, strict=False))
        for layout in layouts
        if len(names) - grid.spare * (not grid.header) <= len(layout) <= len(names)
    ]
    if len({tuple(fit[name] for name in needed) for fit in fits}) != 1:
        raise InputError(
            f"{grid.source} has {counted(len(names), 'column')}, and no names that match them to the "
            f"{len(schema.columns)} of the training data. Give it a header with {listed(needed, 12)}."
        )
    grid.columns |= {
        name: np.full(len(grid), "", dtype=object) for name in fits[0].values() if name not in grid.columns
    }
    grid.how.append("columns matched by position")
    return fits[0]
