"""Reading a data file, beside `pandas.read_csv` told its dialect: CPU time, and the process's peak memory.

python -m benchmarks.speed.reading
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.speed.commands import ONE_THREAD, show
from confclass import load_dataset

TIMED_ROWS, HELD_ROWS, BLOCK = 200_000, 1_000_000, 50_000
DIALECTS: dict[str, dict[str, Any]] = {
    "Clean": {},
    "Semicolons, decimal commas, a title": {"sep": ";", "decimal": ",", "skiprows": 1},
}
# Both processes import the same. Linux's VmHWM starts afresh in a child; `ru_maxrss` does not.
PEAK = """
import pandas, pathlib, re
from confclass import load_dataset
table = {call}
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def write(path: Path, rows: int, sep: str = ",", decimal: str = ".", skiprows: int = 0) -> None:
    """20 columns of numbers with four decimals, and a class. One block of rows is repeated."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(BLOCK, 20)).round(4)).add_prefix("x")
    table["class"] = random.choice(["paid", "late"], BLOCK)
    header, body = table.to_csv(index=False, sep=sep, decimal=decimal).split("\n", 1)
    with path.open("w", newline="") as file:
        file.writelines(["Loans\n" * skiprows, f"{header}\n", *[body] * (rows // BLOCK)])


def seconds(read: Callable[[], object]) -> float:
    start = time.process_time()
    read()
    return time.process_time() - start


def peak_megabytes(call: str) -> float:
    printed = subprocess.check_output([sys.executable, "-c", PEAK.format(call=call)], env=ONE_THREAD)
    return int(printed) * 1024 / 1e6


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for title, dialect in DIALECTS.items():
            write(path, TIMED_ROWS, **dialect)
            readers = partial(load_dataset, path), partial(pd.read_csv, path, **dialect)
            own, peer = np.median([[seconds(read) for read in readers] for _ in range(5)], axis=0)
            rows.append(
                [title, f"CPU s, {TIMED_ROWS:,} rows", f"{own:.2f}", f"{peer:.2f}", f"{own / peer:.2f}"]
            )
            write(path, HELD_ROWS, **dialect)
            own = peak_megabytes(f"load_dataset({str(path)!r})")
            peer = peak_megabytes(f"pandas.read_csv({str(path)!r}, **{dialect})")
            rows.append(
                [title, f"Peak MB, {HELD_ROWS:,} rows", f"{own:.0f}", f"{peer:.0f}", f"{own / peer:.2f}"]
            )
    show(["File of 21 columns", "Measure", "`load_dataset`", "`pandas.read_csv`", "Ratio"], rows)


if __name__ == "__main__":
    main()
