"""Each output beside its truth, as runs that match and runs that differ."""

import json
from typing import Any

from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.store.packing import pack


def _runs(read: Scored) -> list[Any]:
    if read.sample.truth is None:
        return [read.outcome.recognition.text]
    return [truth if truth == output else (truth, output) for truth, output in read.differences()]


def _count(batch: Batch) -> dict[str, dict[str, str]]:
    # Each stays packed until it is wanted: as lists, those of a large run would take gigabytes.
    return {e: {r.sample.id: pack(_runs(r)) for r in reads} for e, reads in batch.reads.items()}


DIFFERENCES = Tally("differences", 1, _count)


@view
def _packed(run: Run) -> dict[str, dict[str, str]]:
    packed: dict[str, dict[str, str]] = {label: {} for label in run.labels}
    for batch in run.tallied(DIFFERENCES):
        for label, reads in batch.items():
            packed[label] |= reads
    return packed


def differences(run: Run, engine: str, sample: str) -> list[str | list[str]] | None:
    """Text that matches, and [truth, output] where it does not. None if there is no outcome."""
    packed = _packed(run)[engine].get(sample)
    return json.loads(packed) if packed else None
