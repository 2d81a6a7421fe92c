"""The text of pages without truth, so that drawing a review need not parse every answer again."""

from evalkit.records import MAP_SERIES
from evalkit.results.run import Run, view
from evalkit.results.tallies import Batch, Tally


def _texts(batch: Batch) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for label, reads in batch.reads.items() if len(batch.reads) > 1 else ():
        for read in reads:
            if read.sample.truth is None and read.sample.series != MAP_SERIES:
                found.setdefault(read.sample.id, {})[label] = read.given_output
    return found


TEXTS = Tally("texts without truth", 1, _texts)
TALLIES = [TEXTS]


@view
def outputs(run: Run) -> dict[str, dict[str, str]]:
    """Each engine's text, for the samples without truth, in their order."""
    found = {sample: texts for batch in run.tallied(TEXTS) for sample, texts in batch.items()}
    return {sample: found[sample] for sample in run.samples if sample in found}
