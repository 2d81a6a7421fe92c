"""The tables, and the migrations that bring each released format up to the present one.

A new store is made in the first format and migrated too, so that there is one way to each table.
"""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import asdict, replace

from evalkit.records import EngineInfo

APPLICATION = int.from_bytes(b"EVKT")
PARSED = "as parsed "
"""Before the edition of format 1's outcomes, which kept no answer as the engine gave it."""

# An outcome belongs to an `edition` of its engine: its version and options. Those of other editions
# are kept, but not shown. So are those of a sample's other `fingerprint`s, under its id and that
# fingerprint. No outcome is ever deleted, so its rowid serves as a serial number.
_FORMAT_1 = (
    f"PRAGMA application_id = {APPLICATION}",
    "CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE engines (
        label TEXT PRIMARY KEY, record TEXT NOT NULL, edition TEXT NOT NULL,
        finished INTEGER NOT NULL
    )""",
    """CREATE TABLE samples (
        id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL, fingerprint
    )""",
    """CREATE TABLE outcomes (
        engine TEXT, edition TEXT, sample TEXT, status TEXT NOT NULL,
        seconds REAL, cached INTEGER NOT NULL, message TEXT NOT NULL, recognition TEXT NOT NULL,
        words TEXT NOT NULL, PRIMARY KEY (sample, engine, edition)
    )""",
)

# Counts are a cache, kept by `batch` of samples. A batch goes when any of what it counts changes.
_VOID = "BEGIN DELETE FROM batches WHERE id IN (SELECT batch FROM samples WHERE id IN ({})); END"
_FORMAT_2 = (
    "CREATE TABLE batches (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL, size NOT NULL)",
    """CREATE TABLE counts (
        batch INTEGER, name TEXT, version TEXT NOT NULL, value TEXT NOT NULL,
        PRIMARY KEY (batch, name)
    )""",
    "ALTER TABLE samples ADD COLUMN batch INTEGER",
    f"CREATE TRIGGER new_outcome AFTER INSERT ON outcomes {_VOID.format('new.sample')}",
    "CREATE TRIGGER moved_outcome AFTER UPDATE ON outcomes "
    + _VOID.format("old.sample, new.sample"),
    "CREATE TRIGGER new_sample AFTER UPDATE OF record ON samples WHEN old.record != new.record "
    + _VOID.format("new.id"),
    "CREATE TRIGGER old_batch AFTER DELETE ON batches "
    "BEGIN DELETE FROM counts WHERE batch = old.id; END",
    "ALTER TABLE engines ADD COLUMN first_edition TEXT",
    f"UPDATE outcomes SET edition = '{PARSED}' || edition",
    f"UPDATE engines SET edition = '{PARSED}' || edition",
    "UPDATE notes SET key = 'features' WHERE key = 'measures'",
    "UPDATE notes SET key = 'finished', value = 'true' WHERE key = 'counts'",
)


def _to_format_1(database: sqlite3.Connection) -> None:
    for statement in _FORMAT_1:
        database.execute(statement)


def _to_format_2(database: sqlite3.Connection) -> None:
    for label, record in database.execute("SELECT label, record FROM engines").fetchall():
        _hide_secrets(database, label, EngineInfo(**json.loads(record)))
    for statement in _FORMAT_2:
        database.execute(statement)


def _hide_secrets(database: sqlite3.Connection, label: str, engine: EngineInfo) -> None:
    """Format 1 kept every value whose name did not mark it as a secret."""
    from evalkit.engines.disclosure import Disclosure
    from evalkit.engines.scrubbing import scrub, scrub_version
    from evalkit.engines.spec import EngineSpec

    spec = EngineSpec(label, engine.name, engine.options)
    version, options = scrub_version(engine.version, spec), Disclosure(spec).options()
    record = json.dumps(asdict(replace(engine, version=version, options=options)))
    database.execute("UPDATE engines SET record = ? WHERE label = ?", (record, label))
    database.create_function("scrub", 1, lambda message: scrub(message, [spec]))
    statement = "UPDATE outcomes SET message = scrub(message) WHERE engine = ? AND message != ''"
    database.execute(statement, [label])


_MIGRATIONS: list[Callable[[sqlite3.Connection], None]] = [_to_format_1, _to_format_2]
"""Each leads from the format of its place in the list. A released one is never changed."""
FORMAT_VERSION = len(_MIGRATIONS)


def migrate(database: sqlite3.Connection, version: int) -> None:
    """All at once, or not at all."""
    database.execute("PRAGMA secure_delete = ON")
    with database:
        database.execute("BEGIN")
        for step in _MIGRATIONS[version:]:
            step(database)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    database.execute("PRAGMA secure_delete = OFF")
