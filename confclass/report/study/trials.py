"""Gathering the results that may be paired: one data set on one set of folds, from any number of runs."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from confclass.report.study.curves import FIXED_THRESHOLD
from confclass.report.study.labels import is_bound
from confclass.report.study.metrics import Metric
from confclass.results.reading import METRICS, DataRecord, Run
from confclass.results.tables import KEY

Scores = NDArray[np.float64]


@dataclass(eq=False)
class Trial:
    """`settings` has a row for each row of `scores`, with the key and these columns:

    runs     the runs that hold it
    variant  what tells it from another run's setting of the same key, if there is one
    swept    it is one of a sweep's thresholds, and no `run` names it
    ranked   it takes part in Holm's family and in the ranks
    members, mean, std
    """

    title: str
    data: DataRecord
    runs: list[Run]
    settings: pd.DataFrame
    scores: Scores  # (settings, folds × repeats)

    @property
    def testable(self) -> bool:
        return self.scores.shape[1] > 1 and self.data.splits.folds > 1

    def settings_of(self, run: Run) -> pd.DataFrame:
        return self.settings[[run in runs for runs in self.settings["runs"]]]

    def rows_of(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a run's table that are about this data set."""
        return table[table["dataset"] == self.data.name]


def gather(runs: list[Run], metric: Metric) -> list[Trial]:
    groups: dict[tuple[str, str, str], tuple[DataRecord, list[Run]]] = {}
    # Sweeps come last, so that "the first setting" is one that a config names.
    for run in sorted(runs, key=lambda run: run.manifest.command == "sweep"):
        for data in run.manifest.datasets:
            groups.setdefault((data.name, data.data_sha256, data.folds_sha256), (data, []))[1].append(run)
    namesakes = Counter(name for name, _, _ in groups)
    trials = []
    for data, its_runs in groups.values():
        title = data.name if namesakes[data.name] == 1 else f"{data.name} (run {its_runs[0].name})"
        trials.append(Trial(title, data, its_runs, *_merge(data.name, its_runs, metric)))
    return trials


def _merge(dataset: str, runs: list[Run], metric: Metric) -> tuple[pd.DataFrame, Scores]:
    rows: list[dict] = []
    results: list[Scores] = []
    by_key: dict[tuple, list[int]] = {}
    for run in runs:
        summary = run.summary[run.summary["dataset"] == dataset]
        folds = run.folds[run.folds["dataset"] == dataset].sort_values(["repeat", "fold"], kind="stable")
        values, positions = folds[METRICS].to_numpy(float), folds.groupby(KEY).indices
        for row in summary[[*KEY, "members"]].to_dict("records"):
            key = tuple(row[part] for part in KEY)
            result = values[positions[key]]
            # `scale` and `seed` are not in the key, so one key is one setting only if the results agree too.
            twins = by_key.setdefault(key, [])
            same = [twin for twin in twins if np.allclose(results[twin], result, rtol=1e-7, equal_nan=True)]
            if same:
                rows[same[0]]["runs"].append(run)
            else:
                twins.append(len(rows))
                rows.append({**row, "runs": [run], "variant": ""})
                results.append(result)
    for twins in by_key.values():
        if len(twins) > 1:
            for twin, variant in zip(
                twins, _variants([rows[twin]["runs"][0] for twin in twins]), strict=True
            ):
                rows[twin]["variant"] = variant

    scores = np.stack(results)[:, :, METRICS.index(metric.column)]
    settings = pd.DataFrame(rows)
    settings["mean"] = scores.mean(axis=1)
    settings["std"] = scores.std(axis=1, ddof=1) if scores.shape[1] > 1 else np.nan
    settings["swept"] = [_is_swept(row["combiner"], row["runs"]) for row in rows]
    settings["ranked"] = ~settings["swept"] & ~settings["combiner"].map(is_bound) & settings["mean"].notna()
    return settings, scores


def _variants(runs: list[Run]) -> list[str]:
    for key in ("scale", "seed"):
        variants = [f"{key}={run.manifest.config.get(key)}" for run in runs]
        if len(set(variants)) == len(runs):
            return variants
    return [f"run={run.name}" for run in runs]


def _is_swept(combiner: str, runs: list[Run]) -> bool:
    return bool(re.fullmatch(FIXED_THRESHOLD, combiner)) and all(
        run.manifest.command == "sweep" for run in runs
    )


def sweep_of(trial: Trial, run: Run) -> pd.DataFrame | None:
    """The run's sweep.csv on this data set, with the trial's metric in the place of the error."""
    if run.sweep is None:
        return None
    scores = {}
    for row in trial.settings_of(run).itertuples():
        fixed = re.fullmatch(FIXED_THRESHOLD, row.combiner)
        combiner = round(float(fixed[1]), 9) if fixed else row.combiner
        scores[row.ensemble, row.classifier, row.reference, row.confidence, combiner] = row.mean, row.std
    sweep = trial.rows_of(run.sweep).copy()
    sweep[["error_mean", "error_std"]] = [
        scores[
            row.ensemble,
            row.classifier,
            row.reference,
            "" if row.combiner == "mean" else row.confidence,
            round(row.threshold, 9) if row.combiner == "filtered_mean" else row.combiner,
        ]
        for row in sweep.itertuples()
    ]
    return sweep
