"""Sets of Unicode properties, spelt out for `re`, which is several times quicker than `regex`.

They cover the Basic Multilingual Plane and the emoji. Quick ways must leave the rest to `regex`.
"""

import re
from collections.abc import Callable
from functools import cache
from itertools import chain

import regex

WORD_MARK = r"\p{WB=Extend}\p{WB=Format}\p{WB=ZWJ}"
JAMO = r"\p{GCB=L}\p{GCB=V}\p{GCB=T}"

_UNUSUAL = JAMO + r"\p{Cs}\x00"
_LONG = 200
_ASCII, _COVERED = range(0x80), (range(0x10000), range(0x1F000, 0x1FB00))


@cache
def _code_points(span: range) -> str:
    return "".join(map(chr, span))


def ranges(members: str, only_ascii: bool = False) -> list[tuple[int, int]]:
    """The first and last code point of each run of a set, which is in the syntax of `regex`."""
    pattern = regex.compile(f"[{members}]+", regex.V1)
    runs = (pattern.findall(_code_points(span)) for span in ([_ASCII] if only_ascii else _COVERED))
    return [(ord(run[0]), ord(run[-1])) for run in chain.from_iterable(runs)]


@cache
def spelt_out(members: str, only_ascii: bool = False) -> str:
    """What goes between the brackets."""
    return "".join(
        "-".join(re.escape(chr(code)) for code in run) for run in ranges(members, only_ascii)
    )


@cache
def free_of(members: str, only_ascii: bool = False) -> Callable[[str], object]:
    """A test that a text has none of these, and nothing that is not covered."""
    return re.compile(f"[{spelt_out(f'^{members}', only_ascii)}]*+").fullmatch


def suits_arrays(text: str, without: str = "") -> bool:
    """Whether `CodePoints` knows all of its code points, and would repay the cost of its arrays."""
    return len(text) >= _LONG and bool(free_of(_UNUSUAL + without)(text))
