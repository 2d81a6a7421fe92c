"""A long text as an array, where Unicode's rules apply to all of its code points at once."""

import sys
import unicodedata
from functools import cache

import numpy as np

from evalkit.scoring.character_sets import WORD_MARK, ranges
from evalkit.stats.arrays import Array, Flags

_SETS = {
    "control": r"\p{GCB=Control}\p{GCB=CR}\p{GCB=LF} ",
    "mark": r"\p{GCB=Extend}\p{GCB=ZWJ}\p{GCB=SpacingMark}",
    "prepend": r"\p{GCB=Prepend}",
    "consonant": r"\p{InCB=Consonant}",
    "linker": r"\p{InCB=Linker}",
    "in conjunct": r"\p{InCB=Extend}",
    "picture": r"\p{Extended_Pictographic}",
    "extend": r"\p{GCB=Extend}",
    "joiner": r"\p{GCB=ZWJ}",
    "flag letter": r"\p{GCB=Regional_Indicator}",
    "word mark": WORD_MARK,
    "vowel sign": r"\p{NFC_QC=Maybe}&&\p{ccc=0}",
    "indic consonant": r"\p{InSC=Consonant}",
    "unsettled": r"\P{NFC_QC=Yes}",
}
_BITS = {name: 1 << place for place, name in enumerate(_SETS)}
_ENCODING = "utf-32-le"


class CodePoints:
    """A text that is `character_sets.suits_arrays`."""

    def __init__(self, text: str) -> None:
        self._codes = np.frombuffer(text.encode(_ENCODING), "<u4")
        self._kinds = _kinds().take(self._codes)

    def clusters(self) -> list[str]:
        """By the rules of UAX #29, but a space stands alone."""
        are, present = self._are, int(np.bitwise_or.reduce(self._kinds))
        joined = are("mark")
        if present & _BITS["prepend"]:
            joined[1:] |= are("prepend")[:-1]
        if present & _BITS["linker"]:
            joined[1:] |= self._extended("linker", "in conjunct")[:-1] & are("consonant")[1:]
        if present & _BITS["joiner"]:
            pictured = self._extended("picture", "extend")
            joined[2:] |= pictured[:-2] & are("joiner")[1:-1] & are("picture")[2:]
        if present & _BITS["flag letter"]:
            flags = are("flag letter")
            letters = np.flatnonzero(flags)
            run_starts = np.maximum.accumulate(letters * ~flags[letters - 1])
            joined[letters] |= (letters - run_starts) & 1 == 1
        joinable = ~are("control")
        joined[1:] &= joinable[1:] & joinable[:-1]
        return self._cut(joined)

    def letters(self) -> list[str]:
        """Each letter with what Unicode's rules for words attach to it."""
        return self._cut(self._are("word mark"))

    def composed(self) -> str:
        """In NFC, by the quick check of UAX #15 and `unicodedata` for the letters that fail it."""
        codes, unsettled = self._codes.copy(), self._are("unsettled")
        order = _combining_classes().take(codes)
        # Marks are often typed out of order, and one swap nearly always mends that.
        swaps = _out_of_order(order)
        swaps[1:] &= ~swaps[:-1]
        if (firsts := np.flatnonzero(swaps)).size:
            for each in codes, order, unsettled:
                each[firsts], each[firsts + 1] = each[firsts + 1], each[firsts]
        doubtful = unsettled.copy()
        # A vowel sign such as Tamil's ா composes with other vowels, but with no consonant.
        doubtful[1:] &= ~(self._are("vowel sign")[1:] & self._are("indic consonant")[:-1])
        doubtful[1:] |= _out_of_order(order)
        text = _decoded(codes)
        if not doubtful.any():
            return text
        letters = np.concatenate([[0], np.flatnonzero((order == 0) & ~unsettled), [len(text)]])
        parts: list[str] = []
        done = 0
        for after in sorted({*letters.searchsorted(np.flatnonzero(doubtful), "right").tolist()}):
            start, end = letters[after - 1 : after + 1].tolist()
            parts += text[done:start], unicodedata.normalize("NFC", text[start:end])
            done = end
        return "".join(parts) + text[done:]

    def _are(self, kind: str) -> Flags:
        flags: Flags = self._kinds & _BITS[kind] != 0
        return flags

    def _extended(self, kind: str, by: str) -> Flags:
        """Where one of `kind` stands, and the unbroken run of `by` that follows it."""
        flags, over, stride = self._are(kind), self._are(by)[1:], 1
        while over.any():
            flags[stride:] |= flags[:-stride] & over
            over, stride = over[stride:] & over[:-stride], 2 * stride
        return flags

    def _cut(self, joined: Flags) -> list[str]:
        """`joined` says which go with the one before. A NUL is put before each of the others."""
        steps = 2 - joined.view(np.uint8)
        steps[0] = 0
        places = steps.astype(np.intp).cumsum()
        parted = np.zeros(places[-1] + 1, self._codes.dtype)
        parted[places] = self._codes
        return _decoded(parted).split("\0")


def _decoded(codes: Array) -> str:
    return codes.tobytes().decode(_ENCODING)


def _out_of_order(order: Array) -> Flags:
    """For each pair of neighbours, from their combining classes."""
    return (order[:-1] > order[1:]) & (order[1:] > 0)


@cache
def _kinds() -> Array:
    """For each code point, a bit for each of the sets that it is in."""
    kinds = np.zeros(sys.maxunicode + 1, np.uint16)
    for name, members in _SETS.items():
        for first, last in ranges(members):
            kinds[first : last + 1] |= _BITS[name]
    return kinds


@cache
def _combining_classes() -> Array:
    classes = np.zeros(sys.maxunicode + 1, np.uint8)
    for first, last in ranges(r"\P{ccc=0}"):
        for code in range(first, last + 1):
            classes[code] = unicodedata.combining(chr(code))
    return classes
