"""Saved outputs at size, through the command line, beside scikit-learn's brute-force neighbour search.

python -m benchmarks.specialists.size
"""

import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neighbors import NearestNeighbors
from threadpoolctl import threadpool_limits

from benchmarks.speed.commands import confclass, show

ROWS, MEMBERS, CLASSES, COLUMNS, FOLDS, K = 20_000, 20, 10, 384, 10, 20
RULES = {
    "`local_loss` with `softmax_mean`": {"confidence": "local_loss", "combiner": "softmax_mean"},
    "`local_blend`": {"combiner": "local_blend"},
}


def write(path: Path) -> None:
    """Made-up rows around one centre for each member, which is good near its own and guesses elsewhere."""
    random = np.random.default_rng(0)
    labels, home = random.integers(CLASSES, size=ROWS), random.integers(MEMBERS, size=ROWS)
    embedding = random.normal(size=(MEMBERS, COLUMNS))[home] + random.normal(size=(ROWS, COLUMNS))
    parts = [pd.DataFrame(embedding).add_prefix("e")]
    for member in range(MEMBERS):
        evidence = 3 * np.eye(CLASSES)[labels] * (home == member)[:, None]
        supports = softmax(evidence + random.normal(size=evidence.shape), axis=1)
        parts.append(pd.DataFrame(supports).add_prefix(f"m{member}_"))
    pd.concat(parts, axis=1).round(4).assign(label=labels).to_csv(path, index=False)


def search_seconds(path: Path) -> float:
    """Only the search for each test row's neighbours: reading the file is off its clock."""
    table = pd.read_csv(path)
    points = np.ascontiguousarray(table.iloc[:, :COLUMNS])
    folds = RepeatedStratifiedKFold(n_splits=FOLDS, n_repeats=1, random_state=0).split(points, table["label"])
    with threadpool_limits(1):
        start = time.process_time()
        for train, test in folds:
            NearestNeighbors(n_neighbors=K, algorithm="brute").fit(points[train]).kneighbors(points[test])
        return time.process_time() - start


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scores.csv")
        # In a process of their own, as a child's peak memory starts from its parent's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
            apart.submit(write, path).result()
            peer = apart.submit(search_seconds, path).result()
        outputs = {f"m{member}": f"m{member}_*" for member in range(MEMBERS)}
        config = {
            "dataset": {"path": str(path), "target": "label", "outputs": outputs},
            "cv": {"folds": FOLDS, "repeats": 1},
        }
        for title, rule in RULES.items():
            used = confclass("run", config | rule)
            figures = [f"{used.cpu:.1f}", f"{peer:.1f}", f"{used.cpu / peer:.1f}", f"{used.peak / 1e6:.0f}"]
            rows.append([title, *figures])
    show([f"{ROWS:,} rows, {MEMBERS} saved members", "CPU s", "The search alone", "Ratio", "Peak, MB"], rows)


if __name__ == "__main__":
    main()
