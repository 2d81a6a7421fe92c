"""Holds the cache to its limit, by dropping what was used least lately.

The cache is walked only when its gauge passes the limit. Locks end with their process, so a kill
leaves nothing to mend.
"""

import atexit
import math
import os
import re
import sys
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO, NamedTuple

from evalkit.support.cache import GAUGE, blocks, cache_folder, cache_limit, keep, touch

_LOCK, _RECOUNT = "evalkit-size/lock", "evalkit-size/recount"
_IMAGES = "evalkit-images"
_TRIMMED_TO = 0.9
"""Of the limit. The room that this leaves is what makes walks rare."""
_RETRY_SECONDS = 600
_POLL_SECONDS = 0.05
_DRAFT = r"(\.[0-9a-f]{32})?"
_OURS = {
    r"reads-\d+": ("[0-9a-f]{32}", "[0-9a-f]{2}", "[0-9a-f]{62}" + _DRAFT),
    "written": ("[0-9a-f]{64}",),
    _IMAGES: (r"[0-9a-f]{64}\.(png|tif|pdf)" + _DRAFT,),
}
"""The names that we give, level by level. Nothing else is counted or touched."""
_FORMER = {"images": (r"[0-9a-f]{64}\.(png|tif|pdf|\d+)",)}
"""Ours only in the default place: in a user's folder, these could be the user's names too."""


class _File(NamedTuple):
    used: float
    size: int
    path: str


def trim_cache() -> None:
    """May take seconds when the cache is full, so it is not for a worker, which is timed."""
    _trim(cache_folder(), cache_limit())


def lend_image(name: str, data: bytes) -> Path:
    """A file with this content, which stays while this process lives, whatever the limit."""
    root = cache_folder().absolute()
    with suppress(OSError):  # A cache that is read-only may still have it.
        _lease(root, cache_limit())
    file = root / _IMAGES / name
    touch(file)
    try:
        if not file.exists():
            keep(root, f"{_IMAGES}/{name}", data)
    except OSError:
        if not file.exists():  # On Windows, another run's copy may be open.
            raise
    return file


@cache
def _lease(root: Path, limit: int) -> None:
    """While its file is locked, no image that was used after the file was made is dropped."""
    path = root / f"{_LOCK}-{uuid.uuid4().hex}"
    with _open_lock(root) as lock:
        # A trim that is under way would not know of the lease.
        while _try_lock(lock) is False:
            time.sleep(_POLL_SECONDS)
        lease = path.open("wb")
        _try_lock(lease)

    @atexit.register
    def end() -> None:
        lease.close()
        with suppress(OSError):
            path.unlink()
        _trim(root, limit)


def _leased_since(root: Path) -> float:
    since = math.inf
    for path in root.glob(f"{_LOCK}-*"):
        with suppress(FileNotFoundError):
            with path.open("r+b") as lease:
                ended = _try_lock(lease)
            if ended:
                path.unlink()
            else:
                since = min(since, path.stat().st_mtime)
    return since


def _open_lock(root: Path) -> BinaryIO:
    (root / _LOCK).parent.mkdir(parents=True, exist_ok=True)
    return (root / _LOCK).open("ab")


def _try_lock(file: BinaryIO) -> bool | None:
    """Whether it is ours until it is closed, or None on a file system without locks."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError | PermissionError) else None
    return True


def _trim(root: Path, limit: int) -> None:
    gauge, recount = root / GAUGE, root / _RECOUNT

    def is_full() -> bool:
        return gauge.stat().st_size > limit if gauge.exists() else any(_areas(root))

    def is_due() -> bool:
        return recount.exists() and recount.stat().st_mtime <= time.time()

    with suppress(OSError):
        if not is_full() and not is_due():
            return
        with _open_lock(root) as lock:
            if _try_lock(lock) is False:
                return
            since = _leased_since(root)
            if is_full() or (is_due() and since == math.inf):
                _sweep(root, limit, since)


def _sweep(root: Path, limit: int, leased_since: float) -> None:
    """Images on loan and files that will not go are left off the gauge, for a later recount."""
    gauge, recount = root / GAUGE, root / _RECOUNT
    before = gauge.stat().st_size if gauge.exists() else 0
    files: list[_File] = []
    size, on_loan, stuck = 0, False, False
    for area, names in _areas(root):
        found: list[_File] = []
        size += _gather(str(area), names, found)
        free = [file for file in found if area.name != _IMAGES or file.used < leased_since]
        on_loan |= len(free) < len(found)
        files += free
    size += sum(file.size for file in files)
    target = int(limit * _TRIMMED_TO)
    # A gauge that is a little too high must not lead to one walk after another.
    if size > (target if before > limit else limit):
        for file in sorted(files):
            try:
                size -= _drop(file, root)
            except OSError:
                stuck = True
            if size <= target:
                break
        size = min(size, target)
    if on_loan or stuck:
        recount.touch()
        os.utime(recount, (time.time() + stuck * _RETRY_SECONDS,) * 2)
    with gauge.open("ab") as stream:
        stream.truncate(max(0, size + stream.tell() - before))
    if not (on_loan or stuck):
        recount.unlink(missing_ok=True)


def _areas(root: Path) -> Iterator[tuple[Path, Sequence[str]]]:
    ours = _OURS if os.environ.get("EVALKIT_CACHE") else _OURS | _FORMER
    for path in root.iterdir():
        yield from ((path, names) for top, names in ours.items() if re.fullmatch(top, path.name))


def _gather(folder: str, names: Sequence[str], files: list[_File]) -> int:
    """Adds our files to the list, and gives the number of our folders. Links are not followed."""
    is_ours, folders = re.compile(names[0]).fullmatch, 0
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in (entry for entry in entries if is_ours(entry.name)):
            with suppress(OSError):
                if names[1:] and entry.is_dir(follow_symlinks=False):
                    folders += _gather(entry.path, names[1:], files) + 1
                    os.rmdir(entry.path)  # noqa: PTH106
                    folders -= 1
                elif not names[1:] and entry.is_file(follow_symlinks=False):
                    status = entry.stat()
                    files.append(_File(status.st_mtime, blocks(status.st_size), entry.path))
    return folders


def _drop(file: _File, root: Path) -> int:
    """Gives the blocks freed, with those of folders left empty. A file used meanwhile stays."""
    path, freed = Path(file.path), file.size
    with suppress(FileNotFoundError):
        if path.stat().st_mtime > file.used:
            return 0
        path.unlink()
    with suppress(OSError):
        while (path := path.parent).parent != root:
            path.rmdir()
            freed += 1
    return freed
