"""Writing a file so that it is there whole or not at all."""

import os
import shutil
import socket
import time
import uuid
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

_DRAFT = ".draft-"
_LONGEST_WRITE = 3600  # seconds; an older draft is abandoned, whoever began it


class WriteError(OSError):
    """A file could not be written. The message names it, and the exit status is 1."""


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Puts `content` at `path`, making its folder if need be. A failure leaves the earlier file as it was.

    A long file can be given in parts, each made when it is asked for.
    """
    try:
        if path.exists() and not path.is_file():
            with path.open("wb") as file:  # a pipe or a device cannot be replaced, and has nothing to lose
                file.writelines(_parts(content))
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        kept = " The earlier file is as it was." if os.path.isfile(path) else ""
        raise WriteError(f"Cannot write {path}: {error.strerror or error}.{kept}") from error


def _parts(content: bytes | Iterable[bytes]) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def _replace(path: Path, content: bytes | Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned_drafts(path.parent)
    draft = draft_in(path.parent)
    try:
        write_to_disk(draft, content)
        with suppress(FileNotFoundError):
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_to_disk(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Writes a new file, and waits for the disk: some report that they are full only then."""
    with path.open("xb") as file:
        file.writelines(_parts(content))
        file.flush()
        os.fsync(file.fileno())


def draft_in(folder: Path) -> Path:
    """A new hidden name for a file or folder in the making. It says which process is making it."""
    return folder / f"{_this_machine()}{os.getpid()}-{uuid.uuid4().hex}"


def clear_abandoned_drafts(folder: Path) -> None:
    """Removes what a process that was killed while writing left in `folder`."""
    for draft in folder.glob(f"{_DRAFT}*{'[0-9a-f]' * 32}"):
        with suppress(OSError):  # another process cleared it first, or it is not ours to clear
            if not _is_abandoned(draft):
                continue
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()


def _is_abandoned(draft: Path) -> bool:
    if time.time() - draft.stat().st_mtime > _LONGEST_WRITE:
        return True
    # On a shared disk, only this machine's processes can be looked up.
    if not draft.name.startswith(_this_machine()):
        return False
    process = draft.name.removeprefix(_this_machine()).partition("-")[0]
    return process.isdigit() and not psutil.pid_exists(int(process))


def _this_machine() -> str:
    return f"{_DRAFT}{zlib.crc32(socket.gethostname().encode()):08x}-"
