import io
import shutil
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from confclass import ConfidenceEnsemble, load_dataset
from confclass.cli.main import main
from confclass.resources import CONFIGS
from confclass.results.tables import read_table
from tests.cli.commands import call, fits, watched_config, write

ONE = """\
dataset: {path: loans.csv, drop: customer}
ensemble: {method: bagging, size: 9, features: 3}
classifier: gaussian
confidence: local_accuracy
combiner: {method: filtered_mean, threshold: 0.7}
seed: 4
"""


@pytest.fixture(autouse=True)
def loans(here):
    for name in ("loans.csv", "new.csv"):
        shutil.copy(CONFIGS / "examples" / name, here)
    write("one.yaml", ONE)


def table(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_it_predicts_as_the_estimator_does():
    predicted = table(call("predict", "one.yaml", "loans.csv"))
    features, target = load_dataset({"path": "loans.csv", "drop": "customer"})
    model = ConfidenceEnsemble(
        ensemble={"method": "bagging", "size": 9, "features": 3},
        classifier="gaussian",
        combiner={"method": "filtered_mean", "threshold": 0.7},
        random_state=4,
    ).fit(features, target)
    assert list(predicted) == ["row", "predicted", "support_late", "support_repaid"]
    assert predicted["row"].tolist() == list(range(1, 201))
    assert predicted["predicted"].tolist() == model.predict(features).tolist()
    np.testing.assert_allclose(predicted.iloc[:, 2:], model.predict_proba(features), atol=1e-9)
    assert not Path("results").exists()


def test_new_rows_may_have_other_columns_holes_and_unseen_levels():
    result = call("predict", "one.yaml", "new.csv", "--explain", "--out", "out/predicted.csv")
    predicted = pd.read_csv("out/predicted.csv")
    assert result.stdout == "" and predicted["predicted"].tolist()[:2] == ["repaid", "late"]
    assert predicted["members_kept"].between(1, 9).all() and predicted["top_confidence"].between(0, 1).all()
    assert predicted["trusted_members"].str.match(r"#\d gaussian \[\w+, \w+, \w+\]").all()


def test_a_missing_column_is_named_before_anything_runs():
    pd.read_csv("new.csv").drop(columns="months").to_csv("new.csv", index=False)
    errors = call("predict", "one.yaml", "new.csv", "--set", "combiner=[mean, vote]", status=2).stderr
    assert "months" in errors.splitlines()[-1] and not Path("results").exists()


def test_one_setting_needs_no_folds():
    assert len(table(call("predict", "one.yaml", "new.csv", "--set", "cv.folds=5000"))) == 3


def test_a_grid_is_run_once_and_its_best_setting_is_never_the_oracle():
    watched_config(".")
    grid = ["--set", "combiner=[oracle, watched.Watched, min]", "--set", "cv={folds: 3, repeats: 1}"]
    first = call("predict", "one.yaml", "new.csv", *grid)
    summary = read_table(Path("results/one/summary.csv")).set_index("combiner")["error_mean"]
    best = summary.drop("oracle").idxmin()
    assert summary.idxmin() == "oracle"
    assert "runs first" in first.stderr and f"/ {best} /" in first.stderr
    assert first.stdout == call("predict", "one.yaml", "new.csv", "--set", f"combiner={best}").stdout

    before = len(fits())
    again = call("predict", "one.yaml", "new.csv", *grid)
    assert "runs first" not in again.stderr and again.stdout == first.stdout and len(fits()) <= before + 1
    write("loans.csv", Path("loans.csv").read_text().replace("repaid", "late", 1))
    assert "runs first" in call("predict", "one.yaml", "new.csv", *grid).stderr


def test_a_fixed_test_file_is_not_trained_on():
    pd.read_csv("loans.csv").head(40).assign(outcome="late").to_csv("test.csv", index=False)
    with_test = call("predict", "one.yaml", "new.csv", "--set", "dataset.test=test.csv")
    assert with_test.stdout == call("predict", "one.yaml", "new.csv").stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "combiner=oracle"], "cannot predict"),
        (["--set", "dataset=[iris, pima]"], "one data set"),
        (["--out", "new.csv"], "overwrite an input"),
        (["--out", "loans.csv"], "overwrite an input"),
        (["--out", "new.csv/x.csv"], "cannot be written"),
    ],
)
def test_refusals(options, message):
    assert message in call("predict", "one.yaml", "new.csv", *options, status=2).stderr


def test_copied_columns_keep_their_spelling_and_hide_no_result():
    rows = pd.read_csv("new.csv").assign(customer=["007", "", "=1+1"], predicted="earlier")
    rows.to_csv("new.csv", index=False)
    lines = call("predict", "one.yaml", "new.csv", "--copy", "Customer", "--copy", "predicted").stdout.split(
        "\n"
    )
    assert [line.split(",")[:4] for line in lines[:3]] == [
        ["row", "customer", "predicted (copied)", "predicted"],
        ["1", "007", "earlier", "repaid"],
        ["2", "", "earlier", "late"],
    ]
    assert lines[3].startswith("3,'=1+1,")
    assert "'customer'?" in call("predict", "one.yaml", "new.csv", "--copy", "custmer", status=2).stderr


def test_csv_is_not_written_under_another_formats_name():
    assert "with .csv" in call("predict", "one.yaml", "new.csv", "--out", "p.XLSX", status=2).stderr
    assert not Path("p.XLSX").exists()


def test_standard_output_may_be_a_stream_of_text():
    with redirect_stdout(io.StringIO()) as text:
        main(["predict", "one.yaml", "new.csv", "--quiet"], standalone_mode=False)
    assert text.getvalue() == call("predict", "one.yaml", "new.csv").stdout != ""
