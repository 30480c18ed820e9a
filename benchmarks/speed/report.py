"""The CPU time of `confclass report` on 50 tiny data sets, beside that of the run which it reports.

python -m benchmarks.speed.report
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.speed.commands import ONE_THREAD

DATASETS, ROWS, COLUMNS = 50, 60, 4
SETTINGS = {
    "ensemble": ["single", "mfs"],
    "classifier": "gaussian",
    "confidence": ["local_accuracy", "margin", "class_separability"],
    "combiner": ["mean", "dynamic_best", "weighted_mean", "filtered_mean"],
    "cv": {"folds": 3},
}


def write_study(folder: Path) -> Path:
    generator, labels = np.random.default_rng(0), np.arange(ROWS) % 2
    files = [f"set{index}.csv" for index in range(DATASETS)]
    for file in files:
        table = pd.DataFrame(generator.normal(size=(ROWS, COLUMNS)) + 0.8 * labels[:, None]).add_prefix("x")
        table.assign(label=labels).to_csv(folder / file, index=False)
    (folder / "study.yaml").write_text(yaml.safe_dump({"dataset": files, **SETTINGS}))
    return folder / "study.yaml"


def cpu_seconds(*arguments: str | Path) -> float:
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "confclass", *arguments], env=ONE_THREAD, check=True, capture_output=True
    )
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        results = Path(name, "results")
        run = cpu_seconds("run", write_study(Path(name)), "--out", results, "--jobs", "1")
        print(f"CPU seconds on {DATASETS} data sets of {ROWS} rows\nrun            {run:6.1f}")
        for options in ([], ["--full"]):
            report = cpu_seconds("report", results, *options)
            print(f"{' '.join(['report', *options]):<15}{report:6.1f}   {report / run:.2f} of the run")


if __name__ == "__main__":
    main()
