"""What tells a place's readings apart, and what the rules ignore, in a lay reader's words."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

import Levenshtein

from evalkit.scoring.rules import Rules
from evalkit.scoring.segments import split_characters

_NEAR = 2
"""Readings within so many edits of each other can be mistaken for each other."""
_MOST_NOTES = 5
_ALIKE = ("lI1i", "O0o", "S5s", "B8", "Z2z", "Cc", "Uu", "Vv", "Ww", "Xx", "Kk", "Pp")
_NAMES = {
    " ": "a space",
    "l": "small letter L",
    "I": "capital letter i",
    ".": "full stop",
    "'": "straight apostrophe",
    '"': "straight double quote",
    "\u2018": "curly opening quote",
    "\u2019": "curly apostrophe or closing quote",
    "“": "curly opening double quote",
    "”": "curly closing double quote",
    "-": "hyphen",
    "\u2013": "short dash (en)",
    "—": "long dash (em)",
    "_": "underscore",
    "/": "slash",
    "\\": "backslash",
}
_IGNORED = {
    "hyphenation": "Write a word that is split at the end of a line whole, without the hyphen.",
    "typography": "Curly and straight quotes count as the same, as do all dashes, long and "
    "round s, and joined and separate letters (ﬁ and fi).",
    "case": "Capitals and small letters count as the same.",
    "diacritics": "Accents do not count, and are left out.",
    "punctuation": "Punctuation does not count, and is left out.",
    "spaces": "Spaces do not count, and are left out.",
}
_MOST_EQUIVALENCES = 20


def rules_in_words(rules: Rules) -> list[str]:
    said = [_IGNORED[name] for name in rules.fold]
    counting = {"case": "capitals", "diacritics": "accents", "punctuation": "punctuation"}
    counting |= {"typography": "the kind of quote, dash or s (long or round)", "spaces": "spaces"}
    if counted := [words for name, words in counting.items() if name not in rules.fold]:
        said.insert(0, f"These count: {', '.join(counted)}.")
    if "spaces" not in rules.fold:
        said.append(
            "The end of a line is a space, and ␣ shows a space that is in doubt. Spaces at the "
            "ends of the box do not count."
        )
    if "hyphenation" not in rules.fold:
        said.append("A word that is split at the end of a line stays split, as in “ex- ample”.")
    if pairs := [f"“{old}” as “{new}”" for old, new in rules.equivalences]:
        more = ", and more" if len(pairs) > _MOST_EQUIVALENCES else ""
        said.append(f"These are taken as the same: {', '.join(pairs[:_MOST_EQUIVALENCES])}{more}.")
    return said


def direction(text: str) -> str:
    """By most of its letters: the first may be a stray one."""
    kinds = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"


def spelt_out(reading: str, readings: Sequence[str]) -> dict[str, Any]:
    """The reading in pieces that differ from its likes or do not, with the differences named."""
    own = list(split_characters(reading))
    others = [list(split_characters(other)) for other in readings if other != reading]
    distances = [Levenshtein.distance(own, other) for other in others]
    differing: set[int] = set()
    rivals: set[str] = set()
    for other, distance in zip(others, distances, strict=True):
        if distance <= max(_NEAR, min(distances)):
            for kind, start, end, other_start, other_end in Levenshtein.opcodes(own, other):
                if kind != "equal":
                    differing.update(range(start, end))
                    rivals.update(other[other_start:other_end])
    signs = dict.fromkeys(own[place] for place in sorted(differing))
    # Of a reading that is plainly another, only what cannot be seen needs a name.
    plain = len(signs) > _MOST_NOTES
    notes = [
        (sign.strip(), _name(sign))
        for sign in signs
        if _is_invisible(sign) or (not plain and _is_mistakable(sign, rivals))
    ]
    if not reading:
        notes = [("", "nothing is printed here")]
    elif any(map(str.isspace, rivals)) and not any(map(str.isspace, signs)):
        notes.append(("", "fewer spaces" if " " in reading else "no space"))
    runs = groupby(enumerate(own), lambda item: item[0] in differing)
    pieces = [("".join(sign for _, sign in run), differs) for differs, run in runs]
    return {"text": reading, "pieces": pieces, "notes": notes}


def _is_invisible(sign: str) -> bool:
    return any(unicodedata.category(point)[0] == "C" for point in sign)


def _is_mistakable(sign: str, rivals: set[str]) -> bool:
    if not (sign.isascii() and sign.isalnum()):
        return True
    letters = [rival for rival in rivals if rival[0].isalnum()]
    alike = "".join(group for group in _ALIKE if sign in group)
    return any(not rival.isascii() or rival in alike for rival in letters)


def _name(sign: str) -> str:
    if sign in _NAMES:
        return _NAMES[sign]
    names = (unicodedata.name(point, f"special sign U+{ord(point):04X}") for point in sign)
    first, *marks = (name.lower().removeprefix("combining ") for name in names)
    if first.startswith("cjk"):
        first = "Chinese character"
    elif sign[0].isalpha():
        first = first.capitalize()
    return " + ".join([first, *marks])
