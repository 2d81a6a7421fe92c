"""What ISRI's tables are made from."""

from collections import Counter
from functools import partial
from typing import Any

from evalkit.results.tallies import Batch, Tally
from evalkit.scoring.causes import error_causes
from evalkit.scoring.tables import sum_tables


def _count(part: str, batch: Batch) -> dict[str, Any]:
    return {e: getattr(sum_tables(reads), part).to_json() for e, reads in batch.compared.items()}


def _causes(batch: Batch) -> dict[str, Counter[str]]:
    found = {engine: Counter[str]() for engine in batch.compared}
    for engine, reads in batch.compared.items():
        for read in reads:
            found[engine].update(error_causes(read) if read.character_errors else {})
    return found


BY_CAUSE = Tally("causes", 1, _causes)
CHARACTERS = Tally("character tables", 1, partial(_count, "of_characters"))
WORDS = Tally("word tables", 1, partial(_count, "of_words"))
TALLIES = [BY_CAUSE, CHARACTERS, WORDS]
