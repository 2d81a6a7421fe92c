"""Type styles, word by word. A near miss in size or face costs less than a far one."""

import math
from collections import Counter
from collections.abc import Iterator

from evalkit.measures.base import StructureMeasure, f1, share
from evalkit.records import TypeStyle
from evalkit.scoring.alignment import align
from evalkit.scoring.score import Score

RATES = {
    "bold_f1": f1("bold_matched", "bold_words", "output_bold_words", "bold F1"),
    "italic_f1": f1("italic_matched", "italic_words", "output_italic_words", "italic F1"),
    "type_size_similarity": share("size_credit", "sized_words"),
    "typeface_similarity": share("face_credit", "faced_words"),
}
_COUNTS = [*dict.fromkeys(name for rate in RATES.values() for name in rate.counts)]
_UPRIGHT, _NEAR_FACE = {"serif", "sans", "mono"}, 0.5
"""One of these faces taken for another earns this much."""
_UNKNOWN = TypeStyle()


class StyleMeasure(StructureMeasure):
    name, subject, offered, rates = "styles", "Type styles", "output_styled_words", RATES
    reading = (
        "Whether bold and italic words are marked so (F1 is 100% if all are, and no others), and "
        "how near the size and class of face are. A word that is not read earns nothing."
    )

    def count(self, pair: Score) -> dict[str, float] | None:
        truth, output = pair.truth_document, pair.output_document
        if not any(map(any, truth.styles)):
            return None
        counts = dict.fromkeys(_COUNTS, 0.0)
        given = [_UNKNOWN] * len(truth.styles)
        if output.styles:
            texts = ([word.text for word in side.words] for side in (truth, output))
            for one, other in _counterparts(*texts):
                given[one] = output.styles[other]
        for (wanted, read), times in Counter(zip(truth.styles, given, strict=True)).items():
            for name, credit in _credits(wanted, read).items():
                counts[name] += times * credit
        return counts | {self.offered: sum(style != _UNKNOWN for style in output.styles)}


def _counterparts(truth: list[str], output: list[str]) -> Iterator[tuple[int, int]]:
    """Misread words too: their style may well be right."""
    edits = align(truth, output).edits
    dropped = {place for kind, place, _ in edits if kind == "delete"}
    added = {place for kind, _, place in edits if kind == "insert"}
    kept = sorted({*range(len(truth))} - dropped), sorted({*range(len(output))} - added)
    return zip(*kept, strict=True)


def _credits(wanted: TypeStyle, read: TypeStyle) -> dict[str, float]:
    found: dict[str, float] = {}
    for name in ("bold", "italic"):
        if (should := getattr(wanted, name)) is not None:
            does = bool(getattr(read, name))
            found |= {f"{name}_words": should, f"output_{name}_words": does}
            found[f"{name}_matched"] = should and does
    if wanted.size:
        octaves = abs(math.log2(read.size / wanted.size)) if read.size else 1
        found |= {"sized_words": 1, "size_credit": max(1 - octaves, 0)}
    if wanted.face:
        near = _NEAR_FACE * ({wanted.face, read.face} <= _UPRIGHT)
        found |= {"faced_words": 1, "face_credit": 1 if wanted.face == read.face else near}
    return found
