"""The stored counts. They are a cache: all of them can be made again from the outcomes."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any


class StoredCounts:
    """`key` is all that they depend on beside the samples, the outcomes and their own versions."""

    def __init__(self, database: sqlite3.Connection, commit: Callable[[str, Any], None]) -> None:
        self._database, self._commit = database, commit

    def batches(self, key: str) -> dict[int, list[str]]:
        """The samples of each batch that still holds, and that counts only what is shown."""
        query = (
            "SELECT batch, json_group_array(samples.id) FROM samples JOIN batches ON "
            "batches.id = batch WHERE key = ? GROUP BY batch HAVING count(position) = size"
        )
        return {batch: json.loads(ids) for batch, ids in self._database.execute(query, [key])}

    def has(self, sample: str, key: str) -> bool:
        query = "SELECT 1 FROM samples s JOIN batches b ON b.id = batch WHERE s.id = ? AND key = ?"
        return bool(self._database.execute(query, (sample, key)).fetchone())

    def versions(self) -> dict[tuple[int, str], str]:
        query = "SELECT batch, name, version FROM counts"
        return {(batch, name): version for batch, name, version in self._database.execute(query)}

    def get(self, batch: int, name: str, version: str) -> str | None:
        query = "SELECT value FROM counts WHERE batch = ? AND name = ? AND version = ?"
        row = self._database.execute(query, (batch, name, version)).fetchone()
        return row[0] if row else None

    def begin(self, samples: Sequence[str], key: str) -> int:
        statement = "INSERT INTO batches (key, size) VALUES (?, ?)"
        batch = self._database.execute(statement, (key, len(samples))).lastrowid or 0
        self._commit("UPDATE samples SET batch = ? WHERE id = ?", ((batch, s) for s in samples))
        return batch

    def put(self, batch: int, values: Mapping[str, tuple[str, str]]) -> None:
        """Each by name, with its version. Nothing is kept of a batch that has gone meanwhile."""
        self._commit(
            "INSERT OR REPLACE INTO counts SELECT id, ?2, ?3, ?4 FROM batches WHERE id = ?1",
            ((batch, name, *value) for name, value in values.items()),
        )

    def keep_only(self, batches: Iterable[int]) -> None:
        statement = "DELETE FROM batches WHERE id NOT IN (SELECT value FROM json_each(?))"
        self._commit(statement, [[json.dumps(list(batches))]])
