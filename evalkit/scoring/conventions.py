"""A quick estimate of the errors that are convention, from the edits alone.

Each edit gets at most one cause, so the figures add up. Unlike `causes`, this leaves out what looks
like misreading: a `c` read as `C`, a speck read as a comma, a word split in two.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache

from Levenshtein import distance

from evalkit.scoring.folds import FOLDS, HYPHENS
from evalkit.scoring.pair import Pair

MISREAD = "misread "
"""Before a cause, where both texts have such marks, so that the difference is no convention."""
MARKS = ("diacritics", "punctuation")
VARIANTS = {
    **{"aͤ": "ä", "oͤ": "ö", "uͤ": "ü", "Aͤ": "Ä", "Oͤ": "Ö", "Uͤ": "Ü", "ꝛ": "r", "¬": "-"},
    **{"æ": "ae", "œ": "oe", "Æ": "AE", "Œ": "OE", "ß": "ss", "ي": "ی", "ك": "ک"},
    **{chr(zero + digit): str(digit) for zero in (0x660, 0x6F0) for digit in range(10)},
}
"""Other ways to write the same thing, which no fold covers. Each is a cause of its own."""

_DENSE, _FEWEST_DENSE = 0.08, 5
"""So many edits of one kind lead an alignment astray, and the texts are folded and aligned anew."""
_DENSE_GAIN = {"typography": 0.1, "case": 0.1, "spaces": 0.5}
"""The share of the errors that such a fold must remove."""
_GARBLED = 0.35
_SHORTEST_LINE = 20
_ALIKE_IN_CASE = frozenset("cikopsuvwxyz")
_UNSPACED = "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]"


def convention_errors(pair: Pair) -> dict[str, int]:
    truth, output, edits, _ = pair.alignment
    suspects: dict[str, list[tuple[int, int, str, str]]] = {}
    for kind, i, j in edits:
        lost = "" if kind == "insert" else truth[i]
        put = "" if kind == "delete" else output[j]
        if cause := _cause(lost, put):
            suspects.setdefault(cause, []).append((i, j, lost, put))
    if not suspects:
        return {}
    found = _realigned(pair, suspects) if len(edits) >= _FEWEST_DENSE else {}
    certain, garbled = dict(found), _GARBLED * len(truth)
    if len(edits) > max(garbled, 4 * sum(map(len, suspects.values()))) + sum(found.values()):
        return certain
    for cause, places in suspects.items():
        if cause not in found and cause not in pair.rules.fold:
            if cause in MARKS:
                both = has_marks(pair.output, cause) and has_marks(pair.truth, cause)
                found[MISREAD + cause if both else cause] = len(places)
            elif errors := sum(_vanishing(pair, cause, *place) for place in places):
                found[cause] = errors
    explained = sum(n for cause, n in found.items() if not cause.startswith(MISREAD))
    left = len(edits) - explained
    return found if left <= max(garbled, 2 * explained) else certain


def _realigned(pair: Pair, suspects: dict[str, list[tuple[int, int, str, str]]]) -> dict[str, int]:
    found, rules, errors = {}, pair.rules, pair.character_errors
    for fold, least in _DENSE_GAIN.items():
        seen = len(suspects.get(fold, ()))
        if seen >= _FEWEST_DENSE and (
            seen >= _DENSE * pair.characters or (fold == "case" and _in_one_case(pair))
        ):
            folded = rules.with_fold(fold)
            texts = map(folded.normalise, (pair.given_truth, pair.given_output))
            left = distance(*map(folded.characters, texts))
            if errors - left >= least * errors > 0:
                found[fold], rules, errors = errors - left, folded, left
    return found


@cache
def _forms(character: str) -> tuple[str, str, str, bool]:
    """The character under one more fold each time, and whether it is punctuation."""
    plain = FOLDS["typography"](character)
    lower = FOLDS["case"](plain)
    return plain, lower, FOLDS["diacritics"](lower), not FOLDS["punctuation"](plain)


@lru_cache(maxsize=1 << 16)
def _cause(lost: str, put: str) -> str:
    """What may explain one edit, before its neighbours are looked at."""
    both = lost + put
    if both.isspace():
        return "spaces"
    if both in HYPHENS:
        return "hyphenation"
    for one, other in (lost, put), (put, lost):
        if other and one in VARIANTS and other in VARIANTS[one]:
            return one
    if any(unicodedata.category(character) == "Co" for character in both):
        return ""
    ours, theirs = _forms(lost), _forms(put)
    if (
        ours[0] == theirs[0]
        or len(ours[0]) > max(len(lost), 1)
        or len(theirs[0]) > max(len(put), 1)
    ):
        return "typography"
    if ours[1] == theirs[1]:
        return "case"
    if ours[2] == theirs[2]:
        return "diacritics"
    return "punctuation" if ours[3] and theirs[3] else ""


def _vanishing(pair: Pair, cause: str, i: int, j: int, lost: str, put: str) -> int:
    """The errors that go with this edit, if its neighbours bear the cause out."""
    truth, output, _, _ = pair.alignment
    own, at, other, other_at = (truth, i, output, j) if lost else (output, j, truth, i)
    if cause == "spaces":
        before, after = _at(own, at - 1), _at(own, at + 1)
        if not (before + after).isascii() and re.search(_UNSPACED, before + after):
            return 1
        clean = (before, after) == (_at(other, other_at - 1), _at(other, other_at))
        return clean and any(unicodedata.category(c)[0] == "P" for c in before + after)
    if cause == "hyphenation":
        broken = _at(own, at + 1).isspace() and _at(own, at - 1)[:1].isalpha()
        given = pair.given_truth if lost else pair.given_output
        if broken and re.search(rf"{lost or put}[ \t]*[\r\n]", given):
            return 1 if _at(other, other_at).isspace() else 2
        return 0
    if cause == "case":
        if _in_one_case(pair) or (pair.truth.islower() and lost not in _ALIKE_IN_CASE):
            return 1
        beside = ((_at(truth, i + step), _at(output, j + step)) for step in (-1, 1))
        return any(_cause(*each) == "case" for each in beside if each[0] != each[1])
    for character, text, place in (lost, output, j), (put, truth, i):
        spelt = VARIANTS.get(character) or _forms(character)[0]
        if (size := len(spelt)) > max(len(character), 1):
            near = "".join(text[max(place - size + 1, 0) : place + size])
            return size if spelt in FOLDS["typography"](near) else 0
    return 1


def _in_one_case(pair: Pair) -> bool:
    """A line without a capital is usual in the truth, but for a misreading to make one is not."""
    one_case = pair.output.islower() or pair.output.isupper() or pair.truth.isupper()
    return one_case and len(pair.truth) >= _SHORTEST_LINE


def _at(text: Sequence[str], place: int) -> str:
    return text[place] if 0 <= place < len(text) else ""


def has_marks(text: str, fold: str) -> bool:
    if fold == "punctuation" and ("." in text or "," in text):
        return True
    # Its opening nearly always settles it.
    return any(FOLDS[fold](part) != part for part in (text[: 2 * _SHORTEST_LINE], text))
