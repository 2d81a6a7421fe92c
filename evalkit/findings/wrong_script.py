"""An engine that writes one script where the truth has another."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache

from evalkit.findings.base import (
    ERRORS,
    Detector,
    Finding,
    Survey,
    explained,
    is_large,
    with_evidence,
)
from evalkit.records import EngineInfo
from evalkit.scoring.score import Score

_LANGUAGES = {
    **{"Latin": "eng", "Greek": "ell", "Cyrillic": "rus", "Arabic": "ara", "Hebrew": "heb"},
    **{"Chinese": "chi_sim", "Japanese": "jpn", "Korean": "kor", "Thai": "tha", "Lao": "lao"},
    **{"Devanagari": "hin", "Bengali": "ben", "Tamil": "tam", "Telugu": "tel", "Khmer": "khm"},
    **{"Kannada": "kan", "Malayalam": "mal", "Gujarati": "guj", "Gurmukhi": "pan"},
    **{"Armenian": "hye", "Georgian": "kat", "Ethiopic": "amh", "Syriac": "syr"},
    **{"Sinhala": "sin", "Myanmar": "mya", "Tibetan": "bod", "Oriya": "ori"},
}
"""Tesseract's model for a common language of each script."""
_SCRIPTS = {"Cjk": "Chinese", "Hiragana": "Japanese", "Katakana": "Japanese", "Hangul": "Korean"}
_NOT_SCRIPTS = ("Modifier", "Ideographic", "Katakana-Hiragana")
_KEPT, _REPLACED = 0.1, 0.15
"""A script is lacking if no more of its letters are there, and so many of another stand in."""
_LEAST_SHARE = 0.25
"""Of a read's errors. A few symbols in a formula are not a script."""
_FEWEST_LETTERS, _SAMPLED = 3, 250


class WrongScript(Detector):
    name, version, least_cer, voids = "wrong_script", 2, 0.1, True

    def count(self, pair: Score) -> dict[str, int] | None:
        if pair.truth.isascii() and pair.output.isascii():
            return None
        truth, output = letters_by_script(pair.truth), letters_by_script(pair.output)
        lacking = {
            s: n for s, n in truth.items() if n >= _FEWEST_LETTERS and output[s] <= _KEPT * n
        }
        letters, errors = sum(lacking.values()), pair.character_errors
        if letters < _LEAST_SHARE * errors or (output - truth).total() < _REPLACED * letters:
            return None
        if 2 * pair.unmatched.replaced > len(pair.output):
            return None  # Fluent text in its place is invented, not misread.
        whole = 2 * letters > truth.total()
        return {ERRORS: errors if whole else min(letters, errors), **lacking}

    def survey(self, run: Survey) -> Iterator[Finding]:
        for engine in run.engines:
            reads = run.reads[engine.label]
            if is_large(explained(found := with_evidence(reads)), reads):
                scripts = {name for read in found for name in read.evidence} - {ERRORS}
                script = max(sorted(scripts), key=lambda name: explained(found, name))
                script = "Japanese" if script == "Chinese" and "Japanese" in scripts else script
                seen = f"wrote another script in place of the truth's {script}"
                yield from run.on_samples(self.name, engine.label, seen, _advice(engine, script))


def _advice(engine: EngineInfo, script: str) -> str:
    if engine.name in ("ocrad", "gocr") and script != "Latin":
        return "It reads only the Latin script: use another engine."
    model = f"lang={_LANGUAGES[script]}" if script in _LANGUAGES else "its option lang"
    if engine.name == "tesseract":
        return f"Give it a model for the language, such as tesseract:{model}; + joins several."
    return f"Give it a model for the language: in Tesseract, for example, {model}."


def letters_by_script(text: str) -> Counter[str]:
    """How many are of each script. A long text is sampled."""
    step = len(text) // _SAMPLED | 1  # Odd, as every other character may be a space.
    seen = Counter(map(_script, text[::step]))
    return Counter({script: step * count for script, count in seen.items() if script})


@cache
def _script(character: str) -> str:
    """That of a letter, by the first word of its name in Unicode."""
    letter = unicodedata.normalize("NFKC", character)[0]
    script = unicodedata.name(letter, "").partition(" ")[0].title() if letter.isalpha() else ""
    return "" if script in _NOT_SCRIPTS else _SCRIPTS.get(script, script)
