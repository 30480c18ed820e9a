"""The example of docs/own-models.md, as typed."""

import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

from tests.cli.commands import call, write

ROOT = Path(__file__).parents[2]
EXAMPLES = Path("configs/examples")


@pytest.mark.usefixtures("here")
def test_the_example_runs_as_typed_and_local_weights_beat_the_mean():
    page = (ROOT / "docs/own-models.md").read_text(encoding="utf-8")
    config, commands = (
        re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1] for language in ("yaml", "sh")
    )
    assert yaml.safe_load(config) == yaml.safe_load((ROOT / EXAMPLES / "digits.yaml").read_text())

    # A quarter of the rows, and two folds, keep the suite quick.
    write(EXAMPLES / "digits.yaml", config.replace("folds: 10, repeats: 2", "folds: 2, repeats: 1"))
    for name in ("digits-scores.csv", "digits-new.csv"):
        write(EXAMPLES / name, "\n".join((ROOT / EXAMPLES / name).read_text().splitlines()[::4]))
    printed = [call(*shlex.split(line)[1:]).stdout for line in commands.splitlines()]

    errors = pd.read_csv("results/digits/summary.csv").set_index("combiner")["error_mean"]
    assert errors["local_blend"] < errors["mean"] - 2
    assert re.search(r"(mnist|uci)_(forest|logistic)", printed[-1])
