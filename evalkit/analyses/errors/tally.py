"""What ISRI's tables are made from."""

from functools import partial
from typing import Any

from evalkit.results.tallies import Batch, Tally
from evalkit.scoring.tables import sum_tables


def _count(part: str, batch: Batch) -> dict[str, Any]:
    return {e: getattr(sum_tables(reads), part).to_json() for e, reads in batch.compared.items()}


CHARACTERS = Tally("character tables", 1, partial(_count, "of_characters"))
WORDS = Tally("word tables", 1, partial(_count, "of_words"))
TALLIES = [CHARACTERS, WORDS]
