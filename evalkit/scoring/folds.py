"""Differences of convention that a user may choose not to count."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from functools import partial

import regex

Fold = Callable[[str], str]

HYPHENS = frozenset("-‐‑¬⸗\xad")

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


MUFI = {
    **{"\ueada": "ſt", "\ueba2": "ſi", "\ueba3": "ſl", "\ueba5": "ſp", "\ueba6": "ſſ"},
    **{"\ueba7": "ſſi", "\uf4ff": "ſſt", "\ueec4": "ck", "\ueec5": "ct", "\ueecb": "ft"},
    **{"\ueed6": "pp", "\ueedc": "tz", "\uf4f9": "ll", "\uf502": "ch"},
    **{"\ue42c": "a\u0364", "\ue644": "o\u0364", "\ue72b": "u\u0364"},
}
"""Common private-use characters of the Medieval Unicode Font Initiative."""

_TATWEEL = "\u0640"
_PLAIN = {
    **{form: letters.replace("ſ", "s") for form, letters in MUFI.items()},
    **dict.fromkeys("‘’‚‛‹›′ʼ", "'"),
    **dict.fromkeys("“”„‟«»″", '"'),
    **dict.fromkeys("‐‑‒–—―−⸗", "-"),
}
# The ranges are Arabic presentation forms, then full-width and half-width forms.
_FORMS = re.compile(f"[{''.join(_PLAIN)}ﬀ-ﬆĳĲſẛ…{_TATWEEL}\ufb50-\ufdff\ufe70-\ufefc\uff01-\uffee]")


def _spelt_out(found: re.Match[str]) -> str:
    # The form of a lone Arabic vowel mark is a space or a tatweel with the mark on it.
    return _PLAIN.get(found[0]) or unicodedata.normalize("NFKC", found[0]).lstrip(" " + _TATWEEL)


FOLDS: dict[str, Fold] = {
    "hyphenation": _hyphenation,
    "typography": partial(_FORMS.sub, _spelt_out),
    "case": _case,
    "diacritics": _diacritics,
    "punctuation": partial(regex.compile(r"\p{P}+").sub, ""),
    "spaces": partial(re.compile(r"[\s\u200b]+").sub, ""),
}
"""Every fold by its name, in the order in which they apply."""
