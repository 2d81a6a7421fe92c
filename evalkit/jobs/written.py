"""Which files evalkit itself wrote, so that a command may replace them and nobody else's.

The record lies in the cache and goes by place and content. A file that has been edited, moved or
copied is therefore the user's, and so is every file once the cache is gone.
"""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from evalkit.engines.base import digest
from evalkit.running.cache import cache_folder


class Written:
    """The files written for one target: a result's name, or a folder."""

    def __init__(self, target: Path) -> None:
        place = hashlib.sha256(os.fsencode(target.resolve())).hexdigest()
        self._record = cache_folder() / "written" / place

    def add(self, *files: Path) -> None:
        with suppress(OSError):
            self._record.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._record.open("ab") as record:
                record.write(b"".join(map(_entry, files)))

    def first_foreign(self, files: Iterable[Path]) -> Path | None:
        """One that is not exactly as evalkit left it."""
        ours: set[bytes] = set()
        with suppress(OSError):
            ours = set(self._record.read_bytes().splitlines(keepends=True))
        for file in files:
            if file.is_symlink() or not file.is_file() or _entry(file) not in ours:
                return file
        return None

    def remove(self, files: Iterable[Path]) -> None:
        """Delete these files, and begin the record afresh."""
        for file in files:
            file.unlink()
        with suppress(OSError):
            self._record.unlink()


def _entry(file: Path) -> bytes:
    return f"{digest(file)} {file.name!a}\n".encode()
