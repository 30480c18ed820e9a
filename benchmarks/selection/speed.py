"""The CPU time of the ready study on Vehicle, beside DESlib's for the methods that it has.

python -m benchmarks.selection.speed [SPLITS]

DESlib takes minutes. With SPLITS it runs only the first so many of the 20, and its time is scaled up.
"""

import sys

from benchmarks.selection.study import CONFIG
from benchmarks.speed.commands import confclass, peer, show

SPLITS = 20  # as in the config
TARGET = 10  # times faster

if __name__ == "__main__":
    confclass("run", CONFIG, "--set", "cv.repeats=1")  # compiles `linear`, once for the machine
    ours = confclass("run", CONFIG).cpu
    splits = int(sys.argv[1]) if len(sys.argv) > 1 else SPLITS
    measured = peer("benchmarks.selection.peer", str(splits))
    parts = {part: seconds * SPLITS / splits for part, seconds in measured.items()}
    theirs = sum(parts.values())
    show(["DESlib, s", "Ours, s", "Times faster"], [[f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}"]])
    slowest = sorted(parts, key=parts.get, reverse=True)[:5]
    show(["DESlib's slowest parts", "s"], [[part, f"{parts[part]:.1f}"] for part in slowest])
    if theirs < TARGET * ours:
        raise SystemExit(f"The study is not {TARGET} times faster than in DESlib.")
