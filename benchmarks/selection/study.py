"""The ready study on the accuracy suite's 32 small data sets: the table and diagram of docs/studies.md.

python -m benchmarks.selection.study [FOLDER]

It needs the suite's files, which `make accuracy` prepares. A run that is stopped goes on from FOLDER.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd

from benchmarks.accuracy import suite
from benchmarks.speed.commands import ROOT

CONFIG = ROOT / "configs/examples/dynamic-selection.yaml"


def confclass(*arguments: str | Path) -> str:
    call = [sys.executable, "-m", "confclass", *arguments]
    return subprocess.run(call, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(folder: Path, *options: str) -> None:
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for name in suite.names("design") + suite.names("test"):
        table = pd.read_csv(suite.path(name), dtype=str, keep_default_na=False)
        # A class of one row cannot be both learned and tested, so that row is left out.
        table[table["class"].duplicated(keep=False)].to_csv(folder / f"data/{name}.csv", index=False)
    datasets = {"path": str(folder.resolve() / "data/*.csv"), "target": "class"}
    confclass("run", CONFIG, "--set", f"dataset={json.dumps(datasets)}", "--out", folder, *options)


if __name__ == "__main__":
    run(Path(sys.argv[1]), *sys.argv[2:])
