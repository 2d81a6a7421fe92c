"""The files that a worker of a cluster has been sent."""

import threading
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from evalkit.support.paths import last_step, portable_name

_MOST_KEPT = 16


class _Copy(NamedTuple):
    folder: TemporaryDirectory[str]
    used: float


class Shelf:
    """Keeps the latest files of many pages, since more of their pages will follow."""

    def __init__(self) -> None:
        self._kept: dict[str, _Copy] = {}
        self._lock = threading.Lock()

    @contextmanager
    def unpacked(
        self, files: Mapping[str, bytes | None], keep: Collection[str]
    ) -> Iterator[dict[str, Path]]:
        """Where each file lies. One that is neither sent nor kept is left out."""
        with TemporaryDirectory(prefix="evalkit-") as batch:
            places = {}
            for number, (path, data) in enumerate(files.items()):
                place = Path(batch, str(number), portable_name(last_step(path)))
                place.parent.mkdir()
                if path in keep:
                    if not self._link(path, data, place):
                        continue
                elif data is not None:
                    place.write_bytes(data)
                places[path] = place
            yield places

    def _link(self, path: str, data: bytes | None, place: Path) -> bool:
        """A link outlives the file's time on the shelf."""
        with self._lock:
            if copy := self._kept.pop(path, None):
                folder = copy.folder
            elif data is None:
                return False
            else:
                folder = TemporaryDirectory(prefix="evalkit-")
                Path(folder.name, "file").write_bytes(data)
            self._kept[path] = _Copy(folder, time.monotonic())
            place.hardlink_to(Path(folder.name, "file"))
            if len(self._kept) > _MOST_KEPT:
                self._kept.pop(next(iter(self._kept))).folder.cleanup()
            return True

    def clear(self, unused_for: float = 0) -> None:
        with self._lock:
            for path, copy in list(self._kept.items()):
                if time.monotonic() - copy.used >= unused_for:
                    self._kept.pop(path).folder.cleanup()
