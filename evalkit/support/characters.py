"""Plain names for the characters that a reader cannot see, or cannot tell from another."""

import unicodedata
from functools import cache

_PLAIN = {
    " ": "space",
    "\n": "line break",
    "\r": "carriage return",
    "\t": "tab",
    "-": "hyphen",
    "\u2010": "typographic hyphen",
    "\u2212": "minus sign",
    "_": "underscore",
    "'": "straight apostrophe",
    "\u2018": "opening single quote",
    "\u2019": "curly apostrophe",
    '"': "straight double quote",
    "\u201c": "opening double quote",
    "\u201d": "closing double quote",
    "`": "backtick",
    "|": "vertical bar",
    "0": "digit zero",
    "1": "digit one",
    "I": "capital i",
    "l": "small L",
    "O": "capital letter O",
    "o": "small letter o",
    "\u017f": "long s",
    "\u0640": "Arabic stretching stroke (tatweel)",
    "\u064a": "Arabic yeh",
    "\u06cc": "Persian yeh",
    "\u0643": "Arabic kaf",
    "\u06a9": "Persian kaf",
    "\u4e00": "Chinese character one",
    "\u30fc": "Japanese long vowel mark",
}
_ALIKE = frozenset(
    ".,·•´ʼʹʻ′″‚„…×°ºµıİ"
    "АВЕЅІЈКМНОРСТХаеѕіјорсух"  # Cyrillic
    "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧμνο\u037e\u0387"  # Greek
    "\u0649\u06be\u06c1\u06d5\u0647\u060c\u06d4\u066b\u066c\u05f3\u05f4"
    "口ロ力カ工エ二ニ卜ト夕タ八ハへヘ〇、。"
)
_UNSEEN = ("Cc", "Cf", "Co", "Cn", "Cs", "Zs", "Zl", "Zp", "Mn", "Me")
_SHORTER = {"Extended Arabic-Indic": "Persian", "Arabic-Indic": "Arabic", "Fullwidth": "full-width"}
_PROPER = frozenset(["arabic", "arabic-indic", "cyrillic", "greek", "hebrew", "latin", "extended"])


def names(text: str) -> dict[str, str]:
    """Each character of the text that is invisible or has a look-alike, with its plain name."""
    return {character: name for character in dict.fromkeys(text) if (name := _name(character))}


@cache
def _name(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    category, official = unicodedata.category(character), unicodedata.name(character, "")
    is_form = unicodedata.normalize("NFKC", character) != character
    is_digit = category == "Nd" and not character.isascii()
    if not (character in _ALIKE or category in (*_UNSEEN, "Pd") or is_form or is_digit):
        return ""
    if not official or official.startswith("CJK"):
        kind = "Chinese" if official else "private-use" if category == "Co" else "unprintable"
        return f"{kind} character U+{ord(character):04X}"
    name = " ".join(w.title() if w in _PROPER else w for w in official.lower().split())
    for long, short in _SHORTER.items():
        name = name.replace(long, short).replace(long.lower(), short)
    return name
