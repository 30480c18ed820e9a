"""The CPU time of the ready study on Vehicle, beside DESlib's for the methods that it has.

python -m benchmarks.selection.speed
"""

from benchmarks.selection.study import CONFIG
from benchmarks.speed.commands import confclass, peer, show

TARGET = 10  # times faster

if __name__ == "__main__":
    confclass("run", CONFIG, "--set", "cv.repeats=1")  # compiles `linear`, once for the machine
    ours = confclass("run", CONFIG).cpu
    parts = peer("benchmarks.selection.peer")
    theirs = sum(parts.values())
    show(["DESlib, s", "Ours, s", "Times faster"], [[f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}"]])
    slowest = sorted(parts, key=parts.get, reverse=True)[:5]
    show(["DESlib's slowest parts", "s"], [[part, f"{parts[part]:.1f}"] for part in slowest])
    if theirs < TARGET * ours:
        raise SystemExit(f"The study is not {TARGET} times faster than in DESlib.")
