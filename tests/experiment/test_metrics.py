import json
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import make_scorer, precision_score
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB

from confclass import load_dataset, run
from confclass.errors import InputError
from tests.cli.commands import SMALL, call, write

pytestmark = pytest.mark.usefixtures("here")
BAYES = {"ensemble": "single", "classifier": {"method": "sklearn", "class": "sklearn.naive_bayes.GaussianNB"}}
CV = {"folds": 3, "repeats": 1}
COSTS = {"Iris-virginica": {"Iris-versicolor": 5}}


def save(**columns):
    pd.DataFrame(columns).to_csv("data.csv", index=False)
    return "data.csv"


@pytest.mark.parametrize(
    ("dataset", "scorers"),
    [
        ("pima", {"auc": "roc_auc", "precision": make_scorer(precision_score, pos_label="positive")}),
        ("vehicle", {"auc": "roc_auc_ovr", "f1": "f1_macro", "jaccard_macro": "jaccard_macro"}),
    ],
)
def test_a_runs_metrics_are_those_of_cross_validate(dataset, scorers):
    scorers |= {"mcc": "matthews_corrcoef"}
    results = run({"dataset": dataset, **BAYES, "scale": "none", "cv": CV, "metrics": list(scorers)})
    folds = StratifiedKFold(3, shuffle=True, random_state=np.random.RandomState(0))
    expected = cross_validate(GaussianNB(), *load_dataset(dataset), cv=folds, scoring=scorers)
    for name in scorers:
        scores = expected[f"test_{name}"]
        assert results.folds[name].tolist() == pytest.approx(scores, abs=1e-4)
        shown = results.summary[[f"{name}_mean", f"{name}_std"]].iloc[0].tolist()
        assert shown == pytest.approx([scores.mean(), scores.std(ddof=1)], abs=1e-4)


def test_an_undefined_fold_is_empty_and_counted(here, caplog):
    data = save(x=np.arange(60) % 7, part=np.arange(60) % 3, label=np.where(np.arange(60) % 15 < 2, "b", "a"))
    config = {"dataset": data, **BAYES, "cv": {"column": "part"}, "metrics": ["auc", "log_loss"]}
    results = run(config, out="out")
    assert results.folds["auc"].isna().tolist() == [False, False, True]
    assert results.summary["auc_undefined"][0] == 1 and "undefined on up to 1 of the 3" in caplog.text
    assert results.summary["auc_mean"][0] == pytest.approx(results.folds["auc"][:2].mean())
    assert (here / "out/run/folds.csv").read_text().endswith(",\n")
    manifest = json.loads((here / "out/run/run.json").read_text())
    directions = [(metric["name"], metric["higher_is_better"]) for metric in manifest["metrics"]]
    assert directions == [("auc", True), ("log_loss", False)]
    assert manifest["format"] == 1 and manifest["datasets"][0]["positive"] == "b"


def test_every_class_gets_a_column_of_supports_even_if_its_name_is_taken():
    data = save(x=np.arange(30) % 7, label=["actual", "actual_class", "predicted"] * 10)
    table = run({"dataset": data, **BAYES, "cv": CV, "metrics": "f1"}, predictions=True).predictions
    names = ["support_actual_class_class", "support_actual_class", "support_predicted_class"]
    assert list(table)[-3:] == names
    assert np.array_equal(table[names].to_numpy()[np.arange(30), np.arange(30) % 3], table["support_actual"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metrics:\n  - f1\n  - aucc", r"line 4, at `metrics`.*Did you mean 'auc'"),
        ("costs:\n  Positiv: {negative: 5}", r"line 3, at `costs.Positiv`.*Did you mean 'positive'"),
        ("balance: under", "line 2, at `balance`.*belongs under `ensemble`"),
        ("classifier: [{method: kde, alias: A}, {method: tree, alias: A}]", "another `alias`"),
    ],
)
def test_a_slip_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        run(write("a.yaml", f"dataset: pima\n{text}"))


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({}, ["`costs` alone change nothing"]),
        ({"decision": ["largest", "least_cost"]}, ["`costs` are not scored"]),
        ({"metrics": ["auc", "Cost"]}, []),
    ],
)
def test_costs_that_no_metric_scores_are_mentioned(caplog, keys, said):
    with caplog.at_level("INFO", "confclass"):
        run({"dataset": "iris", **BAYES, "cv": CV, "costs": COSTS} | keys)
    assert re.findall("`costs` (?:alone change nothing|are not scored)", caplog.text) == said


def test_a_matrix_of_costs_is_refused_with_the_right_form():
    with pytest.raises(InputError, match="'costs' is not a mapping"):
        run({"dataset": "iris", **BAYES, "costs": 1 - np.eye(3)})


def test_a_model_or_a_workbook_is_not_taken_for_a_config_in_another_encoding():
    with zipfile.ZipFile("a.confclass", "w") as file:
        file.writestr("model.json", "{}")
    with pytest.raises(InputError, match=r"not a config.*confclass predict MODEL FILE.*init --data"):
        run("a.confclass")


def test_a_model_that_flags_nobody_and_a_leak_get_a_warning(caplog):
    rng = np.random.default_rng(0)
    late = np.arange(400) % 18 == 0
    config = {"ensemble": "single", "classifier": "logistic", "cv": CV}
    run(config | {"dataset": save(x=rng.normal(size=400), label=late)})
    assert "no better than always naming the commonest" in caplog.text and "leak" not in caplog.text
    caplog.clear()
    run(config | {"dataset": save(x=rng.normal(size=400), fee=late * rng.uniform(5, 9, 400), label=late)})
    assert "'fee'" in caplog.text and "commonest" not in caplog.text


def test_a_sweep_has_the_named_metrics_of_a_run():
    call("sweep", write("a.yaml", SMALL + "metrics: [brier]"), "--thresholds", "0.7")
    call("run", "a.yaml")
    swept, summary = pd.read_csv("results/a-sweep/sweep.csv"), pd.read_csv("results/a/summary.csv")
    assert swept["brier_mean"][[0, 2]].tolist() == summary["brier_mean"].tolist()
