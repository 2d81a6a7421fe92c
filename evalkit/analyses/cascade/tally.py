"""The signals of each read, from its answer before the truth has any say."""

from evalkit.analyses.cascade.signals import signals_of
from evalkit.results.tallies import Batch, Tally


def _signals(batch: Batch) -> dict[str, dict[str, list[float | None]]]:
    return {
        label: {read.sample.id: signals_of(read.answer) for read in reads}
        for label, reads in batch.compared.items()
        if len(batch.compared) > 1
    }


DOUBT = Tally("signals of doubt", 1, _signals)
TALLIES = [DOUBT]
