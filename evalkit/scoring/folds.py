"""Differences of convention that a user may choose not to count."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

import regex

Fold = Callable[[str], str]

_SPACE = re.compile(r"\s+")
_LINE_END_HYPHEN = regex.compile(
    r"[-‐‑¬⸗\xad](?<=[\p{L}\p{M}].)[^\S\r\n]*[\r\n]\s*(?=\p{L})",
)
# Accents, Hebrew points and Arabic vowel marks. The marks of Indic scripts, Thai and kana spell
# the word, so they stay.
_ACCENTS = regex.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\ufe20-\ufe2f\u0483-\u0487\u0591-\u05bd\u05bf"
    r"\u05c1\u05c2\u05c4\u05c5\u05c7\u064b-\u0652\u0670](?<![=<>\u2190-\u22ff].)"
)


def replacing(table: Mapping[str, str]) -> Fold:
    """Replace in one pass, longest key first. A space in a key stands for any white space."""
    values = {_SPACE.sub(" ", key): value for key, value in table.items()}
    keys = sorted(values, key=len, reverse=True)
    pattern = re.compile("|".join(r"\s+".join(map(re.escape, key.split(" "))) for key in keys))
    return partial(pattern.sub, lambda found: values[_SPACE.sub(" ", found[0])])


def lower_each(text: str) -> str:
    """Lower case, one code point for one, whatever its neighbours."""
    return text.replace("Σ", "σ").replace("İ", "i").lower()


def _case(text: str) -> str:
    # str.casefold would also fold long s and ligatures, which are typography.
    return lower_each(text).replace("ς", "σ")


def _hyphenation(text: str) -> str:
    return _LINE_END_HYPHEN.sub("", text).replace("\xad", "")


_without_strokes = replacing(dict(zip("øØłŁđĐħĦ", "oOlLdDhH", strict=True)))


def _diacritics(text: str) -> str:
    if text.isascii():
        return text
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", text))
    return _without_strokes(unicodedata.normalize("NFC", bare))


_typography = replacing(
    {
        **{form: unicodedata.normalize("NFKC", form) for form in "ﬀﬁﬂﬃﬄﬅﬆĳĲſẛ…"},
        **dict.fromkeys("‘’‚‛‹›′ʼ", "'"),
        **dict.fromkeys("“”„‟«»″", '"'),
        **dict.fromkeys("‐‑‒–—―−⸗", "-"),
    }
)

FOLDS: dict[str, Fold] = {
    "hyphenation": _hyphenation,
    "typography": _typography,
    "case": _case,
    "diacritics": _diacritics,
    "punctuation": partial(regex.compile(r"\p{P}+").sub, ""),
}
"""Every fold by its name, in the order in which they apply."""
