"""What `--cache` saves when other combiners are tried on 100 bagged trees.

python -m benchmarks.speed.cache
"""

import tempfile
from pathlib import Path

from benchmarks.speed.commands import confclass, show

TEAM = {
    "dataset": "pima",
    "ensemble": {"method": "bagging", "size": 100},
    "classifier": "tree",
    "cv": {"folds": 10, "repeats": 1},
}
FIRST = TEAM | {"combiner": ["mean", "dynamic_best"]}
SECOND = TEAM | {"combiner": ["knora_u", "knora_e", "filtered_mean", "weighted_mean"]}


def files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cached, plain = Path(folder, "cached"), Path(folder, "plain")
        first = confclass("run", FIRST, "--cache", "--out", str(cached)).cpu
        second = confclass("run", SECOND, "--cache", "--out", str(cached)).cpu
        without = confclass("run", SECOND, "--out", str(plain)).cpu
        same = files(cached / "bench") == files(plain / "bench")
        size = sum(path.stat().st_size for path in (cached / ".cache").iterdir())
    header = ["First run, s", "Second, s", "Share", "Second without the cache, s", "Same bytes", "Cache, MB"]
    figures = [f"{first:.1f}", f"{second:.1f}", f"{second / first:.2f}", f"{without:.1f}"]
    show(header, [[*figures, "yes" if same else "no", f"{size / 1e6:.0f}"]])


if __name__ == "__main__":
    main()
