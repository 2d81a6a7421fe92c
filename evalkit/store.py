"""The SQLite file in a results folder: samples, engines, outcomes and notes."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

from evalkit.errors import EvalkitError
from evalkit.records import EngineInfo, ImageFile, Outcome, Recognition, Sample, Typeset, Word

FORMAT_VERSION = 1
FILE_NAME = "results.sqlite"

_SCHEMA = f"""
BEGIN;
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE engines (label TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE samples (id TEXT PRIMARY KEY, position INTEGER, record TEXT NOT NULL);
CREATE TABLE outcomes (
    engine TEXT, sample TEXT, status TEXT NOT NULL, seconds REAL, cached INTEGER NOT NULL,
    message TEXT NOT NULL, recognition TEXT NOT NULL, PRIMARY KEY (engine, sample)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Store:
    """Open one with `create`, `open` or `in_memory`."""

    def __init__(self, database: sqlite3.Connection, folder: Path | None) -> None:
        self.folder = folder
        self._database = database
        self._resources = ExitStack()
        self._resources.callback(database.close)

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Open a results folder for writing, making it if need be."""
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / FILE_NAME).exists() and any(folder.iterdir()):
            raise EvalkitError(f"{folder} holds files that are not ours: choose another --out")
        database = sqlite3.connect(folder / FILE_NAME)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        if not database.execute("PRAGMA user_version").fetchone()[0]:
            database.executescript(_SCHEMA)
        return cls(database, folder)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open a results folder for reading."""
        if not (folder / FILE_NAME).is_file():
            raise EvalkitError(f"{folder} is not a results folder: it has no {FILE_NAME}")
        return cls(sqlite3.connect(folder / FILE_NAME), folder)

    @classmethod
    def in_memory(cls) -> Self:
        database = sqlite3.connect(":memory:")
        database.executescript(_SCHEMA)
        return cls(database, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def claim(self, sources: Sequence[str], labels: Sequence[str]) -> None:
        """Refuse a folder with results of other datasets or engines. A run may only add some."""
        claimed = self.note("claim") or {"sources": [], "engines": []}
        others = [source for source in claimed["sources"] if source not in sources]
        others += [f"engine {label}" for label in claimed["engines"] if label not in labels]
        if others:
            raise EvalkitError(
                f"{self.folder} holds other results ({', '.join(others)}): "
                "choose another --out, or delete that folder"
            )
        self.set_note("claim", {"sources": list(sources), "engines": list(labels)})

    def keep_only(self, sample_ids: Iterable[str], labels: Sequence[str]) -> None:
        """Fix what the results show, and its order. Other samples' outcomes stay, for later use."""
        with self._database:
            self._database.execute("UPDATE samples SET position = NULL")
            self._database.executemany(
                "UPDATE samples SET position = ? WHERE id = ?", enumerate(sample_ids)
            )
        self.set_note("labels", list(labels))

    def put_engines(self, engines: Iterable[EngineInfo]) -> None:
        rows = ((engine.label, json.dumps(asdict(engine))) for engine in engines)
        self._write("INSERT OR REPLACE INTO engines VALUES (?, ?)", rows)

    def put_samples(self, samples: Iterable[Sample]) -> None:
        rows = ((sample.id, json.dumps(asdict(sample))) for sample in samples)
        self._write("INSERT OR REPLACE INTO samples VALUES (?, 0, ?)", rows)

    def put_outcomes(self, outcomes: Iterable[Outcome]) -> None:
        rows = (
            (o.engine, o.sample, o.status, o.seconds, o.cached, o.message, _pack(o.recognition))
            for o in outcomes
        )
        self._write("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        with self._database:
            self._database.executemany(statement, rows)
            self._database.execute("DELETE FROM notes WHERE key = 'counts'")

    def set_note(self, key: str, value: object) -> None:
        """Keep any JSON value. The note "counts" is dropped whenever what it counts changes."""
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO notes VALUES (?, ?)", (key, json.dumps(value))
            )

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

    def outcomes(self, engine: str, samples: Iterable[str]) -> Iterator[Outcome]:
        """The engine's outcomes for those of `samples` that have one, in their order."""
        query = (
            "SELECT status, recognition, seconds, cached, message FROM outcomes "
            "WHERE engine = ? AND sample = ?"
        )
        for sample in samples:
            if row := self._database.execute(query, (engine, sample)).fetchone():
                yield Outcome(sample, engine, row[0], _unpack(row[1]), row[2], bool(row[3]), row[4])


def _sample(record: dict[str, Any]) -> Sample:
    image = record.pop("image")
    if image and "path" in image:
        image = ImageFile(image["path"], image["dpi"], tuple(map(tuple, image["zones"])))
    elif image:
        image = Typeset(**image)
    return Sample(image=image, **record)


def _pack(r: Recognition) -> str:
    return json.dumps(
        [r.text, r.words, r.confidence_level, r.truncated, r.input_tokens, r.output_tokens]
    )


def _unpack(packed: str) -> Recognition:
    text, words, *rest = json.loads(packed)
    return Recognition(
        text,
        tuple(Word(t, box and tuple(box), c, each and tuple(each)) for t, box, c, each in words),
        *rest,
    )
