"""The scoring rules that a study or the command line asks for, with its files read."""

from collections.abc import Iterable
from pathlib import Path

from evalkit.formats.equivalences import read_equivalences
from evalkit.formats.text import read_word_list
from evalkit.scoring.rules import Rules, make_rules


def load_rules(
    name: str,
    fold: Iterable[str],
    equivalences: str | Path | None,
    stopwords: str | Path | None,
    folder: Path = Path(),
) -> Rules:
    return make_rules(
        name,
        fold,
        read_equivalences(folder / equivalences) if equivalences else None,
        read_word_list(folder / stopwords) if stopwords else None,
    )
