import subprocess
import sys

import pytest

from confclass import memory
from confclass.errors import InputError

GB = 10**9


@pytest.mark.parametrize(
    ("system", "line", "file", "unlimited"),
    [
        ("cgroup2", "0::/slurm/job/task", "memory.max", "max"),
        ("cgroup", "4:cpu,memory:/slurm/job/task", "memory.limit_in_bytes", str(2**63 - 4096)),
    ],
)
def test_a_jobs_limit_holds_for_its_tasks(tmp_path, monkeypatch, system, line, file, unlimited):
    task = tmp_path / "fs/slurm/job/task"
    task.mkdir(parents=True)
    (task / file).write_text(unlimited)
    (task.parent / file).write_text(f"{GB}\n")
    (tmp_path / "cgroup").write_text(f"2:pids:/other\n{line}\n")
    (tmp_path / "mountinfo").write_text(f"30 25 0:26 / {tmp_path / 'fs'} rw - {system} cgroup rw\n")
    monkeypatch.setattr(memory, "_PROC", tmp_path)
    memory.require(GB / 2, "A fold", "Use less.")
    with pytest.raises(InputError, match=r"A fold needs about 2.2 GB .* may use 1.0 GB. Use less."):
        memory.require(2 * GB, "A fold", "Use less.")


@pytest.mark.skipif(sys.platform != "linux", reason="no other system enforces it")
def test_the_limit_of_address_space_counts():
    code = f"import resource as r; r.setrlimit(r.RLIMIT_AS, ({GB // 2}, -1))\n"
    code += "from confclass import memory; print(memory.limit_bytes())"
    assert GB / 4 < int(subprocess.check_output([sys.executable, "-c", code])) < GB / 2 + memory.PROCESS_BYTES
