"""The pages on studies and on DESlib do what they say."""

import re
import shlex
from pathlib import Path

import pandas as pd
import yaml

from confclass.classifiers import Linear
from confclass.combiners import Combiner
from confclass.combiners.presets.base import Preset
from tests.cli.commands import call

ROOT = Path(__file__).parents[2]
PRESETS = {name for name, kind in Combiner.catalogue().items() if issubclass(kind, Preset)}


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def write_keel(name, table):
    *columns, target = table.columns
    header = [f"@relation {name}", *(f"@attribute {column} real" for column in columns)]
    header += [f"@attribute {target} {{{', '.join(table[target].unique())}}}", "@data", ""]
    Path(f"keel/{name}.dat").write_text("\n".join(header) + table.to_csv(header=False, index=False))


def test_a_new_measure_meets_every_preset_and_an_edit_to_it_fits_no_member(monkeypatch, here):
    Path("keel").mkdir()
    for first in range(2):
        write_keel(f"iris{first}", pd.read_csv(ROOT / "data/iris.csv")[first::3])
    (idea,), (config,), (commands,) = (blocks("studies.md", kind) for kind in ("python", "yaml", "sh"))
    Path("ideas.py").write_text(idea)
    Path("study.yaml").write_text(config.replace("size: 100", "size: 9").replace("repeats: 20", "repeats: 2"))
    run, report = (shlex.split(line.partition(">")[0])[1:] for line in commands.splitlines())

    call(*run, "--jobs", 1)
    before = pd.read_csv("results/study/summary.csv")
    assert set(before["combiner"]) > PRESETS
    assert "Smoothed" in call(*report).stdout

    Path("ideas.py").write_text(idea.replace("return 0.5", "return 1 - 0.5").replace("+ 0.5", "- 0.5"))
    monkeypatch.setattr(Linear, "fit", None)
    call(*run, "--jobs", 1)
    moved = pd.read_csv("results/study/summary.csv")["log_loss_mean"] != before["log_loss_mean"]
    assert set(before["combiner"][moved]) == {"top_vote"}


def test_the_ready_study_has_every_preset():
    config = yaml.safe_load((ROOT / "configs/examples/dynamic-selection.yaml").read_text())
    assert {combiner.name for combiner in Combiner.expand(config["combiner"])} > PRESETS


def test_the_script_for_people_from_deslib_runs(capsys):
    pool, _, here = blocks("deslib.md", "python")
    exec(pool + here, {})
    assert float(capsys.readouterr().out) > 0.9
