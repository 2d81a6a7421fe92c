"""A results folder's samples, engines and outcomes."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self

from evalkit.errors import EvalkitError
from evalkit.formats.answers import parsed
from evalkit.records import EngineInfo, Outcome, Sample, Status
from evalkit.store.connection import FILE_NAME, explained, for_reading, for_writing, in_memory
from evalkit.store.counts import StoredCounts
from evalkit.store.notes import Notes
from evalkit.store.packing import pack_answer, pack_sample, unpack_answer, unpack_sample
from evalkit.store.schema import PARSED
from evalkit.support.output import LOCK_NAME

_EDITION = "(SELECT edition FROM engines WHERE label = ?1)"
_SHOWN = (
    f"engine = ?1 AND edition IN ({_EDITION}, (SELECT first_edition FROM engines WHERE label = ?1))"
)
_IS_READ = "status IN ('ok', 'truncated')"
_MOVE_OUTCOMES = "UPDATE OR REPLACE outcomes SET sample = ?2 WHERE sample = ?1"


class StoredSample(NamedTuple):
    sample: Sample
    fingerprint: str


class StoredOutcome(NamedTuple):
    """An outcome as it lies in the store, which is quick to get and to hand on."""

    serial: int
    sample: str
    engine: str
    status: Status
    seconds: float | None
    cached: bool
    message: str
    answer: str
    words: str
    was_parsed: bool
    """In format 1, whose text is final: any markup that is left in it is part of it."""

    def unpacked(self, parsing: Mapping[str, Any]) -> Outcome:
        _, sample, engine, status, seconds, cached, message, answer, words, was_parsed = self
        given = unpack_answer(answer, words)
        given = replace(given, respellings=()) if was_parsed else given
        return parsed(
            Outcome(sample, engine, status, given, seconds, bool(cached), message), parsing
        )


class Store:
    """Open one with `create`, `open` or `in_memory`."""

    def __init__(
        self,
        connect: Callable[[ExitStack], sqlite3.Connection],
        folder: Path | None,
        writable: bool,
    ) -> None:
        self.folder, self.writable = folder, writable
        with explained(folder), ExitStack() as resources:
            self._database = connect(resources)
            rows = self._database.execute("SELECT label, record FROM engines ORDER BY rowid")
            self._engines = {label: EngineInfo(**json.loads(record)) for label, record in rows}
            self._opened_at = self._changes_by_others()
            self._resources = resources.pop_all()
        self._begun: list[str] = []
        self._commit = partial(_commit, self._database, folder)
        self.notes = Notes(self._database, self._commit)
        self.counts = StoredCounts(self._database, self._commit)

    @classmethod
    def create(cls, folder: Path) -> Self:
        """Open a results folder for writing, making it if need be. One writer at a time."""
        return cls(partial(for_writing, folder), folder, writable=True)

    @classmethod
    def open(cls, folder: Path) -> Self:
        """Open a results folder for reading."""
        return cls(partial(for_reading, folder), folder, writable=False)

    @classmethod
    def in_memory(cls) -> Self:
        return cls(in_memory, None, writable=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object = None, *_: object) -> None:
        begun, self._begun = self._begun, []
        with self._resources:
            if begun and error is None:
                self._commit("UPDATE engines SET finished = 1 WHERE label = ?", zip(begun))

    def _changes_by_others(self) -> int:
        return int(self._database.execute("PRAGMA data_version").fetchone()[0])

    def require_unchanged(self) -> None:
        """Lest samples that were read from it earlier be scored against a later run's output."""
        if not self.writable and self._changes_by_others() != self._opened_at:
            raise EvalkitError(f"{self.folder} has changed since it was opened: load it again")

    def claim(
        self,
        sources: Sequence[str],
        labels: Sequence[str],
        same_content: Callable[[], bool] = lambda: False,
    ) -> None:
        """Refuse a folder with results of other sources or engines. A run may only add some.

        Sources with the `same_content` may take the place of those that have been moved.
        """
        claimed = self.notes.claim
        held, place = self.claimants(), str(self.folder and self.folder.resolve())
        others = [source for source in claimed["sources"] if held and source not in sources]
        carried_along = claimed.get("place", place) != place
        gone = carried_along or not any(map(os.path.exists, others))
        if others and gone and len(sources) >= len(claimed["sources"]) and same_content():
            others = []
        if others := others + [f"engine {label}" for label in held if label not in labels]:
            raise self.taken(", ".join(others))
        self.notes.claim = {"sources": list(sources), "engines": list(labels), "place": place}

    def claimants(self) -> list[str]:
        """A first attempt that read nothing, say for a misspelt engine, leaves nothing to lose."""
        query = f"SELECT 1 FROM outcomes WHERE engine = ? AND {_IS_READ}"
        labels = self.notes.claim["engines"]
        return [label for label in labels if self._database.execute(query, [label]).fetchone()]

    def taken(self, by: str) -> EvalkitError:
        return EvalkitError(
            f"{self.folder} holds other results ({by}): choose another --out, or delete that folder"
        )

    def keep_only(self, sample_ids: Iterable[str], labels: Sequence[str]) -> None:
        """Fix what the results show, and its order. Other samples' outcomes stay, for later use."""
        with explained(self.folder):
            self._database.execute("UPDATE samples SET position = NULL")
        self._change("UPDATE samples SET position = ? WHERE id = ?", enumerate(sample_ids))
        self.notes.labels, self.notes.planned = list(labels), 0

    def unreached(self) -> int:
        """How many samples an unfinished run had yet to take in."""
        [shown] = self._database.execute("SELECT count(position) FROM samples").fetchone()
        return max(0, self.notes.planned - int(shown))

    def put_engines(self, engines: Iterable[EngineInfo]) -> None:
        for engine in engines:
            self.begin(engine, "", "")

    def begin(self, engine: EngineInfo, edition: str, first_edition: str | None = None) -> bool:
        """Record an engine, and tell whether it is of the edition that last ran here.

        Its outcomes of format 1 are shown as well, if they are of `first_edition`. Its run counts
        as finished once the store closes without an error.
        """
        earlier = self.editions().get(engine.label, edition)
        in_format_1 = None if first_edition is None else PARSED + first_edition
        query = (
            "SELECT (SELECT edition FROM outcomes WHERE engine = ?1 AND edition = ?2), "
            "(SELECT first_edition FROM engines WHERE label = ?1)"
        )
        first, earlier_first = self._database.execute(query, (engine.label, in_format_1)).fetchone()
        self._change(
            "INSERT INTO engines VALUES (?1, ?2, ?3, 0, ?4) ON CONFLICT (label) DO UPDATE "
            "SET record = ?2, edition = ?3, finished = 0, first_edition = ?4",
            [(engine.label, json.dumps(asdict(engine)), edition, first)],
        )
        self._engines[engine.label] = engine
        self._begun.append(engine.label)
        return earlier in (edition, in_format_1) and earlier_first in (None, first)

    def editions(self) -> dict[str, str]:
        return dict(self._database.execute("SELECT label, edition FROM engines"))

    def has_finished(self, label: str) -> bool:
        query = "SELECT 1 FROM engines WHERE label = ? AND finished"
        return bool(self._database.execute(query, [label]).fetchone())

    def counts_key(self) -> str:
        """Which outcomes are shown, and how they are parsed."""
        query = "SELECT edition, first_edition FROM engines WHERE label = ?"
        shown = (self._database.execute(query, [e.label]).fetchone() for e in self.engines())
        return json.dumps(
            [(e.label, e.parsing, each) for e, each in zip(self.engines(), shown, strict=True)]
        )

    def last_serial(self) -> int:
        """Each outcome stored from now on has a higher serial number."""
        return int(self._database.execute("SELECT max(rowid) FROM outcomes").fetchone()[0] or 0)

    def start_run(self) -> None:
        runs, serial = self.notes.runs, self.last_serial()
        if serial and not runs and self.folder:  # An earlier release noted no times.
            marks = [self.folder / name for name in ("summary.json", LOCK_NAME, FILE_NAME)]
            runs = [(0, next(filter(Path.exists, marks)).stat().st_mtime)]
        self.notes.runs = [*(run for run in runs if run[0] < serial), (serial, time.time())]

    def set_aside(self, label: str, serial: int) -> None:
        """Stop showing the outcomes of the engine's present edition up to this serial number."""
        self._change(
            "UPDATE outcomes SET edition = edition || ' until ' || rowid "
            f"WHERE {_SHOWN} AND rowid <= ?2",
            [(label, serial)],
        )

    def shows_format_1(self) -> bool:
        return bool(self._database.execute("SELECT max(first_edition) FROM engines").fetchone()[0])

    def set_aside_format_1(self, samples: Iterable[str]) -> int:
        """Stop showing what was read of these in format 1, and count those that had any."""
        where = f"WHERE sample = ? AND edition LIKE '{PARSED}%'"
        query = f"SELECT 1 FROM outcomes {where}"
        held = [[name] for name in samples if self._database.execute(query, [name]).fetchone()]
        self._change(f"UPDATE outcomes SET edition = 'other pixels ' || edition {where}", held)
        return len(held)

    def take_in(self, samples: Iterable[Sample], fingerprints: Mapping[str, str]) -> int:
        """Put samples, and count those that have changed. Their outcomes return if they do."""
        query = "SELECT fingerprint FROM samples WHERE id = ? AND fingerprint != ?"
        moves = []
        for name, new in fingerprints.items():
            if row := self._database.execute(query, (name, new)).fetchone():
                moves += [(name, f"{name}\n{row[0]}"), (f"{name}\n{new}", name)]
        with explained(self.folder):
            # In one transaction with the fingerprints, lest a kill leave the two at odds.
            self._database.executemany(_MOVE_OUTCOMES, moves)
        self._change(
            "INSERT INTO samples VALUES (?1, 0, ?2, ?3, NULL) ON CONFLICT (id) DO UPDATE "
            "SET record = ?2, position = coalesce(position, 0), fingerprint = ?3",
            ((sample.id, pack_sample(sample), fingerprints[sample.id]) for sample in samples),
        )
        return len(moves) // 2

    def rename(self, ids: Mapping[str, str]) -> None:
        """Give samples and their outcomes new ids, which the store must not have yet."""
        with explained(self.folder):
            self._database.executemany(_MOVE_OUTCOMES, ids.items())
        self._change(
            "UPDATE samples SET id = ?2, record = json_set(record, '$.id', ?2) WHERE id = ?1",
            ids.items(),
        )

    def put_samples(self, samples: Iterable[Sample]) -> None:
        self._change(
            "INSERT INTO samples VALUES (?1, 0, ?2, NULL, NULL) ON CONFLICT (id) DO UPDATE "
            "SET record = ?2, position = coalesce(position, 0)",
            ((sample.id, pack_sample(sample)) for sample in samples),
        )

    def put_outcomes(self, outcomes: Iterable[Outcome]) -> None:
        rows = (
            (
                o.engine,
                o.sample,
                o.status,
                o.seconds,
                o.cached,
                o.message,
                *pack_answer(o.recognition),
            )
            for o in outcomes
        )
        values = f"?1, {_EDITION}, ?2, ?3, ?4, ?5, ?6, ?7, ?8"
        self._change(f"INSERT OR REPLACE INTO outcomes VALUES ({values})", rows)

    def _change(self, statement: str, rows: Iterable[Sequence[Any]]) -> None:
        with explained(self.folder):
            self._database.execute("DELETE FROM notes WHERE key = 'finished'")
        self._commit(statement, rows)

    def engines(self) -> list[EngineInfo]:
        return [self._engines[label] for label in self.notes.labels or self._engines]

    def samples(self) -> Iterator[Sample]:
        query = "SELECT record FROM samples WHERE position IS NOT NULL ORDER BY position, id"
        return (unpack_sample(record) for (record,) in self._database.execute(query))

    def sample(self, sample_id: str) -> StoredSample | None:
        """Whether it is shown or not."""
        query = "SELECT record, fingerprint FROM samples WHERE id = ?"
        row = self._database.execute(query, [sample_id]).fetchone()
        return StoredSample(unpack_sample(row[0]), row[1]) if row else None

    def fingerprints(self) -> dict[str, str | None]:
        return dict(self._database.execute("SELECT id, fingerprint FROM samples"))

    def read_by(self, engine: str, after: int = 0) -> list[str]:
        """The samples that the engine has read since that serial number, in a shuffled order."""
        query = (
            f"SELECT DISTINCT id FROM outcomes JOIN samples ON id = sample WHERE {_SHOWN} "
            f"AND {_IS_READ} AND outcomes.rowid > ?2 ORDER BY fingerprint"
        )
        return [name for (name,) in self._database.execute(query, (engine, after))]

    def stored(self, engine: str, sample: str) -> StoredOutcome | None:
        self.require_unchanged()
        query = (
            "SELECT rowid, sample, engine, status, seconds, cached, message, recognition, words, "
            f"edition LIKE '{PARSED}%' FROM outcomes WHERE {_SHOWN} AND sample = ?2"
        )
        with explained(self.folder):
            rows = self._database.execute(query, (engine, sample)).fetchall()
        return StoredOutcome._make(max(rows)) if rows else None

    def held(self, engine: str, sample: str) -> tuple[int, Outcome | None]:
        """The engine's outcome for the sample, if there is one, after its serial number."""
        if not (row := self.stored(engine, sample)):
            return 0, None
        return row.serial, row.unpacked(self._engines[engine].parsing)

    def without_words(self, engine: str, sample: str) -> Outcome | None:
        """The outcome, which may lack its words: they take far longer to read than the text."""
        row = self.stored(engine, sample)
        return row._replace(words="").unpacked(self._engines[engine].parsing) if row else None

    def outcomes(self, engine: str, samples: Iterable[str]) -> Iterator[Outcome]:
        """The engine's outcomes for those of `samples` that have one, in their order."""
        return filter(None, (self.held(engine, sample)[1] for sample in samples))


def _commit(
    database: sqlite3.Connection, folder: Path | None, statement: str, rows: Iterable[Sequence[Any]]
) -> None:
    """Commits, together with whatever went before it."""
    with explained(folder), database:
        database.executemany(statement, rows)
