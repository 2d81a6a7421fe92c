"""Whole runs of words that one text has, and the other has nowhere.

Long matches of the order-free alignment are settled. In the gaps between them, a phrase that the
other side has in any gap was moved, and text that faces text of a like length was garbled.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from Levenshtein import distance

from evalkit.scoring.alignment import Alignment, Span
from evalkit.scoring.rules import STOPWORDS

FEWEST_ERRORS = 5
"""No run is shorter than this many ideographs."""
_IDEOGRAPH, _LETTERS_EACH = "[\u2e80-\u9fff\uac00-\ud7af\uf900-\ufaff]", 3
_SHORTEST_RUN, _SETTLED = 13, 7
"""In letters without spaces: about three words, and a match that is no accident."""
_PHRASE = rf"(?s)(?=({_IDEOGRAPH}{{4}}|.{{12}}))"
_LONG_PHRASE = rf"(?s)(?=({_IDEOGRAPH}{{6}}|.{{16}}))"
_TOKEN = rf"(?=({_IDEOGRAPH}{{2}}|\b\w+))"
_WORD = rf"{_IDEOGRAPH}|[^\W\d_]{{3,}}|\d[\d.,:/-]+|\b(?:a|[aio][fnst]|[bm][ey]|[dgnst]o|[hw]e)\b"
_IN_WORDS, _MOVED = 0.6, 0.6
"""The share of a run that is words, and of a moved run that is words spare on the other side."""
_LOPSIDED = 3
"""Garbling does not make a text this many times longer or shorter."""
_UNRELATED, _KNOWN_WORDS, _FEWEST_WORDS, _COMPARED = 0.66, 0.25, 6, 2000
"""Other words in place of the truth's: their least distance from it, and share of known words."""
_CROWDED = 1.7
"""The most characters for each error, somewhere in a run. Other words match a third by chance."""
_LONGEST_RULE = 500
"""Rules and dot leaders come out as rows of one sign, which are no repetition."""
_TAKEN = "\0"


class Unmatched(NamedTuple):
    """In characters."""

    invented: int = 0
    omitted: int = 0
    repeated: int = 0
    replaced: int = 0
    """Invented characters that stand in place of omitted ones: the two are one error."""
    invention: str = ""
    omission: str = ""
    """The longest run of each kind."""


NOTHING = Unmatched()


def unmatched(alignment: Alignment) -> Unmatched:
    if not alignment.output:
        return Unmatched(omitted=len(alignment.edits), omission="".join(alignment.truth))
    if not (gaps := _gaps(alignment)):
        return NOTHING
    truth, output = _plain(alignment.truth), _plain(alignment.output)
    lost, put = [truth[a:b] for a, b, _, _ in gaps], [output[a:b] for _, _, a, b in gaps]
    if max(map(letters, lost + put)) < _SHORTEST_RUN:
        return NOTHING
    known = {*STOPWORDS, *truth.split()}
    if not any(_stands_alone(*gap, known) for gap in zip(lost, put, strict=True)):
        return NOTHING
    lost, put = _without(lost, put), _without(put, lost)
    spare_truth, spare_output = (Counter(re.findall(_TOKEN, " ".join(s))) for s in (lost, put))
    seen = set(re.findall(_LONG_PHRASE, truth)) if max(map(len, put)) >= FEWEST_ERRORS else set()
    invented = omitted = repeated = replaced = 0
    inventions, omissions = [""], [""]
    for gap in zip(lost, put, strict=True):
        gone, extra = _runs(gap[0], spare_output), _runs(gap[1], spare_truth)
        fresh, again = _unrepeated(extra, seen)
        if again and (_is_words(extra) or again >= max(_LONGEST_RULE, len(truth))):
            repeated, extra = repeated + again, fresh
        elif not _stands_alone(gone, extra, known):
            continue
        swapped = _is_other_words(gone, extra, known)
        if (swapped or _outweighs(extra, gone)) and _is_words(extra):
            invented += len(extra) - (0 if swapped else len(gone))
            inventions.append(extra)
        if (swapped or _outweighs(gone, extra)) and _is_words(gone):
            omitted += len(gone) - (0 if swapped else len(extra))
            omissions.append(gone)
        replaced += min(len(gone), len(extra)) if swapped or (again and not extra) else 0
    longest = (max(runs, key=len).strip() for runs in (inventions, omissions))
    return Unmatched(max(invented, 0), max(omitted, 0), repeated, replaced, *longest)


def _gaps(alignment: Alignment) -> list[Span]:
    """Between settled matches. There are none unless errors crowd somewhere, as a run's do."""
    edits, truth = alignment.edits, alignment.truth
    wide = _has_ideographs(alignment.truth) or _has_ideographs(alignment.output)
    fewest = FEWEST_ERRORS if wide else _SHORTEST_RUN
    crowds = zip(edits, edits[fewest - 1 :], strict=False)
    if not any(last[1] - first[1] < _CROWDED * fewest for first, last in crowds):
        return []
    gaps, i, j = [], 0, 0
    for start, output_start, length in alignment.matches():
        if length > _SETTLED or (wide and letters(truth[start : start + length]) > _SETTLED):
            gaps.append((i, start, j, output_start))
            i, j = start + length, output_start + length
    return [*gaps, (i, len(truth), j, len(alignment.output))]


def _has_ideographs(characters: Sequence[str]) -> bool:
    text = characters if isinstance(characters, str) else "".join(characters)
    return not text.isascii() and bool(re.search(_IDEOGRAPH, text))


def _plain(characters: Sequence[str]) -> str:
    """One code point for each character, in lower case."""
    text = characters if isinstance(characters, str) else "".join([c[0] for c in characters])
    return text.replace("İ", "i").lower().replace("\n", " ")


def letters(characters: Sequence[str]) -> int:
    text = "".join(characters)
    ideographs = 0 if text.isascii() else len(re.findall(_IDEOGRAPH, text))
    return len(characters) - text.count(" ") + (_LETTERS_EACH - 1) * ideographs


def _outweighs(text: str, other: str) -> bool:
    size, facing = letters(text), letters(other)
    return size >= max(_SHORTEST_RUN + facing, _LOPSIDED * facing)


def _stands_alone(gone: str, extra: str, known: set[str]) -> bool:
    """Whether the two sides of a gap are not one text, garbled."""
    surplus = abs(letters(gone) - letters(extra))
    return surplus >= _SHORTEST_RUN or _is_other_words(gone, extra, known)


def _is_other_words(gone: str, extra: str, known: set[str]) -> bool:
    """Garbling that leaves no likeness leaves no known words either."""
    words = extra.split()
    if len(words) < _FEWEST_WORDS or letters(gone) < 2 * _SHORTEST_RUN:
        return False
    familiar = [word for word in words if len(word) > 1 and word in known]
    if len(familiar) < _KNOWN_WORDS * len(words):
        return False
    gone, extra = gone[:_COMPARED], extra[:_COMPARED]
    # Reading in the wrong script gives a known word or two by chance.
    if len(set(familiar)) < _FEWEST_WORDS and _LOPSIDED * len({*gone} & {*extra}) < len({*extra}):
        return False
    return distance(gone, extra) >= _UNRELATED * max(len(gone), len(extra)) and _is_words(extra)


def _is_words(text: str) -> bool:
    """Not specks, rules or dot leaders."""
    in_words = sum(map(len, re.findall(_WORD, text)))
    return in_words >= _IN_WORDS * (len(text) - text.count(" ")) and len(set(text)) > 2


def _without(gaps: list[str], others: list[str]) -> list[str]:
    """The gaps, with each phrase of the other side's taken out once."""
    spare = Counter(phrase for other in others for phrase in re.findall(_PHRASE, other))
    left = []
    for gap in gaps:
        characters = list(gap)
        for found in re.finditer(_PHRASE, gap):
            if spare.get(phrase := found[1]):
                spare[phrase] -= 1
                characters[found.start() : found.end(1)] = _TAKEN * len(phrase)
        left.append("".join(characters))
    return left


def _runs(gap: str, spare: Counter[str]) -> str:
    """What is left of a gap, but for scraps and for words that stand elsewhere in any order."""
    parts = [gap] if _TAKEN not in gap else filter(_is_long, gap.split(_TAKEN))
    return "".join(part for part in parts if not _is_scattered(part, spare))


def _is_long(text: str) -> bool:
    return len(text) >= FEWEST_ERRORS and letters(text) >= _SHORTEST_RUN


def _is_scattered(text: str, spare: Counter[str]) -> bool:
    if not _is_long(text):
        return False
    tokens = Counter(re.findall(_TOKEN, text))
    found = sum(len(token) * min(n, spare[token]) for token, n in tokens.items())
    return found > _MOVED * sum(len(token) * n for token, n in tokens.items())


def _unrepeated(extra: str, seen: set[str]) -> tuple[str, int]:
    """The text without its repeats, and their length. Any prose has a few, which do not count."""
    fresh = "".join(_first_said(extra, seen))
    again = len(extra) - len(fresh)
    return (fresh, again) if 3 * again > len(extra) else (extra, 0)


def _first_said(text: str, seen: set[str]) -> Iterator[str]:
    said = 0
    for found in re.finditer(_LONG_PHRASE, text):
        if found[1] in seen:
            yield text[said : found.start()]
            said = max(said, found.end(1))
        seen.add(found[1])
    yield text[said:]
