"""Finding the finished runs under a path, and reading them."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, ValidationError

from confclass.errors import InputError
from confclass.results.tables import FORMAT, KEY, read_table, unguard

METRICS = ["error", "balanced_error", "log_loss"]
_COLUMNS = {
    "summary.csv": [*KEY, "members"],
    "folds.csv": [*KEY, "repeat", "fold", *METRICS],
    "sweep.csv": [*KEY, "threshold", "error_mean", "error_std", "members_kept"],
    "diversity.csv": [*KEY[:3], "disagreement", "double_fault"],
    "published.csv": [*KEY[:-1], "published"],
}
_PREDICTIONS_AT_ONCE = 500_000


class DataFile(BaseModel):
    name: str
    sha256: str


class Splits(BaseModel):
    kind: str
    folds: int
    repeats: int


class DataRecord(BaseModel):
    name: str
    files: list[DataFile]
    data_sha256: str
    folds_sha256: str
    rows: int
    columns: int
    classes: list[Any]
    splits: Splits


class Manifest(BaseModel):
    """What a reader needs of run.json."""

    format: Literal[1, 2]
    command: str
    thresholds: list[float] | None = None
    config: dict[str, Any]
    datasets: list[DataRecord]
    versions: dict[str, str]
    tables: dict[str, str]


@dataclass(eq=False)
class Run:
    name: str  # the folder's
    manifest: Manifest
    summary: pd.DataFrame
    folds: pd.DataFrame
    sweep: pd.DataFrame | None
    diversity: pd.DataFrame | None
    published: pd.DataFrame | None
    confusion: pd.DataFrame | None  # predictions.csv, counted: the key, actual, predicted, count


def read_runs(path: Path, skip: Callable[[Path, str], None]) -> list[Run]:
    """The runs in a result folder or a folder of them, by name. `skip` hears why one cannot be read."""
    if path.is_file():
        raise InputError(f"{path} is a file. Give a result folder, or a folder of them.")
    folders = [f for f in sorted(path.glob("*")) if not f.name.startswith(".") and _holds_results(f)]
    # A summary.csv beside result folders is the user's own, as from `--format csv > results/summary.csv`.
    if (path / "run.json").is_file() or (not folders and _holds_results(path)):
        folders = [path]
    else:
        for folder in sorted(path.glob(".partial/*")):
            if folder.is_dir():
                skip(folder, "it is unfinished. Start its command again to finish it")

    runs = []
    for folder in folders:
        try:
            runs.append(_read_run(folder, path.resolve().name if folder == path else folder.name))
        except InputError:
            raise
        except (OSError, ValueError) as problem:
            skip(folder, f"{getattr(problem, 'strerror', problem)}. Run it again to mend it")
    if not runs:
        found = f"{path} holds no finished run" if path.exists() else f"There is no folder {path}"
        raise InputError(
            f"{found}. Make one with `confclass run CONFIG`, such as `confclass run configs/pima.yaml`; "
            "`confclass init` writes that config."
        )
    return runs


def _holds_results(folder: Path) -> bool:
    return any((folder / name).is_file() for name in ("run.json", "folds.csv", "summary.csv"))


def _read_run(folder: Path, name: str) -> Run:
    manifest = _read_manifest(folder)
    for file, digest in manifest.tables.items():
        if file in (*_COLUMNS, "predictions.csv"):
            _check_unchanged(folder / file, digest)
    tables = {file: _read_checked(folder / file) for file in _COLUMNS if file in manifest.tables}
    if not {"summary.csv", "folds.csv"} <= tables.keys():
        raise ValueError("it is damaged, run.json doesn't list summary.csv and folds.csv")
    summary, folds = tables["summary.csv"], tables["folds.csv"]
    if sorted(set(summary["dataset"])) != sorted(record.name for record in manifest.datasets):
        raise ValueError("it is damaged, run.json and summary.csv name different data sets")
    confusion = (
        _count_predictions(folder / "predictions.csv") if "predictions.csv" in manifest.tables else None
    )
    sweep, diversity, published = map(tables.get, ("sweep.csv", "diversity.csv", "published.csv"))
    return Run(name, manifest, summary, folds, sweep, diversity, published, confusion)


def _read_manifest(folder: Path) -> Manifest:
    if not (folder / "run.json").is_file():
        raise ValueError("it is unfinished, there is no run.json")
    try:
        record = json.loads((folder / "run.json").read_bytes())
    except ValueError:
        raise ValueError("it is damaged, run.json is not JSON") from None
    version = record.get("format") if isinstance(record, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise InputError(
            f"{folder} has result format {version}, and this confclass reads format {FORMAT}. "
            "Upgrade confclass, or move that folder away."
        )
    try:
        return Manifest.model_validate(record)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"])) or "content"
        raise ValueError(f"it is damaged, run.json has no valid `{place}`") from None


def _check_unchanged(file: Path, digest: str) -> None:
    if not file.is_file():
        raise ValueError(f"it is damaged, {file.name} is missing")
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != digest:
            raise ValueError(f"it is damaged, {file.name} has changed since the run wrote it")


def _read_checked(file: Path) -> pd.DataFrame:
    table = read_table(file)
    if missing := [column for column in _COLUMNS[file.name] if column not in table]:
        raise ValueError(f"it is damaged, {file.name} has no column `{missing[0]}`")
    return table


def _count_predictions(file: Path) -> pd.DataFrame:
    """A grid's predictions run to millions of rows, so they are counted a part at a time."""
    columns = [*KEY, "actual", "predicted"]
    with pd.read_csv(
        file, usecols=columns, dtype=str, na_filter=False, chunksize=_PREDICTIONS_AT_ONCE
    ) as parts:
        counts = pd.concat(part.value_counts(columns, sort=False) for part in parts)
    table = counts.groupby(columns).sum().reset_index()
    table[columns] = table[columns].map(unguard)
    return table
