"""Which of Tesseract's languages could read a text, told from its script without a read."""

from collections.abc import Sequence

import regex

_SCRIPTS = {
    "Arabic": "ara fas pus snd uig urd",
    "Armenian": "hye",
    "Bengali": "asm ben",
    "Canadian_Aboriginal": "iku",
    "Cherokee": "chr",
    "Cyrillic": "aze_cyrl bel bul kaz kir mkd mon rus srp tat tgk ukr uzb_cyrl",
    "Devanagari": "hin mar nep san",
    "Ethiopic": "amh tir",
    "Georgian": "kat kat_old",
    "Greek": "ell grc",
    "Gujarati": "guj",
    "Gurmukhi": "pan",
    "Han": "chi_sim chi_tra",
    "Hangul": "kor",
    "Hebrew": "heb yid",
    "Kannada": "kan",
    "Khmer": "khm",
    "Lao": "lao",
    "Malayalam": "mal",
    "Myanmar": "mya",
    "Oriya": "ori",
    "Sinhala": "sin",
    "Syriac": "syr",
    "Tamil": "tam",
    "Telugu": "tel",
    "Thaana": "div",
    "Thai": "tha",
    "Tibetan": "bod dzo",
}
_LETTERS = {name: rf"\p{{{script}}}" for script, its in _SCRIPTS.items() for name in its.split()}
_LETTERS["jpn"] = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
_LEAST_SHARE = 0.002


def plausible(languages: Sequence[str], text: str) -> list[str]:
    """All but those of a script that the text hardly has. Those of its other scripts come first."""
    letters = {name: _LETTERS.get(name.removesuffix("_vert")) for name in languages}
    found = {each: len(regex.findall(each, text)) for each in set(letters.values()) if each}
    ours = [n for n, each in letters.items() if each and found[each] > _LEAST_SHARE * len(text)]
    return ours + [name for name, each in letters.items() if not each]
