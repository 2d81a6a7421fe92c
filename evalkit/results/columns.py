"""The table of a run: one row for each sample and engine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from evalkit.records import READ, SAMPLE_COLUMNS, Sample
from evalkit.scoring.counts import RATES, Counts

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.results.run import Read

_OF_READ = ("seconds", "cached", "confidence", "input_tokens", "output_tokens")
_FIXED = ("sample", "engine", "status", "failed", *Counts._fields, *_OF_READ, *SAMPLE_COLUMNS)
_RESERVED = {*_FIXED, *RATES, "samples", "truth", "output", "message"}


def describe(
    samples: Iterable[Sample], measures: Mapping[str, Mapping[str, float]]
) -> dict[str, dict[str, Any]]:
    """Defects, metadata and image measures. A name already taken gets `_metadata` after it."""
    columns: dict[str, dict[str, Any]] = defaultdict(dict)
    taken = _RESERVED.union(*measures.values())
    for sample in samples:
        for name, value in sample.metadata.items():
            clashes = name in taken or name in sample.defects
            columns[f"{name}_metadata" if clashes else name][sample.id] = value
        for name, value in (*sample.defects.items(), *measures.get(sample.id, {}).items()):
            columns[name][sample.id] = value
    return dict(columns)


def frame(
    samples: Mapping[str, Sample],
    reads: Mapping[str, list[Read]],
    columns: Mapping[str, Mapping[str, Any]],
) -> pd.DataFrame:
    import pandas as pd

    no_counts = (None,) * len(Counts._fields)
    rows = [
        (
            read.sample,
            engine,
            read.status,
            read.status not in READ,
            *(read.counts or no_counts),
            *(read.seconds, read.cached, read.confidence, read.input_tokens, read.output_tokens),
            *((s := samples[read.sample]).source, s.dataset, s.series, s.unit),
        )
        for engine, engine_reads in reads.items()
        for read in engine_reads
    ]
    table = pd.DataFrame(rows, columns=list(_FIXED))
    numeric = [*Counts._fields, "seconds", "confidence"]
    table[numeric] = table[numeric].apply(pd.to_numeric)
    described = {name: table["sample"].map(values) for name, values in columns.items()}
    return pd.concat([table, pd.DataFrame(described, index=table.index)], axis=1)
