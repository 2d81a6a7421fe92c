"""All that a store knows beside its samples, engines, outcomes and counts."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

T = TypeVar("T")
Features = dict[str, dict[str, float]]


class Claim(TypedDict):
    sources: list[str]
    engines: list[str]
    place: NotRequired[str]
    """Where the folder lay then."""


class Job(TypedDict):
    """What was asked for, where the study does not say. Paths are as they were given."""

    command: str
    paths: NotRequired[list[str]]
    files: NotRequired[dict[str, Any]]
    """How `score` was to read them."""
    measures: NotRequired[list[str]]
    """The user's own, where they were given by name."""
    engine: NotRequired[str]
    budget: NotRequired[int]
    together: NotRequired[str | None]
    first_study: NotRequired[dict[str, Any]]
    """The study as it ran, if it has since been scored otherwise."""


class CensusDesign(TypedDict):
    method: str
    size: int
    strata: dict[str, tuple[int, int]]
    """The size of each, and how many of its pages were drawn."""
    pages: dict[str, str]
    """The stratum of each."""


class EditionNote(TypedDict):
    outdated: int
    """Outcomes up to this serial number are being read again."""
    unsorted: int
    """Failures up to this one are of format 1, which stored a set-up's faults among them."""
    remarks: list[str]


class MeasureNote(TypedDict):
    version: int | str
    rates: dict[str, list[Any]]


class _Note(Generic[T]):
    """A JSON value. Setting it commits, together with whatever went before it."""

    def __init__(self, empty: Callable[[], T]) -> None:
        self._empty = empty

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = name

    def __get__(self, notes: "Notes", owner: type) -> T:
        row = notes.database.execute(
            "SELECT value FROM notes WHERE key = ?", [self._key]
        ).fetchone()
        value: T = (row and json.loads(row[0])) or self._empty()
        return value

    def __set__(self, notes: "Notes", value: T) -> None:
        notes.commit("INSERT OR REPLACE INTO notes VALUES (?, ?)", [(self._key, json.dumps(value))])


class Notes:
    study = _Note[dict[str, Any]](dict)
    """The keys that were given, but for the engines."""
    job = _Note[Job | None](lambda: None)
    rules = _Note[dict[str, Any]](dict)
    measures = _Note[dict[str, MeasureNote]](dict)
    """A user's own, so that their counts can be used where their code is not at hand."""
    remarks = _Note[list[str]](list)
    features = _Note[Features](dict)
    """Of each sample's image."""
    census = _Note[CensusDesign | None](lambda: None)
    changes = _Note[list[tuple[str, str]]](list)
    """In a comparison of two folders: the labels of each engine after and before."""
    machine = _Note[dict[str, str]](dict)
    claim = _Note[Claim](lambda: {"sources": [], "engines": []})
    labels = _Note[list[str]](list)
    planned = _Note[int](int)
    """How many samples an unfinished run was to take in."""
    runs = _Note[list[tuple[int, float]]](list)
    """The last serial number before each run, and when it began."""
    editions = _Note[dict[str, EditionNote]](dict)
    drawings = _Note[dict[str, dict[str, Any]]](dict)
    """For reviews: the places drawn from each state of the outputs, with the engines' readings."""
    suspects = _Note[dict[str, dict[str, Any]]](dict)
    """The places drawn because all engines agree against the truth."""
    reviews = _Note[dict[str, list[str]]](dict)
    """The places that each round asked about."""
    answers = _Note[list[dict[str, str | None]]](list)
    """Those of each file, in the order given. None is ever removed."""
    tuning = _Note[dict[str, Any]](dict)
    """What a search for settings found. It is there, if empty of results, from the start."""
    finished = _Note[bool](bool)
    """Set last of all, and lost at any change of the samples or outcomes."""

    def __init__(self, database: sqlite3.Connection, commit: Callable[[str, Any], None]) -> None:
        self.database, self.commit = database, commit
