"""The counts of each key or kind."""

from collections.abc import Mapping
from functools import partial

from evalkit.measures import MEASURES
from evalkit.measures.base import StructureMeasure
from evalkit.results.tallies import Batch, Tally

Parts = Mapping[str, Mapping[str, float]]


def _parts(measure: StructureMeasure, batch: Batch) -> dict[str, dict[str, Parts]]:
    """By engine and sample."""
    return {
        label: {read.sample.id: measure.parts(read) for read in reads if read.sample.truth_file}
        for label, reads in batch.compared.items()
    }


PARTS = {
    measure.name: Tally(f"parts of {measure.name}", measure.version, partial(_parts, measure))
    for measure in MEASURES
    if isinstance(measure, StructureMeasure) and type(measure).parts is not StructureMeasure.parts
}
TALLIES = list(PARTS.values())
