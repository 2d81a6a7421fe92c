"""The pairs that scoring is timed on: seeded texts in many scripts, and real pages."""

import random
import re
import textwrap
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize

from benchmarks.harness import data
from evalkit.formats.documents import read_document

Pairs = list[tuple[str, str]]

_STORED_OUTPUT = {
    "old books, Tesseract": ("old-books", "groundtruth/*.txt", "minimum/tesseract/txt/*"),
    "old books, OCRopus": ("old-books", "groundtruth/*.txt", "minimum/ocropus/hocr/*"),
    "Fraktur, Tesseract": ("cis-ocrtestset/german", "gt/*", "tess-txt/*"),
    "Fraktur, OCRopus": ("cis-ocrtestset/german", "gt/*", "ocropus-hocr/*"),
    "Fraktur, ABBYY": ("cis-ocrtestset/german", "gt/*", "abbyy-txt/*"),
    "Greek, Tesseract": ("cis-ocrtestset/greek", "gt/*", "tess-txt/*"),
    "Greek, OCRopus": ("cis-ocrtestset/greek", "gt/*", "ocropus-hocr/*"),
    "OmniDocBench": ("omnidocbench", "truth_markdown/*", "predictions/*"),
}
"""Folders of real pages, with the patterns of their truth and of an engine's output."""

PAGE, LINE, BOOK = 4000, 60, 400_000


def marked(letters: str, *marks: str) -> list[str]:
    """Each letter alone, then with each of the marks."""
    return [letter + mark for mark in ("", *marks) for letter in letters]


def mixed(letters: list[str]) -> list[str]:
    """In an order that makes marked letters as common as bare ones."""
    return random.Random(0).sample(letters, len(letters))


LETTERS = {
    "Latin": list("etaoinshrdlcumwfgypbvkjxqz"),
    "accented Latin": list("esaitnrulodcpmévqfbghjàxèyêzç’"),
    "Cyrillic": list("оеаинтсрвлкмдпуяыьгзбчйхжшюцщэфъё"),
    "Arabic": list("اليمونرتبةعدسفهكقأحجشطصىخإضزثذغ"),
    "Devanagari": marked("करनसमतहलपयदवबगज", *"ाेिीों"),
    "Bengali": mixed(marked("রনকতবলমসপদযহগ", *"ােি্ুীো")),
    "Tamil": mixed(marked("கதபமனலரவடயளறச", *"்ுிாைேொ")),
    "Thai": mixed([*"าเอแะไโ" * 6, *marked("นรกงมยลวดทสต", *"่้ัีิ", "ี่")]),
    "Khmer": mixed(marked("នរកបមសតលងពទយ", *"ាិុំេ", "្រ", "្តា")),
    # A dagesh is typed before its vowel, which is not the order of NFC.
    "Hebrew with points": mixed(marked("יוהלארמבנתשכ", *"ְִֵֶַָֹ", "\u05bc\u05b7")),
    "Arabic with vowel marks": mixed(marked("ليمونرتبعدسف", *"َُِْ", "\u0651\u064e")),
    "Korean": [chr(0xAC00 + 11 * n) for n in range(1000)],
    "Vietnamese in NFD": [normalize("NFD", c) for c in "nhtcigaưuođmàrvlôáếpyạộêờảệớsbkấốềâợủậể"],
    "polytonic Greek": list("ανοτεισςρυκμπλὶηδάέίωὸἐγἀόθῦῖῶὰχφὴἔὐῆἰύῷἄὑᾶ"),
    "Latin with emoji": [*"etaoinshrdlcumwfgyp", "😂", "❤️", "👍🏽", "🇫🇷", "👩\u200d💻"],
    "Chinese": [chr(0x4E00 + 7 * n) for n in range(2500)],
}
_LONGEST_WORD = {"Chinese": 3, "Korean": 4} | dict.fromkeys(
    ("Devanagari", "Bengali", "Thai", "Khmer", "Hebrew with points", "Arabic with vowel marks"), 5
)
_BREAKS = {"Chinese": ("", "，", "。"), "Thai": ("", " ", " "), "Khmer": ("", " ", "។ ")}


@cache
def vocabulary(script: str) -> tuple[list[str], list[float]]:
    """Words and their cumulative weights, by Zipf's law. The common ones are short."""
    rng, letters = random.Random(0), LETTERS[script]
    weights = list(accumulate(1 / (rank + 4) for rank in range(len(letters))))
    longest = _LONGEST_WORD.get(script, 11)
    lengths = sorted(rng.randint(1, longest) for _ in range(300))
    lengths = lengths[:150] + [rng.randint(longest // 3 + 1, longest) for _ in range(30_000)]
    words = ["".join(rng.choices(letters, cum_weights=weights, k=n)) for n in lengths]
    return words, list(accumulate(1 / (rank + 2) for rank in range(len(words))))


def make_pair(rng: random.Random, size: int, errors: float, script: str) -> tuple[str, str]:
    words, weights = vocabulary(script)
    breaks = _BREAKS.get(script, (" ", ", ", ". "))
    chosen = rng.choices(words, cum_weights=weights, k=size // 2 + 1)
    text = "".join(word + rng.choices(breaks, (88, 7, 5))[0] for word in chosen)[:size]
    truth = "\n".join(textwrap.wrap(text, 70))
    output = list(truth)
    for place in rng.sample(range(len(truth)), round(errors * len(truth))):
        wrong = rng.choice(LETTERS[script])[-1]
        output[place] = rng.choice((wrong, wrong, "", output[place] + wrong))
    return truth + "\n", "".join(output) + "\n"


def batches(count: int, size: int, errors: float = 0.02, script: str = "Latin") -> list[Pairs]:
    rng = random.Random(f"{size} {errors}")
    return [[make_pair(rng, size, errors, script) for _ in range(count)] for _ in range(5)]


def real_pages() -> Iterator[tuple[str, Pairs]]:
    return ((name, pairs) for name in _STORED_OUTPUT if (pairs := stored_pairs(name)))


def stored_pairs(name: str) -> Pairs:
    """Empty if those pages are not at hand."""
    folder, *patterns = _STORED_OUTPUT[name]
    if not (root := data("real", folder)):
        return []
    truths, outputs = (_texts(root, pattern) for pattern in patterns)
    return [(truths[page], outputs[page]) for page in outputs]


def _texts(root: Path, pattern: str) -> dict[str, str]:
    paths = sorted(root.rglob(pattern))
    return {re.sub(r"(\.[a-z]+)+$", "", path.name): read_document(path).text for path in paths}
