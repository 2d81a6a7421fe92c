"""The scoring rules that a study or the command line asks for, with its files read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evalkit.formats.equivalences import read_equivalences
from evalkit.formats.text import read_word_list
from evalkit.scoring.rules import Rules, make_rules


def load_rules(
    settings: Mapping[str, Any], folder: Path = Path(), base: Rules | None = None
) -> Rules:
    """Whatever the settings leave open is as in `base`. The fold "none" stands for no fold."""
    kept = (base or Rules()).to_json()
    equivalences, stopwords = settings.get("equivalences"), settings.get("stopwords")
    return make_rules(
        settings.get("rules") or kept["name"],
        settings.get("fold") or kept["fold"],
        read_equivalences(folder / equivalences) if equivalences else kept["equivalences"],
        read_word_list(folder / stopwords) if stopwords else kept["stopwords"],
    )
