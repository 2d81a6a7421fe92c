"""The SQLite file in a results folder: samples, engines, outcomes and notes."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

from evalkit.errors import EvalkitError
from evalkit.records import EngineInfo, ImageFile, Outcome, Recognition, Sample, Typeset, Word

FORMAT_VERSION = 1
FILE_NAME = "results.sqlite"

_LOCK_NAME = ".evalkit.lock"
HARMLESS = {_LOCK_NAME, ".DS_Store", "Thumbs.db", ".gitkeep"}
_APPLICATION = int.from_bytes(b"EVKT")
_SAMPLE_FIELDS = [field.name for field in fields(Sample)]

# An outcome belongs to an `edition` of its engine: its version and options. Those of other editions
# are kept, but not shown. So are those of a sample's other `fingerprint`s, under its id and that
# fingerprint. No outcome is ever deleted, so its rowid serves as a serial number.
_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE engines (
    label TEXT PRIMARY KEY, record TEXT NOT NULL, edition TEXT NOT NULL, finished INTEGER NOT NULL
);
CREATE TABLE samples (id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL, fingerprint);
CREATE TABLE outcomes (
    engine TEXT, edition TEXT, sample TEXT, status TEXT NOT NULL,
    seconds REAL, cached INTEGER NOT NULL, message TEXT NOT NULL, recognition TEXT NOT NULL,
    words TEXT NOT NULL, PRIMARY KEY (sample, engine, edition)
);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_EDITION = "coalesce((SELECT edition FROM engines WHERE label = ?1), '')"
_IS_READ = "status IN ('ok', 'truncated')"
_MOVE_OUTCOMES = "UPDATE OR REPLACE outcomes SET sample = ?2 WHERE sample = ?1"


class StoredSample(NamedTuple):
    sample: Sample
    fingerprint: str


class Store:
    """Open one with `create`, `open` or `in_memory`."""

    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self.folder = folder
        self._database = database
        self._begun: list[str] = []
        self._resources = ExitStack()
        self._resources.callback(database.close)

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Open a results folder for writing, making it if need be. One writer at a time."""
        from filelock import FileLock, Timeout

        with _explained(folder), ExitStack() as resources:
            if file := next(filter(Path.is_file, (folder, *folder.parents)), None):
                raise EvalkitError(f"{file} is a file: name a folder with --out")
            folder.mkdir(parents=True, exist_ok=True)
            names = {path.name for path in folder.iterdir()} - HARMLESS
            if names and FILE_NAME not in names:
                raise EvalkitError(
                    f"{folder} holds files that are not ours, such as {min(names)}: "
                    "choose a new or empty folder with --out"
                )
            lock = FileLock(folder / _LOCK_NAME, timeout=0, thread_local=False)
            try:
                resources.enter_context(lock)
            except Timeout:
                raise EvalkitError(
                    f"another run is writing to {folder}: wait for it, or choose another --out"
                ) from None
            store = cls(sqlite3.connect(folder / FILE_NAME, check_same_thread=False), folder)
            database = store._database
            resources.callback(database.close)
            if database.execute("SELECT 1 FROM sqlite_master").fetchone():
                store._check_format()
            else:
                database.executescript(_SCHEMA)
            database.execute("PRAGMA journal_mode = WAL")
            database.execute("PRAGMA synchronous = NORMAL")
            resources.callback(store._leave_one_file)
            store._resources = resources.pop_all()
        return store

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open a results folder for reading."""
        if not (folder / FILE_NAME).is_file():
            raise EvalkitError(f"{folder} is not a results folder: it has no {FILE_NAME}")
        with _explained(folder):
            store = cls(sqlite3.connect(folder / FILE_NAME, check_same_thread=False), folder)
            store._check_format()
        return store

    @classmethod
    def in_memory(cls) -> Self:
        database = sqlite3.connect(":memory:", check_same_thread=False)
        database.executescript(_SCHEMA)
        return cls(database, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object = None, *_: object) -> None:
        begun, self._begun = self._begun, []
        with self._resources:
            if begun and error is None:
                self._execute("UPDATE engines SET finished = 1 WHERE label = ?", zip(begun))

    def _check_format(self) -> None:
        query = "SELECT * FROM pragma_application_id, pragma_user_version"
        application, version = self._database.execute(query).fetchone()
        if application != _APPLICATION:
            raise EvalkitError(f"{self.folder}: its {FILE_NAME} is not ours: choose another folder")
        if version != FORMAT_VERSION:
            raise EvalkitError(
                f"{self.folder} holds results in format {version}, and this evalkit reads format "
                f"{FORMAT_VERSION}: use the version that wrote them, or choose another folder"
            )

    def _leave_one_file(self) -> None:
        """A database in WAL mode cannot be opened in a read-only folder."""
        with suppress(sqlite3.Error):  # Someone is reading it, or the disk is full.
            self._database.execute("PRAGMA busy_timeout = 0")
            self._database.execute("PRAGMA journal_mode = DELETE")

    def claim(
        self,
        sources: Sequence[str],
        labels: Sequence[str],
        same_content: Callable[[], bool] = lambda: False,
    ) -> None:
        """Refuse a folder with results of other sources or engines. A run may only add some.

        Sources with the `same_content` may take the place of those that have been moved.
        """
        claimed = self.note("claim") or {"sources": [], "engines": []}
        held, place = self.claimants(), str(self.folder and self.folder.resolve())
        others = [source for source in claimed["sources"] if held and source not in sources]
        carried_along = claimed.get("place", place) != place
        gone = carried_along or not any(map(os.path.exists, others))
        if others and gone and len(sources) >= len(claimed["sources"]) and same_content():
            others = []
        if others := others + [f"engine {label}" for label in held if label not in labels]:
            raise self.taken(", ".join(others))
        self.set_note("claim", {"sources": list(sources), "engines": list(labels), "place": place})

    def claimants(self) -> list[str]:
        """A first attempt that read nothing, say for a misspelt engine, leaves nothing to lose."""
        query = f"SELECT 1 FROM outcomes WHERE engine = ? AND {_IS_READ}"
        labels = (self.note("claim") or {}).get("engines", [])
        return [label for label in labels if self._database.execute(query, [label]).fetchone()]

    def taken(self, by: str) -> EvalkitError:
        return EvalkitError(
            f"{self.folder} holds other results ({by}): choose another --out, or delete that folder"
        )

    def keep_only(self, sample_ids: Iterable[str], labels: Sequence[str]) -> None:
        """Fix what the results show, and its order. Other samples' outcomes stay, for later use."""
        with _explained(self.folder):
            self._database.execute("UPDATE samples SET position = NULL")
        self._change("UPDATE samples SET position = ? WHERE id = ?", enumerate(sample_ids))
        self.set_note("labels", list(labels))
        self.set_note("planned", 0)

    def plan(self, samples: int) -> None:
        """Say how many samples the run is to take in, before `keep_only` ends it."""
        self.set_note("planned", samples)

    def unreached(self) -> int:
        """How many samples an unfinished run had yet to take in."""
        [shown] = self._database.execute("SELECT count(position) FROM samples").fetchone()
        return max(0, int((self.note("planned") or 0) - shown))

    def put_engines(self, engines: Iterable[EngineInfo]) -> None:
        for engine in engines:
            self.begin(engine, "")

    def begin(self, engine: EngineInfo, edition: str) -> None:
        """Record an engine. Its run counts as finished once the store closes without an error."""
        self._change(
            "INSERT INTO engines VALUES (?1, ?2, ?3, 0) ON CONFLICT (label) DO UPDATE "
            "SET record = ?2, edition = ?3, finished = 0",
            [(engine.label, json.dumps(asdict(engine)), edition)],
        )
        self._begun.append(engine.label)

    def last_run(self, label: str) -> tuple[str, bool] | None:
        """The edition that the engine last ran in, and whether that run finished."""
        query = "SELECT edition, finished FROM engines WHERE label = ?"
        row = self._database.execute(query, [label]).fetchone()
        return (row[0], bool(row[1])) if row else None

    def last_serial(self) -> int:
        """Each outcome stored from now on has a higher serial number."""
        return int(self._database.execute("SELECT max(rowid) FROM outcomes").fetchone()[0] or 0)

    def runs(self) -> list[tuple[int, float]]:
        """When each run began, with the last serial number before it."""
        return [(serial, started) for serial, started in self.note("runs") or ()]

    def start_run(self) -> None:
        runs, serial = self.runs(), self.last_serial()
        if serial and not runs and self.folder:  # An earlier release noted no times.
            marks = [self.folder / name for name in ("summary.json", _LOCK_NAME, FILE_NAME)]
            runs = [(0, next(filter(Path.exists, marks)).stat().st_mtime)]
        self.set_note("runs", [*(run for run in runs if run[0] < serial), (serial, time.time())])

    def set_aside(self, label: str, serial: int) -> None:
        """Stop showing the outcomes of the engine's present edition up to this serial number."""
        self._change(
            "UPDATE outcomes SET edition = edition || ' until ' || rowid "
            f"WHERE engine = ?1 AND edition = {_EDITION} AND rowid <= ?2",
            [(label, serial)],
        )

    def take_in(self, samples: Iterable[Sample], fingerprints: Mapping[str, str]) -> int:
        """Put samples, and count those that have changed. Their outcomes return if they do."""
        query = "SELECT fingerprint FROM samples WHERE id = ? AND fingerprint != ?"
        moves = []
        for name, new in fingerprints.items():
            if row := self._database.execute(query, (name, new)).fetchone():
                moves += [(name, f"{name}\n{row[0]}"), (f"{name}\n{new}", name)]
        with _explained(self.folder):
            # In one transaction with the fingerprints, lest a kill leave the two at odds.
            self._database.executemany(_MOVE_OUTCOMES, moves)
        self._change(
            "INSERT INTO samples VALUES (?1, 0, ?2, ?3) ON CONFLICT (id) DO UPDATE "
            "SET record = ?2, position = coalesce(position, 0), fingerprint = ?3",
            ((sample.id, _pack_sample(sample), fingerprints[sample.id]) for sample in samples),
        )
        return len(moves) // 2

    def rename(self, ids: Mapping[str, str]) -> None:
        """Give samples and their outcomes new ids, which the store must not have yet."""
        with _explained(self.folder):
            self._database.executemany(_MOVE_OUTCOMES, ids.items())
        self._change(
            "UPDATE samples SET id = ?2, record = json_set(record, '$.id', ?2) WHERE id = ?1",
            ids.items(),
        )

    def put_samples(self, samples: Iterable[Sample]) -> None:
        self._change(
            "INSERT INTO samples VALUES (?1, 0, ?2, NULL) ON CONFLICT (id) DO UPDATE "
            "SET record = ?2, position = coalesce(position, 0)",
            ((sample.id, _pack_sample(sample)) for sample in samples),
        )

    def put_outcomes(self, outcomes: Iterable[Outcome]) -> None:
        rows = (
            (o.engine, o.sample, o.status, o.seconds, o.cached, o.message, *pack(o.recognition))
            for o in outcomes
        )
        values = f"?1, {_EDITION}, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
        self._change(f"INSERT OR REPLACE INTO outcomes VALUES ({values})", rows)

    def _change(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with _explained(self.folder):
            self._database.execute("DELETE FROM notes WHERE key = 'counts'")
        self._execute(statement, rows)

    def _execute(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        """Commits, together with whatever went before it."""
        with _explained(self.folder), self._database:
            self._database.executemany(statement, rows)

    def set_note(self, key: str, value: object) -> None:
        """Keep any JSON value. The note "counts" is dropped whenever what it counts changes."""
        self._execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", [(key, json.dumps(value))])

    def note(self, key: str) -> Any:
        row = self._database.execute("SELECT value FROM notes WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def engines(self) -> list[EngineInfo]:
        rows = self._database.execute("SELECT label, record FROM engines ORDER BY rowid")
        engines = {label: EngineInfo(**json.loads(record)) for label, record in rows}
        return [engines[label] for label in self.note("labels") or engines]

    def samples(self) -> Iterator[Sample]:
        query = "SELECT record FROM samples WHERE position IS NOT NULL ORDER BY position, id"
        return (_sample(json.loads(record)) for (record,) in self._database.execute(query))

    def sample(self, sample_id: str) -> StoredSample | None:
        """Whether it is shown or not."""
        query = "SELECT record, fingerprint FROM samples WHERE id = ?"
        row = self._database.execute(query, [sample_id]).fetchone()
        return StoredSample(_sample(json.loads(row[0])), row[1]) if row else None

    def read_by(self, engine: str, after: int = 0) -> list[str]:
        """The samples that the engine has read since that serial number, in a shuffled order."""
        query = (
            "SELECT id FROM outcomes JOIN samples ON id = sample WHERE engine = ?1 AND "
            f"edition = {_EDITION} AND {_IS_READ} AND outcomes.rowid > ?2 ORDER BY fingerprint"
        )
        return [name for (name,) in self._database.execute(query, (engine, after))]

    def held(self, engine: str, sample: str, words: bool = True) -> tuple[int, Outcome | None]:
        """The engine's outcome for the sample, if there is one, after its serial number."""
        query = (
            f"SELECT status, recognition, {'words' if words else 'NULL'}, seconds, cached, "
            "message, rowid FROM outcomes "
            f"WHERE engine = ?1 AND edition = {_EDITION} AND sample = ?2"
        )
        with _explained(self.folder):
            row = self._database.execute(query, (engine, sample)).fetchone()
        if not row:
            return 0, None
        status, packed, packed_words, seconds, cached, message, serial = row
        read = unpack(packed, packed_words)
        return serial, Outcome(sample, engine, status, read, seconds, bool(cached), message)

    def outcomes(
        self, engine: str, samples: Iterable[str], words: bool = True
    ) -> Iterator[Outcome]:
        """The engine's outcomes for those of `samples` that have one, in their order."""
        return filter(None, (self.held(engine, sample, words)[1] for sample in samples))

    def confidences(self, engine: str) -> dict[str, float | None]:
        """Each sample's mean word confidence. SQLite finds it far sooner than unpacking would."""
        mean = "SELECT avg(json_extract(value, '$[2]')) FROM json_each(words)"
        query = f"SELECT sample, ({mean}) FROM outcomes WHERE engine = ?1 AND edition = {_EDITION}"
        with _explained(self.folder):
            return dict(self._database.execute(query, [engine]))


@contextmanager
def _explained(folder: Path | None) -> Iterator[None]:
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


def _pack_sample(sample: Sample) -> str:
    record = {name: getattr(sample, name) for name in _SAMPLE_FIELDS}
    record |= {"defects": dict(sample.defects), "metadata": dict(sample.metadata)}
    return json.dumps(record, default=asdict)


def _sample(record: dict[str, Any]) -> Sample:
    image = record.pop("image")
    if image and "path" in image:
        image = ImageFile(image["path"], image["dpi"], tuple(map(tuple, image["zones"])))
    elif image:
        image = Typeset(**image)
    return Sample(image=image, **record)


def pack(r: Recognition) -> tuple[str, str]:
    """As two lines of JSON: all but the words, and the words, which take far longer to read."""
    rest = [r.text, r.confidence_level, r.truncated, r.input_tokens, r.output_tokens]
    return json.dumps(rest), json.dumps(r.words, separators=(",", ":"))


def unpack(packed: str, words: str | None) -> Recognition:
    text, *rest = json.loads(packed)
    rows = json.loads(words) if words else ()
    return Recognition(
        text,
        tuple(Word(t, box and tuple(box), c, each and tuple(each)) for t, box, c, each in rows),
        *rest,
    )
