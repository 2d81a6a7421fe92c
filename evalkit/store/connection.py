"""Opening a results folder's database: locked for one writer, and in the present format."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.store.schema import APPLICATION, FORMAT_VERSION, migrate
from evalkit.support.output import LOCK_NAME, claim_folder

FILE_NAME = "results.sqlite"
_LARGEST_COPY = 100 * 2**20


def for_writing(folder: Path, resources: ExitStack) -> sqlite3.Connection:
    from filelock import FileLock, Timeout

    claim_folder(folder, FILE_NAME)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        resources.enter_context(FileLock(folder / LOCK_NAME, timeout=0, thread_local=False))
    except Timeout:
        raise EvalkitError(
            f"another run is writing to {folder}: wait for it, or choose another --out"
        ) from None
    database = _connect(folder / FILE_NAME, resources)
    is_new = not database.execute("SELECT 1 FROM sqlite_master").fetchone()
    if (version := 0 if is_new else _format(database, folder)) < FORMAT_VERSION:
        migrate(database, version)
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    resources.callback(_leave_one_file, database)
    return database


def for_reading(folder: Path, resources: ExitStack) -> sqlite3.Connection:
    """A copy, in the present format, which no later run can change. The folder stays as it is."""
    require_store(folder)
    database = _connect(file := folder / FILE_NAME, resources)
    version, in_use = _format(database, folder), Path(f"{file}-wal").exists()
    if version == FORMAT_VERSION and file.stat().st_size > _LARGEST_COPY and not in_use:
        return database  # `Store.require_unchanged` guards it.
    database.backup(copy := _connect("", resources))
    database.close()
    if version < FORMAT_VERSION:
        migrate(copy, version)
    return copy


def in_memory(resources: ExitStack) -> sqlite3.Connection:
    migrate(database := _connect(":memory:", resources), 0)
    return database


def require_store(folder: Path) -> None:
    if not (folder / FILE_NAME).is_file():
        raise EvalkitError(f"{folder} is not a results folder: it has no {FILE_NAME}")


def _connect(file: Path | str, resources: ExitStack) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    resources.callback(database.close)
    return database


def _format(database: sqlite3.Connection, folder: Path) -> int:
    query = "SELECT * FROM pragma_application_id, pragma_user_version"
    application, version = database.execute(query).fetchone()
    if application != APPLICATION:
        raise EvalkitError(f"{folder}: its {FILE_NAME} is not ours: choose another folder")
    if version > FORMAT_VERSION:
        raise EvalkitError(
            f"{folder} holds results in format {version}, and this evalkit reads up to format "
            f"{FORMAT_VERSION}: use the version that wrote them, or choose another folder"
        )
    return int(version)


def _leave_one_file(database: sqlite3.Connection) -> None:
    """A database in WAL mode cannot be opened in a read-only folder."""
    with suppress(sqlite3.Error):  # Someone is reading it, or the disk is full.
        database.execute("PRAGMA busy_timeout = 0")
        database.execute("PRAGMA journal_mode = DELETE")


@contextmanager
def explained(folder: Path | None) -> Iterator[None]:
    try:
        yield
    except (sqlite3.OperationalError, OSError) as error:
        raise EvalkitError(
            f"cannot use {folder}: {error}. Mend that, and the same command will resume"
        ) from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise
        raise EvalkitError(f"{folder}: its {FILE_NAME} is damaged, or not ours: {error}") from None
