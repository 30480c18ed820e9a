"""Each setting of a trial against its baseline, and against the setting with the lowest score."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from confclass.report.statistics.baselines import (
    Positions,
    default_baselines,
    named_baselines,
    singles,
    unknown_baseline,
)
from confclass.report.statistics.paired import ALPHA, DECIMALS, corrected_t_test, holm
from confclass.report.study.labels import PARTS, Names, is_bound
from confclass.report.study.metrics import Metric
from confclass.report.study.trials import Trial
from confclass.results.tables import KEY

STATISTICS = ["difference", "p_value", "p_holm", "p_better", "p_equivalent", "p_worse"]
BETTER, WORSE = "+", "-"


def compare_all(
    trials: list[Trial], label: str | None, rope: float, names: Names, note: Callable[[str], None]
) -> list[Trial]:
    """`compare` on every trial, against the baseline that `label` names or the default one."""
    named = [None if label is None else named_baselines(trial.settings, label, names) for trial in trials]
    if label is not None:
        lacking = [trial.title for trial, chosen in zip(trials, named, strict=True) if chosen is None]
        if len(lacking) == len(trials):
            raise unknown_baseline(label, pd.concat([trial.settings for trial in trials]), names)
        if lacking:
            note(
                f"No setting is called '{label}' on {', '.join(lacking)}: the default baseline is used there."
            )
    return [
        compare(trial, default_baselines(trial.settings) if chosen is None else chosen, rope)
        for trial, chosen in zip(trials, named, strict=True)
    ]


def compare(trial: Trial, baselines: Positions, rope: float) -> Trial:
    """The trial, with STATISTICS and these columns added to its settings:

    baseline     the position of the setting that it was tested against
    mark         BETTER or WORSE than that, after Holm's correction, or ""
    single       the mean score of its classifier alone, if that ran
    best         it has the lowest mean of the ranked settings
    p_lowest     of the test against the best, after Holm's correction
    beside_best  it is ranked, and the test cannot tell it from the best
    borderline   it or its baseline is the best, and the pair passes by only one of p_holm and p_lowest
    """
    settings, scores, folds = trial.settings.copy(), trial.scores, trial.data.splits.folds
    ranked = settings["ranked"].to_numpy()
    own = baselines == np.arange(len(settings))

    test = corrected_t_test(scores - scores[baselines], folds, rope)
    untested = own | settings["combiner"].map(is_bound).to_numpy(bool)
    settings["baseline"] = baselines
    settings["difference"] = np.where(own, np.nan, test.difference)
    for column in ("p_value", "p_better", "p_equivalent", "p_worse"):
        settings[column] = np.where(untested, np.nan, getattr(test, column))
    settings["p_holm"] = holm(np.where(ranked, settings["p_value"], np.nan))
    settings["mark"] = np.where(settings["p_holm"] < ALPHA, np.where(test.difference < 0, BETTER, WORSE), "")

    alone = singles(settings)
    settings["single"] = np.where(alone < 0, np.nan, settings["mean"].to_numpy()[alone])

    means = np.where(ranked, settings["mean"].round(DECIMALS), np.inf)
    others = ranked & (np.arange(len(settings)) != means.argmin())
    against_best = corrected_t_test(scores - scores[means.argmin()], folds).p_value
    settings["best"] = ranked & (means == means.min())
    settings["p_lowest"] = holm(np.where(others, against_best, np.nan))
    settings["beside_best"] = settings["p_lowest"] >= ALPHA

    p_lowest, p_holm = settings["p_lowest"].to_numpy(), settings["p_holm"].to_numpy()
    same_pair = np.select(
        [baselines == means.argmin(), ranked & ~others], [p_lowest, p_lowest[baselines]], np.nan
    )
    settings["borderline"] = (np.minimum(same_pair, p_holm) < ALPHA) & (
        np.maximum(same_pair, p_holm) >= ALPHA
    )
    return replace(trial, settings=settings)


def comparisons_table(trials: list[Trial], metric: Metric) -> pd.DataFrame:
    """comparisons.csv: a row for each run and setting, in the order of the runs' own tables."""
    parts = []
    for trial in trials:
        labels = np.array(
            [" + ".join(filter(None, row)) for row in trial.settings[PARTS[1:]].to_numpy()], object
        )
        for run in trial.runs:
            rows = trial.rows_of(run.summary)[KEY].merge(trial.settings_of(run))
            parts.append(rows.assign(run=run.name, baseline=labels[rows["baseline"]], metric=metric.column))
    table = pd.concat(parts).sort_values("run", kind="stable")
    return table[[*KEY, "run", "baseline", *STATISTICS, "metric", "mean", "std", "p_lowest"]]
