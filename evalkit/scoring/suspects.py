"""ISRI's suspect markers."""

import re
from itertools import accumulate

from evalkit.scoring.alignment import sources
from evalkit.scoring.folds import lower_each
from evalkit.scoring.pair import Pair
from evalkit.scoring.rules import OTHER_BLANKS, SUSPECT

_BLANKS_AND_MARKS = re.compile(f"[ {OTHER_BLANKS}^]*[ {OTHER_BLANKS}]")
_OUTER_BLANK = re.compile(r"^\^? |\^? (?=\^*$)", re.MULTILINE)
_EMPTY_LINE = re.compile(r"^\^*\n", re.MULTILINE)


def suspects(pair: Pair) -> set[int]:
    """The places in the normalised output of the characters that bore ISRI's suspect marker."""
    if not pair.rules.has_marks or SUSPECT not in pair.given_output:
        return set()
    spaced = _BLANKS_AND_MARKS.sub(
        lambda run: "^ " if SUSPECT in run[0] else " ", pair.given_output
    )
    parts = _EMPTY_LINE.sub("", _OUTER_BLANK.sub("", spaced)).split(SUSPECT)
    marked = set(accumulate(map(len, parts[:-1])))
    origins = sources(lower_each("".join(parts)), lower_each(pair.output))
    return {j for j, i in enumerate(origins) if i in marked}
