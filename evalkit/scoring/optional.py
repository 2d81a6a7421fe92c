"""Text that an engine may read or drop at no cost, such as a page's header."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

from rapidfuzz.distance import Levenshtein

from evalkit.records import OPTIONAL_TEXT, Document, Doubt

_ALIKE = 0.8


def without_optional(output: Document, truth: str, doubts: Iterable[Doubt]) -> Document:
    """Each optional line excuses one line of the output, but never one that the truth needs."""
    optional = [
        line for d in doubts if d.kind == OPTIONAL_TEXT for line in _lines(d.detail) if line
    ]
    if not optional:
        return output
    lines = _lines(output.text)
    spare, kept = Counter(lines) - Counter(["", *_lines(truth)]), [True] * len(lines)
    body = "".join(truth.split())
    for wanted in optional:
        likeness = {line: Levenshtein.normalized_similarity(wanted, line) for line in +spare}
        best = max(likeness, key=likeness.__getitem__, default="")
        if likeness.get(best, 0) < _ALIKE:
            continue
        if "".join(compress(lines, kept)).count(best) > body.count(best):
            spare[best] -= 1
            places = [n for n, line in enumerate(lines) if line == best and kept[n]]
            kept[max(places, key=lambda n: abs(2 * n - len(lines)))] = False
    given = output.text.split("\n")
    by_word = [keep for line, keep in zip(given, kept, strict=True) for _ in line.split()]
    return replace(
        output,
        text="\n".join(compress(given, kept)),
        words=tuple(compress(output.words, by_word)),
        styles=tuple(compress(output.styles, by_word)),
    )


def _lines(text: str) -> list[str]:
    return ["".join(line.split()) for line in text.split("\n")]
