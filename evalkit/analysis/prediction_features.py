"""What is known of a page without its truth, as numbers to predict its error from."""

import math
from collections.abc import Mapping

import numpy as np
import regex

from evalkit.quality.measures import faults
from evalkit.records import Recognition

_SYMPTOMS = {
    "odd symbols": r"""[^\p{L}\p{M}\p{N}\s.,;:!?()'"‘’“”\p{Pd}]""",
    "odd joins": r"(?<=\p{Ll})[\p{Lu}\p{N}]|(?<=\p{N}|\p{L}[.,;:!?])\p{L}",
    "odd spaces": r"(?<=\S) [.,;:!?)’”]|[(‘“] | [–—]|[–—] ",
    "doubled marks": r"""['"‘’“”]{2}|[.,;:]{2}""",
    "lone marks": r"(?<!\S)[^\s\p{L}\p{N}](?!\S)",
    "hyphenated lines": r"[-¬⸗\xad][^\S\n]*\n",
}
_PATTERNS = {name: regex.compile(pattern) for name, pattern in _SYMPTOMS.items()}
_SKEWED = ("black_specks", "white_specks", "text_amount")
_NEGLIGIBLE = {"abs(text_skew)": 0.5, "edge_width": 0.15, "paper_noise": 0.005}


def negligible(feature: str) -> float:
    """A difference in the feature that is too small to mean anything."""
    return _NEGLIGIBLE.get(feature, 0.02)


def plausible_weight(symptom: str) -> tuple[float, float]:
    """What a symptom is taken to cost before any page is seen, and how far that may be out.

    An oddity in the output costs about one error. The image adds little to what the output shows.
    """
    if symptom in _SYMPTOMS or symptom == "unread ink":
        return 1.0, 1.0
    direct = "doubt" in symptom or symptom.startswith(("shortness", "bleed-through"))
    return 0.0, 1.0 if direct else 0.1


def image_features(measures: Mapping[str, float]) -> dict[str, float]:
    """The measures, with those that can be huge on a logarithmic scale."""
    found = dict(measures)
    for name in _SKEWED:
        if name in found:
            found[f"log(1 + {name})"] = math.log1p(found.pop(name))
    if "text_skew" in found:
        found["abs(text_skew)"] = abs(found.pop("text_skew"))
    return found


def symptoms(read: Recognition, measures: Mapping[str, float]) -> dict[str, float]:
    """Signs of error, none below 0, and each either harmless or worse the greater it is.

    Those of the output are shares of its characters. Without output there are none.
    """
    length = len("".join(read.text.split()))
    if not length:
        return {}
    found = {name: len(pattern.findall(read.text)) / length for name, pattern in _PATTERNS.items()}
    found["shortness"] = 1 / length
    rated = [(word.confidence, len(word.text)) for word in read.words if word.text]
    if rated := [pair for pair in rated if pair[0] is not None]:
        confidences, sizes = np.array(rated, float).T
        doubts, shares = np.clip(1 - confidences, 0, 1), sizes / sizes.sum()
        found |= {
            "doubt": float(shares @ doubts),
            "squared doubt": float(shares @ doubts**2),
            "doubt over 0.1": float(shares @ (doubts > 0.1)),
            "doubt over 0.5": float(shares @ (doubts > 0.5)),
            "widespread doubt": float(shares @ doubts) ** 2,
        }
    if "text_height" in measures:
        # The count of marks is only good to about a fifth.
        found["unread ink"] = max(1 - length / (0.8 * measures["text_amount"]), 0)
        found |= faults(measures)
    if "mi_ink" in measures:
        # Engines begin to take it for ink at about a third of the ink's darkness.
        below_paper = measures.get("mi_background", 0)
        darkness = below_paper / max(below_paper + measures["mi_ink"], 0.01)
        bleed = min(max((darkness - 0.3) / 0.15, 0), 1) * measures["mq"]
        found["bleed-through apart"] = bleed * measures.get("ma", 0)
        found["bleed-through on letters"] = bleed * measures.get("ms", 0)
    return found
