"""Each output beside its truth, or else the nearest other output, as runs that match or differ."""

import json
import math
from collections.abc import Mapping
from typing import Any

from evalkit.results.disagreement import lenient, side_by_side, written
from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.score import Score
from evalkit.store.packing import pack


def _runs(read: Scored, siblings: Mapping[str, Scored]) -> list[Any]:
    pair: Score = read
    if read.sample.truth is None:
        rules, text = lenient(read.rules), written(read)
        others = [written(other) for other in siblings.values() if other is not read]
        if not text or not any(map(str.strip, others)):
            return [read.outcome.recognition.text]
        pairs = (Score(other, text, rules) for other in others if other.strip())
        pair = min(pairs, key=lambda each: each.character_errors or math.inf)
    return [truth if truth == output else (truth, output) for truth, output in pair.differences()]


def _count(batch: Batch) -> dict[str, dict[str, str]]:
    samples = side_by_side(batch)
    # Each stays packed until it is wanted: as lists, those of a large run would take gigabytes.
    return {
        e: {r.sample.id: pack(_runs(r, samples[r.sample.id])) for r in reads}
        for e, reads in batch.reads.items()
    }


DIFFERENCES = Tally("differences", 2, _count)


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
