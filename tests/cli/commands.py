"""Calling the commands as a user does, in the working folder."""

import signal
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner

from confclass.cli.main import main

SMALL = """\
dataset: iris
ensemble: mfs
classifier: gaussian
confidence: local_accuracy
combiner: [mean, dynamic_best]
cv: {folds: 3, repeats: 2}
"""

# A combiner that logs each fold it fits, and stalls or fails once the log is as long as a file says.
WATCHED = """\
import os, time, warnings
from pathlib import Path
from confclass.combiners import Mean

HOME = Path({home!r})

class Watched(Mean):
    def fit(self, reference, measure):
        with (HOME / "fits").open("a") as log:
            log.write(f"{{os.getpid()}}\\n")
        def reached(name):
            try:
                return len((HOME / "fits").read_text().split()) > int((HOME / name).read_text())
            except FileNotFoundError:
                return False
        while reached("stall"):
            time.sleep(0.05)
        if reached("fail"):
            raise ArithmeticError("it broke")
        if reached("crash"):
            os._exit(1)
        if reached("warn"):
            warnings.warn(f"no convergence after {{reference.seed.fold}} steps")
"""


def call(*arguments, status=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def start(*arguments):
    command = [sys.executable, "-m", "confclass", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    # A shell's background job ignores Ctrl-C, and so would all that it starts. A handler is not inherited.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, text=True, start_new_session=True, **pipes)
    finally:
        signal.signal(signal.SIGINT, before)


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def watched_config(folder="configs"):
    write(f"{folder}/watched.py", WATCHED.format(home=str(Path.cwd())))
    return write(f"{folder}/small.yaml", SMALL.replace("[mean,", "[watched.Watched,"))


def fits():
    """The process of each fold that `Watched` has begun."""
    return [int(line) for line in Path("fits").read_text().split()] if Path("fits").exists() else []


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()
    }


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
