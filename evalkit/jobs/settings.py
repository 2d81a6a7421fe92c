"""The keywords that several functions share. `help`, editors and type checkers all show them."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from evalkit.measures.own import MeasureLike
from evalkit.records import Unit, Value


class Scoring(TypedDict, total=False):
    """
    rules: "default" or "isri".
    fold: differences to ignore, such as "case" or "hyphenation".
    equivalences, stopwords: files of strings to treat as the same, and of stopwords.
    rate: what the analyses judge by, such as "wer"; by default "character_accuracy".
    measures: your own, each an object, a class or "file.py:name".
    """

    rules: str | None
    fold: str | Sequence[str]
    equivalences: str | Path | None
    stopwords: str | Path | None
    rate: str | None
    measures: Sequence[MeasureLike]


class Running(TypedDict, total=False):
    """
    workers, timeout, memory: processes; seconds for one image; gigabytes for one worker.
    scheduler: the address of a Dask scheduler to run on.
    cache, retry, fresh: whether to use other runs' output, read failures again, read all again.
    progress: whether to show it on standard error.
    """

    workers: int | None
    timeout: float | None
    memory: float | None
    scheduler: str | None
    cache: bool
    retry: bool
    fresh: bool
    progress: bool


class Calibrating(Scoring, Running):
    pass


class Reading(Calibrating, total=False):
    """
    truth: its folder or file or, for images in memory, their texts.
    unit, zones, dpi, name_fields, without_truth, encoding: how images and truth are taken.
    pages: those to take of each PDF or many-paged TIFF, such as "1-5,9" or [1, 2].
    truth_format, level, index: the truth's format; the level and TextEquiv index of its text.
    key_fields: whether the truth is JSON objects of fields, such as a receipt's date and total.
    fonts, count, columns: how text is typeset.
    name, seed, groups, measure, plugins, requirements, costs: as in a study file.
    """

    truth: Any
    unit: Unit | None
    zones: bool | None
    dpi: float | None
    name_fields: str | None
    without_truth: bool | None
    encoding: str | None
    pages: str | int | Iterable[int] | None
    truth_format: str | None
    key_fields: bool | None
    level: str | None
    index: int | None
    fonts: str | Sequence[str]
    count: int
    columns: int
    name: str
    seed: int | None
    groups: str | None
    measure: bool | None
    plugins: Sequence[str | Path]
    requirements: Sequence[Mapping[str, Any]]
    costs: Mapping[str, Any]


class Studying(Reading, total=False):
    """
    target: the accuracy that counts as working; by default 0.95.
    loss: in its place in sweeps, the points that may be lost, such as "2%" or 0.02.
    set, sweep, grid: defects of every sample; levels of one at a time; levels of all together.
    text, map, datasets: as in a study file.
    """

    target: float | None
    loss: float | str | None
    set: Mapping[str, Value]
    sweep: Mapping[str, Sequence[Value]]
    grid: Mapping[str, Sequence[Value]]
    text: str
    map: Mapping[str, Any]
    datasets: Sequence[Mapping[str, Any]]
