"""CPU time per fold of the recommended setting over the accuracy suite, beside that of release 0.1.0.

    python -m benchmarks.speed.recommended RELEASE

RELEASE is a folder that holds that release's `confclass` package. Each side runs the command's own `main` in
one process, on one 90/10 split of each data set, after a first run that stands for start-up and compiling.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.accuracy import suite
from benchmarks.speed.commands import ONE_THREAD, ROOT, show

TIMED = """
import sys, time
from confclass.cli.main import main

def seconds(config):
    start = time.process_time()
    main(["run", config, "--out", "results", "--jobs", "1", "--quiet"], standalone_mode=False)
    return time.process_time() - start

seconds(sys.argv[1])
print("seconds", sum(map(seconds, sys.argv[2:])))
"""


def per_fold(package: Path, names: list[str]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for name in names:
            features, labels = suite.load(name)
            table = features.assign(**{"class": labels})
            for part, rows in zip(("train", "test"), suite.folds(labels)[0], strict=True):
                table.iloc[rows].to_csv(Path(folder, f"{name}-{part}.csv"), index=False)
            dataset = f"dataset: {{path: {name}-train.csv, test: {name}-test.csv, target: class}}\n"
            Path(folder, f"{name}.yaml").write_text(dataset)
        Path(folder, "first.yaml").write_text(dataset)
        call = [sys.executable, "-c", TIMED, "first.yaml", *(f"{name}.yaml" for name in names)]
        printed = subprocess.check_output(call, cwd=folder, env=ONE_THREAD | {"PYTHONPATH": str(package)})
    return float(printed.split()[-1]) / len(names)


if __name__ == "__main__":
    every = suite.names("design") + suite.names("test")
    old, new = (per_fold(package, every) for package in (Path(sys.argv[1]).resolve(), ROOT))
    show(
        ["0.1.0, ms", "Now, ms", "Times faster"],
        [[f"{old * 1000:.0f}", f"{new * 1000:.0f}", f"{old / new:.1f}"]],
    )
