import errno
import os

import pytest

from confclass import files


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "new/old.csv"
    files.write_whole(path, b"earlier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(files.WriteError, match=r"old\.csv: No space left"):
        files.write_whole(path, b"later")
    assert path.read_bytes() == b"earlier" and list(path.parent.iterdir()) == [path]


def test_only_the_drafts_of_a_process_that_is_gone_are_cleared(tmp_path, monkeypatch):
    alive = files.draft_in(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(os, "getpid", lambda: 2**22 + 1)
        killed = files.draft_in(tmp_path)
    old, users = tmp_path / f".draft-{'0' * 32}", tmp_path / ".draft-of-my-paper"
    for folder in (alive, killed, old, users):
        folder.mkdir()
    for folder in (old, users):
        os.utime(folder, (0, 0))
    files.clear_abandoned_drafts(tmp_path)
    assert set(tmp_path.iterdir()) == {alive, users}
