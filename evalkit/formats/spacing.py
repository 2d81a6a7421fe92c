"""Spaces between words that a file lists apart without saying whether a space was printed.

Chinese, Japanese and Thai have none between most words, so there the boxes decide.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import regex

from evalkit.records import Box, Word

GAP = Word("\x1f")
"""The end of a word: white space, unless `settled` finds that there is none."""

_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30a0-\u30ff\uff01-\uff9f"
_FULL_WIDTH = regex.compile(f"[{_CJK}]")
UNSPACED = regex.compile(rf"[{_CJK}\p{{Line_Break=Complex_Context}}\p{{Tibetan}}]")

# The narrowest space, as a share of the line's height. Full-width marks have wide margins.
_SPACE, _FULL_WIDTH_SPACE = 0.25, 0.8


def settled(pieces: Sequence[Word]) -> Sequence[Word]:
    """The pieces without each `GAP` at which no space was printed."""
    if not UNSPACED.search("".join(piece.text for piece in pieces)):
        return pieces
    lines = groupby((piece for piece in pieces if piece.text), lambda piece: piece.text == "\n")
    return [piece for _, line in lines for piece in _settled_line(list(line))]


def _settled_line(line: list[Word]) -> Iterator[Word]:
    boxes = [piece.box for piece in line if piece.box and not piece.text.isspace()]
    vertical = bool(boxes) and abs(boxes[-1][1] - boxes[0][1]) > abs(boxes[-1][0] - boxes[0][0])
    height = max((_level(box, vertical)[3] - _level(box, vertical)[1] for box in boxes), default=0)

    def is_spaced(before: Word, after: Word) -> bool:
        ends = before.text[-1] + after.text[0]
        unspaced = len(UNSPACED.findall(ends))
        if not (unspaced and before.box and after.box):
            return unspaced < len(ends)
        narrowest = _FULL_WIDTH_SPACE if len(_FULL_WIDTH.findall(ends)) == len(ends) else _SPACE
        return _level(after.box, vertical)[0] - _level(before.box, vertical)[2] > narrowest * height

    before, pending = None, False
    for piece in line:
        if piece.text == GAP.text:
            pending = True
            continue
        if pending and before and is_spaced(before, piece):
            yield GAP
        yield piece
        before, pending = piece, False


def _level(box: Box, vertical: bool) -> Box:
    return (box[1], box[0], box[3], box[2]) if vertical else box
