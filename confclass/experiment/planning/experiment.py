"""Everything about a run that is known before its first fold. Whatever can be refused is refused here."""

import hashlib
import json
import logging
import os
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from confclass.datasets.dataset import Dataset, NewRows
from confclass.datasets.loading import load
from confclass.datasets.table import Encoding
from confclass.errors import InputError
from confclass.experiment.config.checked import SLOTS, Config
from confclass.experiment.config.document import Document
from confclass.experiment.config.own_code import OwnCode
from confclass.experiment.planning import grid
from confclass.experiment.planning.identity import decides_scores, digest
from confclass.experiment.planning.provenance import array_digest, versions
from confclass.experiment.planning.split_notes import split_notes
from confclass.experiment.planning.splits import Splits, expected_shape, group_codes, make_splits, time_ranks
from confclass.experiment.planning.table_size import require_room, table_bytes
from confclass.experiment.planning.tasks import FoldInputs, Task
from confclass.pipeline.cost import Cost
from confclass.pipeline.model import Pipeline
from confclass.pipeline.setting import Setting
from confclass.results.tables import KEY, read_table

log = logging.getLogger(__name__)


@dataclass
class PlannedDataset:
    """One data set of a run."""

    dataset: Dataset
    splits: Splits
    inputs: FoldInputs
    cost: Cost  # of its largest fold
    record: dict[str, Any]  # for run.json


@dataclass
class Experiment:
    config: Config
    settings: list[Setting]
    parts: list[PlannedDataset]
    thresholds: list[float] | None  # of a sweep
    points: list[grid.Point]
    published: pd.DataFrame | None
    own_code: OwnCode
    sources: dict[str, bytes | None]

    @property
    def name(self) -> str:
        return self.config.name + ("-sweep" if self.thresholds else "")

    def tasks(self) -> list[Task]:
        return [
            Task(index, repeat + 1, fold + 1)
            for index, part in enumerate(self.parts)
            for repeat, fold in product(range(part.splits.repeats), range(part.splits.folds))
        ]

    def manifest(self) -> dict[str, Any]:
        """run.json, but for the checksums of the tables."""
        digests = {name: hashlib.sha256(text).hexdigest() for name, text in self.sources.items() if text}
        return {
            "format": 2 if any(part.splits.kind in ("time", "test_size") for part in self.parts) else 1,
            "name": self.name,
            "command": "sweep" if self.thresholds else "run",
            "thresholds": self.thresholds,
            "config": self.config.filled(),
            "datasets": [part.record for part in self.parts],
            "modules": digests,
            "versions": versions(),
        }

    def resume_keys(self) -> list[str]:
        """Per data set, a hash of all that its folds' results depend on."""
        # Code without a file, or a Python object in the config, may have changed unseen.
        unseen = None in self.sources.values() or not _is_plain(self.config.document.values)
        shared = [versions(), self.config.diversity, uuid.uuid4().hex if unseen else None]
        return [
            digest(identity, shared, part.record, part.inputs.predictions)
            for identity, part in zip(decides_scores(self.manifest()), self.parts, strict=True)
        ]


def _is_plain(values: dict[str, Any]) -> bool:
    try:
        return bool(json.dumps(values, default=os.fspath))
    except TypeError:
        return False


def plan_experiment(
    document: Document,
    thresholds: list[float] | None = None,
    predictions: bool = False,
    needs_folds: Callable[[list[Setting]], bool] = lambda settings: True,
) -> Experiment:
    """A sweep if there are thresholds. Settings that need no folds are planned on all rows, untested."""
    own_code = OwnCode(document.base)
    with own_code.importable():
        if thresholds and "combiner" in document.values:
            document = replace(document, values=document.values | {"combiner": "mean"})
        config = Config.check(document)
        if thresholds:
            config = grid.for_sweep(config, thresholds)
        settings = grid.settings_of(config)
        points = grid.curves(config, settings, thresholds) if thresholds else []
        published = _published(config)
        for note in grid.filling_note(config, settings, list(SLOTS)[: 3 if thresholds else 4]):
            log.info("%s: %s", config.name, note)
        split = needs_folds(settings)
        parts = [_part(config, index, settings, predictions, split) for index in range(len(config.datasets))]
    with own_code.importable():
        sources = own_code.sources(config.filled())
    return Experiment(config, settings, parts, thresholds, points, published, own_code, sources)


def _part(
    config: Config, index: int, settings: list[Setting], predictions: bool, split: bool
) -> PlannedDataset:
    document, cv = config.document, config.cv
    dataset = _load(config, index)
    announce(dataset)
    (rows, columns), classes = dataset.features.shape, len(dataset.classes)
    splits, split_advice = Splits("none", np.zeros((1, rows), np.int32)), []
    least_training, most_training, most_tested = rows, rows, 0
    if split:
        with document.at("cv"):
            repeats, folds = expected_shape(dataset, cv)
            require_room(table_bytes(len(settings), repeats * folds, repeats * rows, predictions))
            splits = make_splits(dataset, cv, config.seed)
        split_advice = list(split_notes(dataset, cv, splits))
        least_training, most_training = int(splits.training_sizes().min()), int(splits.training_sizes().max())
        most_tested = int(splits.test_sizes().max())
    try:
        pipeline = Pipeline(settings, config.scale, dataset.classes)
        notes = pipeline.check(least_training, columns, classes)
        cost = pipeline.cost(most_training, most_tested, columns, classes)
    except InputError as error:
        raise document.error(f"On data set '{dataset.name}': {error}") from None
    for note in dict.fromkeys([*split_advice, *notes]):
        log.info("%s: %s", dataset.name, note)

    teams = [setting.key[:2] for setting in settings if config.diversity and setting.combiner]
    inputs = FoldInputs(
        name=dataset.name,
        pipeline=pipeline,
        table=Encoding.learn(dataset.features).encode(dataset.features),
        labels=dataset.labels,
        classes=classes,
        groups=group_codes(dataset),
        times=time_ranks(dataset),
        splits=splits,
        seed=config.seed,
        teams=list(dict.fromkeys(teams)),
        predictions=predictions,
    )
    return PlannedDataset(dataset, splits, inputs, cost, _record(dataset, splits, inputs))


def _load(config: Config, index: int) -> Dataset:
    document = config.document
    try:
        return load(config.datasets[index], document.base, config.cv.aside)
    except InputError as error:
        if key := next((key for key in config.cv.aside if f"`{key}`" in str(error)), None):
            raise document.error(str(error).removeprefix(f"`{key}`: "), tuple(key.split("."))) from None
        with document.at("dataset", *config.dataset_places[index]):
            raise


def announce(read: Dataset | NewRows) -> None:
    """Says what was read."""
    log.info("\n".join(read.description))
    for warning in read.warnings:
        log.warning(warning)


def _record(dataset: Dataset, splits: Splits, inputs: FoldInputs) -> dict[str, Any]:
    # Groups and times decide the inner folds.
    splitting = [splits.fold_of, inputs.groups, inputs.times, splits.trains_from]
    return {
        "name": dataset.name,
        "files": [{"name": name, "sha256": sha256} for name, sha256 in dataset.files],
        "data_sha256": array_digest(inputs.table.values, np.asarray(inputs.table.categorical), inputs.labels),
        "folds_sha256": array_digest(*(array for array in splitting if array is not None)),
        "rows": len(dataset.labels),
        "columns": dataset.features.shape[1],
        "classes": dataset.classes,
        "splits": splits.record(),
    }


def _published(config: Config) -> pd.DataFrame | None:
    if config.published is None:
        return None
    path, needed = config.document.base / config.published, [*KEY[:5], "published"]
    with config.document.at("published"):
        try:
            table = read_table(path)
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
        if not set(needed) <= set(table) or not pd.api.types.is_numeric_dtype(table["published"]):
            raise InputError(
                f"{path} needs the columns {', '.join(needed)}, the last with errors in percent."
            )
    table = table.assign(**{name: "" for name in ("source", "note") if name not in table})
    table = table[table["dataset"].isin([spec.name for spec in config.datasets])]
    return table.reset_index(drop=True) if len(table) else None
