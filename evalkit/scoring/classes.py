"""The class of a character, under the names that ISRI's reports use."""

import unicodedata
from functools import cache

import regex

_KINDS = {
    "Spacing Characters": r"[\t-\r \xa0]",
    "Control Codes": r"\p{Cc}",
    "Digits": r"[0-9]",
    "Uppercase Letters": r"\p{Lu}",
    "Lowercase Letters": r"[\p{Ll}--µ]",
    "Special Symbols": r"(?s).",
}

# Where ISRI divides or names a block otherwise than Unicode now does.
_OLD_BLOCKS = {
    "Basic Greek": r"[\u0370-\u03cf]",
    "Greek Symbols and Coptic": r"\p{Block=Greek}",
    "Hebrew Extended-A": r"[\u0590-\u05cf]",
    "Basic Hebrew": r"[א-ת]",
    "Hebrew Extended-B": r"\p{Block=Hebrew}",
    "Basic Arabic": r"[\u0600-\u0652]",
    "Arabic Extended": r"\p{Block=Arabic}",
    "Georgian Extended": r"[\u10a0-\u10cf]",
    "Basic Georgian": r"\p{Block=Georgian}",
    "Hanguljamo": r"\p{Block=HangulJamo}",
    "CJK Miscellaneous": r"\p{Block=Kanbun}",
}

# A block that is not listed goes by the first word of its characters' names, such as Cyrillic.
_BLOCKS = """Alphabetic Presentation Forms, Arabic Presentation Forms-A, Arabic Presentation
Forms-B, Arrows, Block Elements, Box Drawing, CJK Compatibility, CJK Compatibility Forms, CJK
Compatibility Ideographs, CJK Symbols and Punctuation, CJK Unified Ideographs, Combining
Diacritical Marks, Combining Diacritical Marks for Symbols, Combining Half Marks, Control Pictures,
Currency Symbols, Dingbats, Enclosed Alphanumerics, Enclosed CJK Letters and Months, General
Punctuation, Geometric Shapes, Greek Extended, Halfwidth and Fullwidth Forms, Hangul Compatibility
Jamo, Hiragana, IPA Extensions, Katakana, Latin Extended Additional, Latin Extended-A, Latin
Extended-B, Letterlike Symbols, Mathematical Operators, Miscellaneous Symbols, Miscellaneous
Technical, Number Forms, Optical Character Recognition, Private Use Area, Small Form Variants,
Spacing Modifier Letters, Specials, Superscripts and Subscripts, Supplemental Punctuation"""

_ORDER = [
    *(f"ASCII {kind}" for kind in ("Control Codes", "Spacing Characters", "Special Symbols")),
    *(f"ASCII {kind}" for kind in ("Digits", "Uppercase Letters", "Lowercase Letters")),
    *(f"Latin1 {kind}" for kind in ("Control Codes", "Spacing Characters", "Special Symbols")),
    *(f"Latin1 {kind}" for kind in ("Uppercase Letters", "Lowercase Letters")),
]


def character_class(character: str) -> str:
    """A cluster is of the class of its first code point."""
    first = character[0]
    if first <= "\xff":
        return f"{'ASCII' if first.isascii() else 'Latin1'} {_lookup(first, latin=True)}"
    return _lookup(first, latin=False) or unicodedata.name(first, "Unassigned").split()[0].title()


def class_rank(name: str) -> int:
    """ASCII and Latin-1 classes come first, in a fixed order. The others tie."""
    return _ORDER.index(name) if name in _ORDER else len(_ORDER)


def _lookup(character: str, *, latin: bool) -> str:
    return next((name for name, members in _patterns(latin) if members.match(character)), "")


@cache
def _patterns(latin: bool) -> list[tuple[str, "regex.Pattern[str]"]]:
    blocks = {name: rf"\p{{Block={name}}}" for name in " ".join(_BLOCKS.split()).split(", ")}
    sets = _KINDS if latin else _OLD_BLOCKS | blocks
    return [(name, regex.compile(members, regex.V1)) for name, members in sets.items()]
