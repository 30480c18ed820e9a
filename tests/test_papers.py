"""The committed results are what the code computes, and what the methods' definitions give."""

from pathlib import Path

import pandas as pd
import pytest
import yaml

from confclass import run
from confclass.experiment.config.document import Document
from confclass.experiment.config.overrides import override
from confclass.experiment.config.thresholds import parse_thresholds
from confclass.experiment.execution.runner import Runner
from confclass.experiment.planning.experiment import plan_experiment
from confclass.results.tables import KEY, read_table

ROOT = Path(__file__).parents[1]

# From separate implementations of the same definitions; none of these depends on a random draw.
KERNELS = {
    "iris": (3.53, 4.60),
    "glass": (44.46, 42.52),
    "breast-w": (4.22, 5.09),
    "pima": (26.33, 25.95),
    "vehicle": (35.38, 37.30),
    "credit-g": (36.06, 36.10),
}
COMBINERS = {
    "pima": {
        ("", "mean"): 25.74,
        ("local_accuracy", "filtered_mean(threshold=0.7)"): 24.20,
        ("class_separability", "dynamic_best"): 25.38,
    },
    "balance": {("", "mean"): 9.94, ("local_accuracy", "filtered_mean(threshold=0.3)"): 9.34},
}


def committed(name, table):
    return read_table(ROOT / "results" / name / f"{table}.csv")


def checked_summary(name, fresh):
    """The committed summary, once its first repeat is the fresh one and its means are those of its folds."""
    folds, summary = committed(name, "folds"), committed(name, "summary")
    stored = folds.query("repeat == 1").head(len(fresh)).reset_index(drop=True)
    pd.testing.assert_frame_equal(fresh, stored, check_dtype=False, check_categorical=False, rtol=1e-4)
    means = folds.groupby(KEY, sort=False)["error"].mean()
    assert summary["error_mean"].tolist() == pytest.approx(means.tolist())
    return summary


def first_repeat(name, datasets=None):
    config = yaml.safe_load((ROOT / "configs" / f"{name}.yaml").read_text(encoding="utf-8"))
    del config["published"]
    config["cv"]["repeats"] = 1
    if datasets:
        config["dataset"] = config["dataset"][:datasets]
    return run(config).folds


@pytest.mark.parametrize("name", COMBINERS)
def test_a_run_is_recomputed(name):
    assert len(checked_summary(name, first_repeat(name))) > 4


def test_kernel_classifiers_are_recomputed_and_give_the_known_errors():
    single = checked_summary("kde-bagging", first_repeat("kde-bagging", 4)).query("ensemble == 'single'")
    for dataset, expected in KERNELS.items():
        errors = single["error_mean"][single["dataset"] == dataset]
        assert errors.tolist() == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize("name", COMBINERS)
def test_a_sweep_is_recomputed_and_gives_the_known_errors(name):
    document = Document.of(ROOT / "configs" / f"{name}.yaml")
    override(document, "cv.repeats=1")
    fresh = Runner(None, jobs=1).run(plan_experiment(document, parse_thresholds("0.1:1.0")))
    summary = checked_summary(f"{name}-sweep", fresh["folds"])
    papers = summary[summary["classifier"].isin(["gaussian(priors=uniform)", "fuzzy_knn"])]
    errors = papers.set_index(["confidence", "combiner"])["error_mean"]
    for setting, expected in COMBINERS[name].items():
        assert errors[setting] == pytest.approx(expected, abs=0.005)

    curves, points = committed(f"{name}-sweep", "sweep"), [*KEY, "threshold"]
    pd.testing.assert_frame_equal(fresh["sweep"][points], curves[points], check_dtype=False)
    assert set(curves["error_mean"]) <= set(summary["error_mean"])
