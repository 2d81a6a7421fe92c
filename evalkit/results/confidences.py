"""How many words, characters and fields each engine got right and wrong at each confidence."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from evalkit.errors import unknown
from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.judging import LEVELS, Level
from evalkit.stats.intervals import number_sources
from evalkit.stats.reject import Units, pool

_MOST_SOURCES = 2000
"""Pooling many sources into fewer changes no variance, and bounds the time and memory."""


def _count(level: Level, batch: Batch) -> dict[str, Any]:
    found = {}
    for label, reads in batch.compared.items():
        units = pool([read.judged(level) for read in reads])
        whole = {name: _narrowed(getattr(units, name)) for name in Units.WHOLE_NUMBERS}
        found[label] = [[read.sample.id for read in reads], units.levels, whole]
    return found


def _narrowed(numbers: Any) -> Any:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def _kinds(batch: Batch) -> dict[str, Any]:
    return {label: Counter(map(_kind, reads)) for label, reads in batch.compared.items()}


def _kind(read: Scored) -> str:
    """Its confidence level, marked if its words have one beyond their least sure character's."""
    output = read.outcome.recognition
    own = output.confidence_level in ("character", "token") and any(
        word.confidence not in (None, min(word.character_confidences or [-1]))
        for word in output.words
    )
    return (output.confidence_level or "") + (OWN if own else "")


OWN = " and own"
JUDGED = {level: Tally(f"judged {level}s", 1, partial(_count, level)) for level in LEVELS}
KINDS = Tally("kinds of confidence", 1, _kinds)


def units_by(run: Run, engine: str, level: Level, numbers: Mapping[str, int]) -> Units:
    """The output units of these samples, each of which is counted under its number."""
    if level not in LEVELS:
        raise unknown("level", level, LEVELS)
    parts = []
    for batch in run.tallied(JUDGED[level]):
        samples, levels, whole = batch[engine]
        sources = np.array([numbers.get(sample, -1) for sample in samples], int)
        parts.append((Units(levels, **whole), sources))
    return Units.joined(parts, max(numbers.values(), default=0) + 1)


def pooled_sources(sources: Any) -> Any:
    return sources % _MOST_SOURCES


@view
def units(run: Run, engine: str, level: Level) -> Units:
    """The engine's output words, characters or fields in the samples compared, by source."""
    sources = pooled_sources(number_sources(run.samples[name].source for name in run.compared))
    return units_by(run, engine, level, dict(zip(run.compared, sources.tolist(), strict=True)))
