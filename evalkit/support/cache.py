"""Where evalkit keeps what several runs share, and how much of it there is.

A file's time of modification is that of its last use. The size of the whole is kept as the length
of one file, the gauge, which has a byte for each block: writers append to it without a lock.
"""

import math
import os
import uuid
from contextlib import suppress
from pathlib import Path

from evalkit.errors import EvalkitError

BLOCK = 4096
"""The least that a file or a folder takes on most disks."""
GAUGE = "evalkit-size/gauge"
_DEFAULT_GB = 5


def cache_folder() -> Path:
    if named := os.environ.get("EVALKIT_CACHE"):
        return Path(named).expanduser()
    from platformdirs import user_cache_path

    return user_cache_path("evalkit")


def cache_limit() -> int:
    """In blocks."""
    given = os.environ.get("EVALKIT_CACHE_GB", "").strip()
    with suppress(ValueError):
        if 0 <= (size := float(given or _DEFAULT_GB) * 1e9) < math.inf:
            return int(size // BLOCK)
    raise EvalkitError(
        f"EVALKIT_CACHE_GB must be a number of gigabytes, such as 5, 0.5 or 0, not {given!r}"
    )


def blocks(size: int) -> int:
    return max(1, -(-size // BLOCK))


def charge(root: str | Path, count: int) -> None:
    """Add blocks to the gauge. If there is none, the next trim counts everything."""
    with suppress(OSError):
        gauge = os.open(f"{root}/{GAUGE}", os.O_WRONLY | os.O_APPEND)
        try:
            os.write(gauge, bytes(count))
        finally:
            os.close(gauge)


def touch(path: str | Path) -> None:
    """Note a use. A cache that cannot be written still serves."""
    with suppress(OSError):
        os.utime(path)


def keep(root: str | Path, name: str, data: bytes) -> None:
    """Put a file in place by one rename. It is charged first, so that a kill hides no space."""
    path = f"{root}/{name}"
    draft = f"{path}.{uuid.uuid4().hex}"
    charge(root, blocks(len(data)))
    try:
        try:
            _write(draft, data)
        except FileNotFoundError:
            charge(root, 1)
            # What was read may be confidential.
            Path(root, name.partition("/")[0]).mkdir(0o700, parents=True, exist_ok=True)
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            _write(draft, data)
        os.replace(draft, path)  # noqa: PTH105
    except OSError:
        with suppress(OSError):
            Path(draft).unlink()
        raise


def _write(path: str, data: bytes) -> None:
    with open(path, "wb") as file:  # noqa: PTH123
        file.write(data)
