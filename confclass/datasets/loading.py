"""From a dataset mapping to a typed table."""

import glob
import os
import warnings
from collections import defaultdict
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from confclass.datasets.bundled import BUNDLED
from confclass.datasets.column import Column, note_spellings, share_mark
from confclass.datasets.conforming import conform, copies, read_like
from confclass.datasets.dataset import Dataset, NewRows
from confclass.datasets.dates import date_features, learn_dates, read_dates
from confclass.datasets.description import describe, describe_roles, describe_target, describe_types
from confclass.datasets.features import guess_kind, typed, why_no_feature
from confclass.datasets.files import File
from confclass.datasets.grid import Grid, counted, listed
from confclass.datasets.header import HeaderGuess
from confclass.datasets.held_out import with_test
from confclass.datasets.names import class_named
from confclass.datasets.outputs import learn_outputs, offered_outputs, read_outputs, warn_of_reversed
from confclass.datasets.roles import Roles
from confclass.datasets.schema import Feature, Schema
from confclass.datasets.spec import DatasetSpec, Layout
from confclass.datasets.spelling import folded
from confclass.datasets.target import check_classes, labels_of, warn_of_look_alikes, with_class
from confclass.errors import InputError, SpecError, suggest


def load_dataset(dataset: str | os.PathLike[str] | Mapping[str, Any]) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of a bundled name, a file, or a mapping as in a config.

    Numeric columns are floats and the others categories. The rows of a `test` file come last.
    """
    loaded = load(DatasetSpec.parse(dataset), Path())
    for warning in loaded.warnings:
        warnings.warn(warning, stacklevel=2)
    return loaded.features, loaded.target


def load(spec: DatasetSpec, base: Path, aside: Mapping[str, str | int] | None = None) -> Dataset:
    """Paths start at `base`. `aside` names columns that split the rows, by the key that asks for each."""
    aside = aside or {}
    file = File.open(BUNDLED[spec.bundled].path if spec.bundled else _path(str(spec.path), "path", base))
    named = [spec.target, *spec.drop, *spec.categorical, *(spec.numeric or ()), *spec.dates, *aside.values()]
    grid = file.read(
        spec, HeaderGuess({folded(name) for name in named if isinstance(name, str)}, spec.missing)
    )
    if len(grid.columns) < 2:
        raise InputError(f"{grid.source} has only one column ({', '.join(grid.how)}). Set its `separator`.")
    roles = Roles.of(grid, spec, aside)

    column = with_class(grid, roles.target, spec)
    target = labels_of(pd.Series(column.as_levels(), name=roles.target, dtype=object))
    is_stated = roles.target in roles.categorical or grid.declared.get(roles.target) is not None
    check_classes(column, target, is_stated)
    if roles.chosen and not grid.header and pd.api.types.is_numeric_dtype(target):
        grid.warnings.append(
            f"{grid.source} has no header, so its last column is the class. Confirm it with `target`."
        )
    labels, classes = pd.factorize(target, sort=True)
    warn_of_look_alikes(grid, classes.tolist())

    columns = {
        name: Column.of(grid, name, column.rows, spec) for name in grid.columns if name not in roles.drop
    }
    held = {
        key: _aside(Column.of(grid, name, column.rows, spec), key, roles) for key, name in roles.aside.items()
    }
    if "cv.time" in held and held["cv.time"].dtype.kind == "M" and roles.aside["cv.time"] in roles.keep:
        roles.dates = list(
            dict.fromkeys([*roles.dates, roles.aside["cv.time"]])
        )  # as levels, dates tell nothing
    schema = Schema(
        spec=spec,
        columns=list(grid.columns),
        target=roles.target,
        header=grid.header,
        separator=grid.separator,
        classes=classes.tolist(),
        positive=_positive(grid, spec, classes.tolist(), labels),
    )
    taken = {roles.target, *roles.dates, *roles.aside.values()}
    taken -= {roles.aside.get("cv.time")} & roles.keep - set(roles.dates)
    schema.decimal = share_mark([column for name, column in columns.items() if name not in taken])
    free = [column for name, column in columns.items() if name not in taken | roles.saved]
    plain, date_columns = _features(grid, free, spec, roles)
    for name, cells in plain.items():
        schema.features[name] = Feature(levels=list(cells.categories) if cells.dtype == "category" else None)
    times = {}
    for name in roles.dates:
        if name in columns and columns[name].cells:
            times[name], schema.dates[name] = learn_dates(columns[name])
    features = pd.DataFrame(plain | date_features(times, schema.dates), index=target.index)
    if features.empty and not roles.outputs:
        raise InputError(
            f"{grid.source} has no column to learn from, besides the target {roles.target!r}. "
            f"Left out: {'; '.join(grid.left_out) or 'nothing'}. `keep` overrules a guess."
        )
    for member, own in roles.outputs.items():
        schema.outputs[member] = learn_outputs(member, own, columns, schema)
    if outputs := read_outputs(columns, schema):
        grid.warnings += warn_of_reversed(outputs, labels, schema)

    lines = [describe_target(target, roles.chosen), *describe_types(features), *describe_roles(schema)]
    lines += [f"{key}: {cells.name!r}, {counted(cells.nunique(), 'value')}" for key, cells in held.items()]
    dataset = Dataset(
        name=spec.name,
        features=features,
        target=target,
        classes=schema.classes,
        labels=labels,
        rows=column.rows + 1,
        aside=held,
        files=[(file.name, file.sha256)],
        description=describe(grid, features, lines),
        warnings=grid.warnings,
        schema=schema,
        outputs=outputs,
        date_columns=date_columns,
        offered_outputs=offered_outputs(features.select_dtypes(float), schema.classes),
    )
    return with_test(dataset, File.open(_path(spec.test_path, "test", base))) if spec.test_path else dataset


def load_rows(
    source: Path, schema: Schema, copy: Sequence[str] = (), layout: Mapping[str, Any] | None = None
) -> NewRows:
    """Rows to classify, from a file of any format that has the columns that training used."""

    def use(grid: Grid) -> NewRows:
        rows = np.arange(len(grid))
        features, outputs = conform(grid, rows, schema)
        description = describe(grid, features, [])
        return NewRows(features, rows + 1, description, grid.warnings, copies(grid, copy), outputs)

    return read_like(File.open(Path(source)), schema, schema.needed, Layout.checked(layout or {}), use)


def _positive(grid: Grid, spec: DatasetSpec, classes: list[Any], labels: np.ndarray) -> Any:
    try:
        stated = None if spec.positive is None else class_named(spec.positive, classes)
    except InputError as error:
        raise SpecError(f"`positive`: {error}", ("positive",)) from None
    if len(classes) > 2:
        if stated is not None:
            grid.warnings.append(f"`positive` has no effect, as {grid.source} has more than two classes.")
        return None
    return classes[int(2 * labels.sum() <= len(labels))] if stated is None else stated


def _path(written: str, key: str, base: Path) -> Path:
    path = base / os.path.expanduser(written)
    if os.path.exists(path):
        return path
    if key == "path" and not path.suffix and path.name == written:
        message = f"{written!r} is neither a file nor a bundled data set. {suggest(written, BUNDLED)}"
    elif not written.isprintable():  # in double quotes, data\new.csv holds a line break
        message = f"There is no file {written!r}. Write the path with forward slashes, or in single quotes."
    else:
        beside = glob.glob("*", root_dir=path.parent) if os.path.isdir(path.parent) else []
        near = get_close_matches(path.name, beside, n=1)
        hint = f"Did you mean '{near[0]}'?" if near else "A path in a config starts at the config's folder."
        message = f"There is no file {os.path.normpath(path)}. {hint}"
    raise SpecError(message, (key,))


def _aside(column: Column, key: str, roles: Roles) -> pd.Series:
    if (column.codes < 0).any():
        place = column.grid.place(column.rows[column.codes.argmin()])
        raise InputError(f"{place}, column {column.name!r} is empty, but `{key}` needs a value in every row.")
    if key != "cv.time":
        return labels_of(pd.Series(column.as_levels(), name=column.name, dtype=object))
    if column.name in roles.dates or np.isnan(column.values[0]):
        return read_dates(column)[0]
    numbers = pd.Series(column.as_numbers(), name=column.name)
    return numbers if (numbers % 1).any() else numbers.astype(np.int64)


def _features(
    grid: Grid, columns: list[Column], spec: DatasetSpec, roles: Roles
) -> tuple[dict[str, Any], list[str]]:
    """The typed feature columns, and the names of those left out as dates."""
    left_out = defaultdict(list, {"by `drop`": [name for name in grid.columns if name in roles.drop]})
    features, numeric = {}, []
    for column in columns:
        name, kind, is_kept = column.name, roles.kind(grid, column.name), column.name in roles.keep
        if spec.decimal and kind != "categorical" and name not in grid.unused:
            column.check_stated_mark()
        if not column.cells:
            left_out["empty"].append(name)
        elif not is_kept and name in grid.unused:
            left_out[grid.unused[name]].append(name)
        elif not is_kept and (reason := why_no_feature(column, kind)):
            left_out[reason.split(":")[0]].append(name)
            keys = "`dates`, `keep`" if reason == "dates" else "`keep`"
            grid.warnings.append(f"Column {name!r} is left out ({reason}). Name it under {keys} or `drop`.")
        else:
            kind = kind or guess_kind(column)
            features[name] = typed(column, kind)
            numeric += [column] if kind == "numeric" else []
    grid.left_out += [f"{listed(names)} ({reason})" for reason, names in left_out.items() if names]
    note_spellings(grid, numeric)
    return features, left_out["dates"]
