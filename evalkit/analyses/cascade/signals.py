"""Signs of doubt that an engine's own answer gives. Each runs from 0 to 1, and is low in doubt."""

import string
from typing import NamedTuple

from evalkit.records import Document

SURE = 0.9
_ASCII_ALNUM = (string.ascii_letters + string.digits).encode()
_OF_WORDS = (
    "Confidences run from 0 to 1: divide percentages by 100. A word without one of its own takes "
    "its line's, or that of its least sure character or token."
)


class Signal(NamedTuple):
    title: str
    definition: str
    argument: str
    """The list or text that `expression` needs. Where it is empty there is no signal."""
    expression: str
    """In Python, for the user's own code."""


SIGNALS = {
    "mean_confidence": Signal(
        "the mean confidence of its words",
        _OF_WORDS,
        "confidences",
        "sum(confidences) / len(confidences)",
    ),
    "sure_words": Signal(
        f"the share of its words with a confidence of {SURE} or more",
        _OF_WORDS,
        "confidences",
        f"sum(c >= {SURE} for c in confidences) / len(confidences)",
    ),
    "letters_and_digits": Signal(
        "the share of letters and digits in its text",
        "Count the characters of the text as the engine wrote it, without white space. "
        "Letters and digits are those of any script.",
        "text",
        "sum(c.isalnum() for c in text) / len(text)",
    ),
}


def signals_of(answer: Document) -> list[float | None]:
    """In the order of `SIGNALS`."""
    written = (answer.alternatives[0] if answer.alternatives else answer).text
    if not (text := "".join(written.split())):
        return [None] * len(SIGNALS)
    # Dropping the plain letters first is several times faster than testing each.
    rest = text.encode(errors="replace").translate(None, _ASCII_ALNUM).decode()
    letters = (len(text) - len(rest) + sum(map(str.isalnum, rest))) / len(text)
    if not (rated := [word.confidence for word in answer.words if word.confidence is not None]):
        return [None, None, letters]
    return [sum(rated) / len(rated), len([c for c in rated if c >= SURE]) / len(rated), letters]
