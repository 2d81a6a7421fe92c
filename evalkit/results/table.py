"""The table of a run: one row for each sample and engine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from evalkit.errors import EvalkitError
from evalkit.records import READ, SAMPLE_COLUMNS, Read, Sample

if TYPE_CHECKING:
    import pandas as pd

_OF_STATUS = ("sample", "engine", "status", "failed")
_OF_READ = ("seconds", "cached", "confidence", "input_tokens", "output_tokens")
_RESERVED = {*_OF_STATUS, *_OF_READ, *SAMPLE_COLUMNS, "samples", "truth", "output", "message"}
_of_read, _of_sample = attrgetter(*_OF_READ), attrgetter(*SAMPLE_COLUMNS)


def describe(
    samples: Iterable[Sample], features: Mapping[str, Mapping[str, float]], counts: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """Defects, metadata and image features. A name already taken gets `_metadata` after it."""
    columns: dict[str, dict[str, Any]] = defaultdict(dict)
    if clash := _RESERVED.intersection(counts):
        raise EvalkitError(f"a measure has a count or rate called '{min(clash)}': rename it")
    taken = _RESERVED.union(counts, *features.values())
    for sample in samples:
        for name, value in sample.metadata.items():
            clashes = name in taken or name in sample.defects
            columns[f"{name}_metadata" if clashes else name][sample.id] = value
        for name, value in (*sample.defects.items(), *features.get(sample.id, {}).items()):
            columns[name][sample.id] = value
    return dict(columns)


def frame(
    samples: Mapping[str, Sample],
    reads: Mapping[str, list[Read]],
    counts: Sequence[str],
    columns: Mapping[str, Mapping[str, Any]],
) -> pd.DataFrame:
    import pandas as pd

    rows = [
        (
            read.sample,
            engine,
            read.status,
            read.status not in READ,
            *map(read.counts.get, counts),
            *_of_read(read),
            *_of_sample(samples[read.sample]),
        )
        for engine, engine_reads in reads.items()
        for read in engine_reads
    ]
    table = pd.DataFrame(rows, columns=[*_OF_STATUS, *counts, *_OF_READ, *SAMPLE_COLUMNS])
    numeric = [*counts, "seconds", "confidence"]
    table[numeric] = table[numeric].apply(pd.to_numeric)
    described = {name: table["sample"].map(values) for name, values in columns.items()}
    return pd.concat([table, pd.DataFrame(described, index=table.index)], axis=1)
