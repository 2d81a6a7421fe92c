"""Where output may be written: where nothing is, or over evalkit's earlier output of that kind.

A page, model or JUnit file says itself what it is. Images and transcriptions are known from
a record in the cache, by place and content: one that has been edited, moved or copied is the
user's, and so is each once the cache is gone. A worklist, study or target is made to be kept, and
is never recorded.
"""

import hashlib
import os
import re
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.support import shell
from evalkit.support.cache import blocks, cache_folder, charge, touch
from evalkit.support.paths import require_allowed
from evalkit.support.trimming import trim_cache

LOCK_NAME = ".evalkit.lock"
_HARMLESS = {LOCK_NAME, ".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep"}
_PAUSES = (0.01, 0.05, 0.2, 0.5)
Named = str | Path | None


def claim_files(
    *paths: Named, mark: bytes = b"", inputs: Iterable[Named] = (), overwrite: bool | None = None
) -> None:
    """Refuse unless all may be written. `overwrite` is the user's word, if it can be given.

    `mark` is a pattern found in earlier output of the same kind.
    """
    for path in map(Path, filter(None, paths)):
        require_allowed(path)
        if not os.path.lexists(path):
            continue
        if path.is_dir():
            raise EvalkitError(f"{path} is a folder: name a file")
        if any(given and Path(given).exists() and path.samefile(given) for given in inputs):
            raise EvalkitError(f"{path} is an input: name another place for the result")
        if not overwrite and not is_ours(path, mark, () if mark else _recorded(path.parent)):
            force = "" if overwrite is None else ", or give --overwrite"
            raise EvalkitError(f"{path} exists, and is never overwritten: name another{force}")


def claim_folder(folder: Path, marker: str = "", inputs: Iterable[Named] = ()) -> list[Path]:
    """Refuse unless it may be filled; then give the earlier output in it, for the caller to remove.

    A folder with the file `marker` belongs to the command that writes that file.
    """
    require_allowed(folder)
    if file := next(filter(Path.is_file, (folder, *folder.parents)), None):
        raise EvalkitError(f"{file} is a file: name a folder with --out")
    files = sorted(p for p in folder.glob("*") if not _is_harmless(p))
    if marker and folder / marker in files:
        return []
    recorded = _recorded(folder) if files else set()
    if foreign := next((f for f in files if marker or not is_ours(f, b"", recorded)), None):
        raise EvalkitError(
            f"{folder} holds files that are not ours, such as {foreign.name}: "
            "choose a new or empty folder with --out"
        )
    if given := next((g for g in inputs if g and Path(g).resolve().parent == folder.resolve()), ""):
        raise EvalkitError(f"{given} is an input, and lies in {folder}: name another folder")
    return files


def is_vacant(folder: Path) -> bool:
    """Whether it is an empty folder, or one that can be made."""
    require_allowed(folder)
    is_file = any(map(Path.is_file, (folder, *folder.parents)))
    return not is_file and all(map(_is_harmless, folder.glob("*")))


def record(*files: Path) -> None:
    """Note that evalkit wrote these files of one folder, so that it may replace them."""
    with suppress(OSError):
        (ledger := _ledger(files[0].parent)).parent.mkdir(0o700, parents=True, exist_ok=True)
        with ledger.open("ab") as stream:
            size = stream.write(b"".join(map(_entry, files)))
        charge(cache_folder(), blocks(size))
    trim_cache()


def write_whole(path: Path, text: str | Iterable[str]) -> None:
    """Replace the file in one step, so that a kill or a full disk never leaves half of it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        # A file name that is not UTF-8 holds lone surrogates.
        with partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines([text] if isinstance(text, str) else text)
        with explaining_use(path):
            _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """On Windows a virus scanner or a reader may hold either file for a moment."""
    for pause in _PAUSES if shell.WINDOWS else ():
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(pause)
    partial.replace(path)


@contextmanager
def explaining_use(path: Path) -> Iterator[None]:
    """Windows lets no file be replaced or deleted that another program has open."""
    try:
        yield
    except PermissionError:
        if not (shell.WINDOWS and path.is_file()):
            raise
        raise EvalkitError(
            f"cannot replace {path}: it is open in another program, such as Excel, or read-only. "
            "Close it, and repeat the command"
        ) from None


def digest(*paths: Path) -> str:
    """A short name for the content of some files, such as a model's."""
    whole = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()[:12]


def is_ours(file: Path, mark: bytes, recorded: Container[bytes] = ()) -> bool:
    if file.is_symlink() or not file.is_file():
        return False
    marked = mark and re.search(mark, file.read_bytes())
    return bool(marked) or not file.stat().st_size or _entry(file) in recorded


def _is_harmless(path: Path) -> bool:
    return path.name in _HARMLESS or path.name.startswith("~$")  # Office's, beside an open file.


def _ledger(folder: Path) -> Path:
    return cache_folder() / "written" / hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()


def _recorded(folder: Path) -> set[bytes]:
    with suppress(OSError):
        touch(ledger := _ledger(folder))
        return set(ledger.read_bytes().splitlines(keepends=True))
    return set()


def _entry(file: Path) -> bytes:
    return f"{digest(file)} {file.name!a}\n".encode()
