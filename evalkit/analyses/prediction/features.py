"""What is known of a page without its truth, as numbers to predict its error from."""

import math
from collections.abc import Callable, Mapping

import numpy as np
import regex

from evalkit.quality.features import faults
from evalkit.records import Document
from evalkit.stats.arrays import Array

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
_LEAST_DIFFERENCE = 0.02

_DOUBTS: dict[str, Callable[[Array, Array], Array]] = {
    "doubt": lambda shares, doubts: shares @ doubts,
    "squared doubt": lambda shares, doubts: shares @ doubts**2,
    "doubt over 0.1": lambda shares, doubts: shares @ (doubts > 0.1),
    "doubt over 0.5": lambda shares, doubts: shares @ (doubts > 0.5),
    "widespread doubt": lambda shares, doubts: (shares @ doubts) ** 2,
}
"""Of one minus each word's confidence. Saved models hold these names."""
_BLEEDS = {"bleed-through apart": "ma", "bleed-through on letters": "ms"}
_PRIORS = {
    **dict.fromkeys([*_SYMPTOMS, "unread ink"], (1.0, 1.0)),
    **dict.fromkeys(["disagreement", "outvoted"], (0.5, 1.0)),
    **dict.fromkeys([*_DOUBTS, *_BLEEDS, "shortness"], (0.0, 1.0)),
}
_OF_THE_IMAGE = (0.0, 0.1)
_SURE_MARKS = 0.8  # the count of marks is only good to about a fifth
_BLEED_ONSET, _BLEED_RISE = 0.3, 0.15  # engines take it for ink from a third of the ink's darkness


def negligible(feature: str) -> float:
    """A difference in the feature that is too small to mean anything."""
    return _NEGLIGIBLE.get(feature, _LEAST_DIFFERENCE)


def weight_prior(symptom: str) -> tuple[float, float]:
    """What a symptom is taken to cost before any page is seen, and how far that may be out.

    An oddity in the output costs about one error. The image adds little to what the output shows.
    """
    return _PRIORS.get(symptom, _OF_THE_IMAGE)


def image_features(measures: Mapping[str, float]) -> dict[str, float]:
    """The measures, with those that can be huge on a logarithmic scale."""
    found = dict(measures)
    for name in _SKEWED:
        if name in found:
            found[f"log(1 + {name})"] = math.log1p(found.pop(name))
    if "text_skew" in found:
        found["abs(text_skew)"] = abs(found.pop("text_skew"))
    return found


def output_symptoms(read: Document) -> dict[str, float]:
    """Signs of error, none below 0, and each either harmless or worse the greater it is.

    They are shares of the output's characters. Without output there are none.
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
        found |= {name: float(of(shares, doubts)) for name, of in _DOUBTS.items()}
    return found


def symptoms(output: Mapping[str, float], measures: Mapping[str, float]) -> dict[str, float]:
    """Those of the output, and those of the image."""
    if not (found := dict(output)):
        return found
    if "text_height" in measures:
        found["unread ink"] = max(
            1 - round(1 / found["shortness"]) / (_SURE_MARKS * measures["text_amount"]), 0
        )
        found |= faults(measures)
    if "mi_ink" in measures:
        below_paper = measures.get("mi_background", 0)
        darkness = below_paper / max(below_paper + measures["mi_ink"], 0.01)
        bleed = min(max((darkness - _BLEED_ONSET) / _BLEED_RISE, 0), 1) * measures["mq"]
        found |= {name: bleed * measures.get(share, 0) for name, share in _BLEEDS.items()}
    return found
