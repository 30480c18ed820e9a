"""Classes for new rows, from a config's best setting trained on its whole data set."""

import hashlib
import logging
import os
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from confclass.combiners import Oracle
from confclass.core.seeds import Seed
from confclass.datasets.bundled import BUNDLED
from confclass.datasets.dataset import Dataset
from confclass.datasets.loading import load_rows
from confclass.datasets.table import Encoding, Table
from confclass.experiment.config.dataset_list import listed_datasets
from confclass.experiment.config.document import Document
from confclass.experiment.execution.fold import RunError, describe_warnings, thread_pools
from confclass.experiment.execution.runner import Runner, warn_once
from confclass.experiment.planning import budget
from confclass.experiment.planning.experiment import Experiment, plan_experiment
from confclass.experiment.planning.identity import decides_scores
from confclass.experiment.planning.planned_dataset import announce
from confclass.pipeline.explanation import explain
from confclass.pipeline.model import FittedPipeline, Pipeline, SettingError
from confclass.pipeline.setting import Setting
from confclass.results.tables import read_table
from confclass.results.writing import read_manifest

log = logging.getLogger(__name__)

_COLUMNS_NAMED = 12  # per member; the rest are counted


def predict(
    document: Document, file: Path, runner: Runner, with_reasons: bool, copy: Sequence[str] = ()
) -> pd.DataFrame:
    """`runner` says where finished runs are, and runs the config if it is a grid that has none."""
    with document.at("dataset"):
        datasets = listed_datasets(document.values.get("dataset"), document.base)
    if len(datasets) > 1:
        message = f"`predict` trains on one data set, not {len(datasets)}. Pick one: --set dataset=NAME."
        raise document.error(message, ("dataset",))
    experiment = plan_experiment(document, needs_folds=lambda settings: len(_candidates(settings)) > 1)
    dataset = experiment.parts[0].dataset
    new = load_rows(file, dataset.schema, copy)
    announce(new)
    budget.check_memory(experiment, on_cluster=False)
    setting = _choose(experiment, runner)

    # A fixed test file stays a test: FILE is often that very file.
    train, inputs = slice(dataset.test_start), experiment.parts[0].inputs
    labels, groups = inputs.labels[train], None if inputs.groups is None else inputs.groups[train]
    log.info("Training on %s rows of %s.", f"{len(labels):,}", dataset.files[0][0])
    table = Encoding.learn(dataset.features).encode(new.features)
    with (
        experiment.own_code.importable(),
        thread_pools().limit(limits=1),
        warnings.catch_warnings(record=True) as caught,
    ):
        try:
            pipeline = Pipeline([setting], experiment.config.scale, dataset.classes)
            fitted = pipeline.fit(
                inputs.table.take(train), labels, inputs.classes, groups, Seed(inputs.seed, 0, 0)
            )
            columns = _classified(fitted, table, dataset)
            columns |= _reasons(fitted, table, dataset) if with_reasons else {}
        except SettingError as error:
            raise RunError(f"Data set '{dataset.name}': {error}") from error
    warn_once(describe_warnings(caught))
    copied = {
        f"{name} (copied)" if name in ("row", *columns) else name: cells for name, cells in new.copied.items()
    }
    return pd.DataFrame({"row": new.rows} | copied | columns)


def _candidates(settings: list[Setting]) -> list[int]:
    return [index for index, setting in enumerate(settings) if not isinstance(setting.combiner, Oracle)]


def _choose(experiment: Experiment, runner: Runner) -> Setting:
    candidates = _candidates(experiment.settings)
    if not candidates:
        message = "`oracle` reads the true classes, so it cannot predict. Name another combiner."
        raise experiment.config.document.error(message, ("combiner",))
    if len(candidates) == 1:
        log.info("Setting: %s", experiment.settings[candidates[0]])
        return experiment.settings[candidates[0]]

    assert runner.out is not None
    folder = _finished_run(experiment, runner.out)
    if folder is None:
        folder = runner.out / experiment.name
        log.warning("No finished run in %s matches this config and data, so it runs first.", runner.out)
        runner.check([experiment])
        runner.run(experiment)
    errors = read_table(folder / "summary.csv")["error_mean"]
    best = min(candidates, key=lambda index: errors[index])
    chosen = f"the lowest error of {len(candidates)} settings in {folder}, {errors[best]:.2f}%"
    log.warning("Setting: %s. It has %s.", experiment.settings[best], chosen)
    return experiment.settings[best]


def _finished_run(experiment: Experiment, out: Path) -> Path | None:
    """A run of the same settings, data, folds and code, whatever its name."""
    wanted = decides_scores(experiment.manifest())
    for folder in [out / experiment.name, *sorted(out.glob("[!.]*"))]:
        with suppress(OSError, LookupError, TypeError):
            found = read_manifest(folder)
            intact = (
                found["tables"]["summary.csv"]
                == hashlib.sha256((folder / "summary.csv").read_bytes()).hexdigest()
            )
            if intact and decides_scores(found) == wanted:
                return folder
    return None


def _classified(fitted: FittedPipeline, table: Table, dataset: Dataset) -> dict[str, Any]:
    blocks = [(block.predicted[0], block.support[0]) for block in fitted.outcomes(table)]
    predicted, support = (np.concatenate(arrays) for arrays in zip(*blocks, strict=True))
    supports = {f"support_{name}": support[:, index] for index, name in enumerate(dataset.classes)}
    return {"predicted": np.array(dataset.classes, dtype=object)[predicted]} | supports


def _reasons(fitted: FittedPipeline, table: Table, dataset: Dataset) -> dict[str, Any]:
    why, names = explain(fitted, table), list(dataset.features)

    def described(member: int) -> str:
        seen = [names[column] for column in why.columns[member]]
        more = f" and {len(seen) - _COLUMNS_NAMED} more" if len(seen) > _COLUMNS_NAMED else ""
        shown = (
            "all columns"
            if len(seen) == len(names) > _COLUMNS_NAMED
            else ", ".join(seen[:_COLUMNS_NAMED]) + more
        )
        return f"#{member + 1} {why.classifiers[member]} [{shown}]"

    members = {member: described(member) for member in np.unique(why.trusted) if member >= 0}
    trusted = ["; ".join(members[member] for member in row if member >= 0) for row in why.trusted]
    return {"members_kept": why.kept, "top_confidence": why.top_confidence, "trusted_members": trusted}


def data_files(document: Document) -> list[Path]:
    """The files that a config's data sets are read from."""
    with document.at("dataset"):
        specs = [listed.spec for listed in listed_datasets(document.values.get("dataset"), document.base)]
    written = [file for spec in specs for file in (spec.path, spec.test_path) if file]
    bundled = [BUNDLED[spec.bundled].path for spec in specs if spec.bundled]
    return [document.base / os.path.expanduser(file) for file in written] + bundled
