"""`report` on the result folders of real runs."""

import errno
import html
import io
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

from confclass.cli.main import main
from confclass.report.sections.recipes import recipe_section
from confclass.results.reading import read_runs

CONFIG = """
dataset: iris
ensemble: [single, mfs]
classifier: gaussian
confidence: [local_accuracy, margin]
combiner: [mean, {method: filtered_mean, threshold: 0.9}]
cv: {folds: 3, repeats: 2}
diversity: true
"""


def confclass(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "iris.yaml").write_text(CONFIG)
    options = [folder / "iris.yaml", "--out", folder / "results", "--jobs", 1]
    assert confclass("run", *options, "--predictions").exit_code == 0
    assert confclass("sweep", *options, "--thresholds", "0.5,0.9").exit_code == 0
    return folder / "results"


@pytest.fixture(scope="module")
def reported(results):
    before = contents(results)
    done = confclass("report", results, "--format", "csv")
    assert done.exit_code == 0
    return before, done.stdout


def test_it_changes_no_result_file_and_agrees_with_the_runs(results, reported):
    before, printed = reported
    assert before.items() < contents(results).items()
    assert printed == (results / "comparisons.csv").read_text()
    table = pd.read_csv(io.StringIO(printed))
    for run in ("iris", "iris-sweep"):
        summary = pd.read_csv(results / run / "summary.csv")
        assert table.loc[table["run"] == run, "mean"].tolist() == pytest.approx(
            summary["error_mean"].tolist()
        )
    # single is the baseline. The family is mean, and 0.9, auto and dynamic_best with each of two measures.
    assert len(table.dropna(subset="p_holm").drop_duplicates(["confidence", "combiner"])) == 7


def test_another_process_writes_the_same_bytes(results, reported):
    first = contents(results)
    stale = results / "report-figures" / "sweep-gone.pdf"
    stale.touch()
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    subprocess.run([sys.executable, "-m", "confclass", "report", results], check=True, env=environment)
    assert contents(results) == first
    assert str(results).encode() not in b"".join(first.values())


def test_the_config_in_the_page_runs_it_again(results, reported, tmp_path):
    page = (results / "report.html").read_text(encoding="utf-8")
    recipe = html.unescape(re.findall("<pre>(.*?)</pre>", page, re.DOTALL)[1])
    (tmp_path / "config.yaml").write_text(recipe)
    command, _, *options = re.search("#   confclass (.*)", recipe)[1].split()
    confclass(command, tmp_path / "config.yaml", *options, "--out", tmp_path, "--jobs", 1)
    assert (tmp_path / "iris-sweep/folds.csv").read_bytes() == (results / "iris-sweep/folds.csv").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--baseline", "maen"], "Did you mean 'mean'?"),
        (["--rope", "-1"], "--rope"),
        (["--rope", "nan"], "finite"),
        (["--metric", "acuracy"], "Did you mean 'accuracy'?"),
        (["--metric", "auc"], "the config's `metrics`"),
        (["--only", "margni"], "Did you mean 'margin'?"),
    ],
)
def test_a_wrong_option_exits_with_2(results, options, message):
    done = confclass("report", results, *options)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_an_empty_folder_says_what_to_run(tmp_path):
    done = confclass("report", tmp_path)
    assert done.exit_code == 2
    assert "confclass run" in done.stderr


def test_a_failed_write_exits_with_1_and_leaves_the_earlier_report(results, reported, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = contents(results)
    monkeypatch.setattr(os, "fsync", full_disk)
    monkeypatch.setattr("confclass.report.writing.render_page", lambda *_: ("another page", {}))
    done = confclass("report", results, "--metric", "log_loss")
    assert (done.exit_code, done.stdout) == (1, "")
    assert "report.html: No space left on device" in done.stderr
    assert contents(results) == before


@pytest.mark.parametrize("folder", ["results/kde-bagging", "tests/release/format-1/meta-des"])
def test_a_stored_config_needs_no_other_file_and_keeps_its_meaning(folder, tmp_path):
    (run,) = read_runs(Path(__file__).parents[2] / folder, print)
    for listing in recipe_section([run]).details:
        (tmp_path / "config.yaml").write_text(listing.text, encoding="utf-8")
        how = ["--dry-run"] if run.name == "kde-bagging" else ["--out", tmp_path, "--jobs", 1]
        assert confclass("run", tmp_path / "config.yaml", *how).exit_code == 0
    if run.name == "meta-des":
        again = pd.concat([new.folds for new in read_runs(tmp_path, print)], ignore_index=True)
        columns = ["confidence", "combiner", "errors"]
        assert again[columns].to_numpy().tolist() == run.folds[columns].to_numpy().tolist()
