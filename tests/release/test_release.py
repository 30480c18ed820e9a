"""What release 0.1.0 gave, this version gives; what it stored, this version opens."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import sklearn

from tests.cli.commands import call
from tests.release.recording import record

RECORDED = Path(__file__).parent / "recorded"
STORED = Path(__file__).parent / "format-1"
# scikit-learn's own members change between its versions, so their figures hold for this one alone.
SAME_LIBRARY = sklearn.__version__ == "1.9.1"


def assert_same_answers(fresh, recorded, figures):
    assert list(fresh) == list(recorded)
    for name, answers in recorded.items():
        for key in answers if figures else ["label"]:
            assert fresh[name][key] == pytest.approx(answers[key], abs=2e-6), (name, key)


def test_commands_configs_and_a_program_give_what_the_release_gave(tmp_path):
    record(tmp_path)
    # The stored run of meta_des is of its former meaning, which a test below holds.
    tables = [(path, path.relative_to(STORED)) for path in STORED.glob("small*/*.csv")]
    tables += [(path, path.relative_to(RECORDED)) for path in RECORDED.glob("*/*.csv")]
    assert len(tables) > 12
    for recorded, place in tables:
        fresh = tmp_path / "results" / place
        if SAME_LIBRARY or place.parts[0] != "outside":
            assert fresh.read_text() == recorded.read_text(), place
        else:
            assert pd.read_csv(fresh).iloc[:, :7].equals(pd.read_csv(recorded).iloc[:, :7])

    predicted = [pd.read_csv(folder / "predicted.csv") for folder in (tmp_path, RECORDED)]
    pd.testing.assert_frame_equal(*predicted)
    for recorded in RECORDED.glob("program-*.json"):
        figures = SAME_LIBRARY or recorded.stem in ("program-own", "program-meta-des")
        fresh = json.loads((tmp_path / recorded.name).read_text())
        assert_same_answers(fresh, json.loads(recorded.read_text()), figures)


def test_result_folders_of_format_1_open_whole(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)
    printed = call("report", tmp_path)
    assert "skip" not in printed.stderr.lower()
    compared = pd.read_csv(tmp_path / "comparisons.csv")
    assert {"dynamic_best", "filtered_mean(threshold=0.75)"} <= set(compared["combiner"])
    for summary in STORED.glob("*/summary.csv"):
        assert set(pd.read_csv(summary)["error_mean"].round(2)) <= set(compared["mean"].round(2))


def test_the_config_in_a_stored_folder_runs_again(tmp_path):
    config = json.loads((STORED / "small/run.json").read_text())["config"]
    (tmp_path / "again.yaml").write_text(json.dumps(config))
    call("run", tmp_path / "again.yaml", "--out", tmp_path, "--jobs", 1)
    assert (tmp_path / "small/folds.csv").read_bytes() == (STORED / "small/folds.csv").read_bytes()


def test_the_former_meta_des_is_learned_with_a_filtered_vote(tmp_path):
    config = json.loads((STORED / "meta-des/run.json").read_text())["config"] | {
        "confidence": {"method": "learned", "k": 7},
        "combiner": {"method": "filtered_vote", "threshold": 0.5, "fallback": "all"},
    }
    (tmp_path / "former.yaml").write_text(json.dumps(config))
    call("run", tmp_path / "former.yaml", "--out", tmp_path, "--jobs", 1)
    fresh = pd.read_csv(tmp_path / "meta-des/folds.csv").query("confidence == 'learned(k=7)'")
    former = pd.read_csv(STORED / "meta-des/folds.csv").query("combiner == 'meta_des'")
    assert len(former) == 3
    assert fresh.loc[:, "repeat":].to_numpy().tolist() == former.loc[:, "repeat":].to_numpy().tolist()
