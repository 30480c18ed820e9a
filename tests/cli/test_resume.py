import errno
import os
import shutil
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from confclass import version
from confclass.resources import DATA
from tests.cli.commands import call, contents, fits, start, wait_until, watched_config, write

pytestmark = pytest.mark.usefixtures("here")
OPTIONS = ["--predictions", "--set", "diversity=true"]


def stored():
    return sorted(Path("results/.partial/small").glob("*.npz"))


def break_off(*options):
    """Leaves four of the six folds finished."""
    Path("fits").unlink(missing_ok=True)
    write("fail", "4")
    result = call("run", "configs/small.yaml", "--jobs", 1, *options, status=1)
    Path("fail").unlink()
    Path("fits").unlink()
    return result


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("how", ["kill -9", "Ctrl-C"])
def test_a_stopped_run_leaves_no_worker_and_carries_on(how):
    config = watched_config()
    write("stall", "4")
    process = start("run", config, "--jobs", 2, *OPTIONS)
    try:
        wait_until(lambda: process.poll() is not None or (len(fits()) >= 5 and len(stored()) >= 3))
        assert process.poll() is None, process.communicate()[1]
        children = [child.pid for child in psutil.Process(process.pid).children(recursive=True)]
        assert set(fits()) <= set(children)
        if how == "Ctrl-C":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        wait_until(lambda: all(map(is_gone, children)), 30)
        _, errors = process.communicate(timeout=30)
    finally:
        process.kill()
    if how == "Ctrl-C":
        assert process.returncode == 130 and "carries on" in errors and "Traceback" not in errors
    assert not Path("results/small").exists()

    reused = len(stored())
    Path("stall").unlink()
    Path("fits").unlink()
    assert f"{reused} of 6 folds reused" in call("run", config, *OPTIONS).stderr
    assert len(fits()) == 6 - reused
    call("run", config, "--out", "unbroken", *OPTIONS)
    assert contents("results") == contents("unbroken")


def test_a_failing_member_is_named_and_earlier_results_stay_whole():
    call("run", watched_config(), "--set", "seed=1")
    earlier = contents("results/small")
    errors = break_off().stderr
    assert "Data set 'iris', repeat 2, fold 2: mfs / gaussian / watched.Watched" in errors
    assert "it broke" in errors and "kept" in errors
    assert len(stored()) == 4 and contents("results/small") == earlier


def test_a_crashed_worker_is_a_message(quick_workers):
    write("crash", "3")
    assert "worker was killed or crashed" in call("run", watched_config(), "--jobs", 2, status=1).stderr


def test_torn_and_swapped_pieces_are_recomputed():
    config = watched_config()
    break_off()
    torn, flipped, swapped, whole = stored()
    torn.write_bytes(torn.read_bytes()[:-8])
    flipped.write_bytes(flipped.read_bytes().replace(b"\x0f\0\0\0", b"\x0e\0\0\0", 1))
    shutil.copy(whole, swapped)
    assert "1 of 6 folds reused" in call("run", config).stderr
    call("run", config, "--out", "unbroken")
    assert contents("results") == contents("unbroken")


@pytest.mark.parametrize("change", ["nothing", "parameter", "cell", "version", "module", "import", "option"])
def test_nothing_stale_is_reused(monkeypatch, change):
    config, data = watched_config(), Path(shutil.copy(DATA / "iris.csv", "configs"))
    module = Path("configs/watched.py")
    write(module, f"import constants\n{module.read_text()}")
    write("configs/constants.py", "SIZE = 1")
    options = ["--set", "dataset=iris.csv"]
    break_off(*options)
    match change:
        case "parameter":
            options += ["--set", "classifier.ridge=0.1"]
        case "cell":
            write(data, data.read_text().replace("5.1", "5.2", 1))
        case "version":
            monkeypatch.setattr(version, "__version__", "99.0")
        case "module":
            write(module, module.read_text() + "# edited")
        case "import":
            write("configs/constants.py", "SIZE = 22")
        case "option":
            options.append("--predictions")
    call("run", config, *options)
    assert len(fits()) == (2 if change == "nothing" else 6)
    assert not Path("results/.partial").exists()


def test_a_full_disk_is_a_message_and_loses_no_fold(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert os.strerror(errno.ENOSPC) in call("run", watched_config(), status=1).stderr
    assert [path.name for path in Path("results").iterdir()] == [".partial"]
    assert "6 of 6 folds reused" in call("run", "configs/small.yaml", "--jobs", 2).stderr
