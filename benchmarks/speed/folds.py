"""CPU time per fold through the command line, beside the peers and the floor.

python -m benchmarks.speed.folds [WORK ...]
"""

import sys
from statistics import median
from typing import Any

from benchmarks.speed.commands import ROOT, confclass, peer, show
from benchmarks.speed.floor import floor

ROUNDS = 3  # the two sides take turns, and each figure is the median
SELECTION = {
    "ensemble": "mfs",
    "confidence": "local_accuracy",
    "combiner": "dynamic_best",
    "reference": "training",
    "scale": "none",
}
WORK = {
    "pima": SELECTION | {"classifier": {"method": "gaussian", "priors": "uniform"}},
    "vehicle": {"ensemble": "bagging", "classifier": "kde", "combiner": "vote"},
    "balance": SELECTION | {"classifier": "fuzzy_knn"},
}


def per_fold(command: str, config: Any, *options: str) -> tuple[float, float]:
    """Seconds per fold, as 60 repeats less 10 so that start-up cancels; and seconds for all of 10 repeats."""
    short, long = (confclass(command, config, *options, "--set", f"cv.repeats={n}").cpu for n in (10, 60))
    return (long - short) / 500, short


def beside_peers(names: list[str]) -> None:
    rows = []
    for name in names:
        config, ours, theirs = WORK[name], [], []
        for _ in range(ROUNDS):
            ours.append(per_fold("run", config | {"dataset": name})[0])
            theirs.append(min(peer("benchmarks.speed.peers", name), key=lambda form: form["seconds"]))
        mine, other = median(ours), median(form["seconds"] for form in theirs)
        times = [f"{seconds * 1000:.1f}" for seconds in (floor(name), mine, other)]
        rows.append([name, *times, theirs[-1]["form"], f"{other / mine:.1f}"])
    show(["Work", "Floor, ms", "Ours, ms", "Peer, ms", "Peer's quickest form", "Times faster"], rows)


def sweeps() -> None:
    config = ROOT / "configs/pima.yaml"
    rounds = [
        [per_fold("sweep", config, "--thresholds", s) for s in ("0.7", "0.01:1:0.01")] for _ in range(ROUNDS)
    ]
    rows = []
    for part, title in enumerate(["Per fold, ms", "Whole command, ms"]):
        one, hundred = (median(turn[size][part] for turn in rounds) for size in (0, 1))
        rows.append([title, f"{one * 1000:.1f}", f"{hundred * 1000:.1f}", f"{hundred / one:.2f}"])
    show(["Sweep of pima.yaml", "1 threshold", "100 thresholds", "Ratio"], rows)


if __name__ == "__main__":
    beside_peers(sys.argv[1:] or list(WORK))
    if not sys.argv[1:]:
        sweeps()
