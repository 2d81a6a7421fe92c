"""What can be seen in outputs with no truth: in one alone, or beside the other engines'."""

import re
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from Levenshtein import distance

from evalkit.findings.base import Finding, worded
from evalkit.findings.private_use import PRIVATE
from evalkit.findings.prose import is_prose
from evalkit.findings.refusal import declining
from evalkit.findings.reversed import RIGHT_TO_LEFT, TURNS
from evalkit.findings.wrong_script import letters_by_script
from evalkit.scoring.rules import Rules

_SEEN = {
    "empty_output": (
        "gave empty output",
        "Check that those images hold text, and that the engine takes them for what they are: a "
        "page, a line or a word (--unit).",
    ),
    "refusal": ("declined to transcribe", "Reword the prompt, or change the model."),
    "loop": (
        "repeated the same text",
        "Limit the length of a model's answer, or penalise repetition.",
    ),
    "wrong_script": (
        "wrote another script than the other engines",
        "See which is on the page, and give each engine a model for that language.",
    ),
    "reversed": (
        "ran right-to-left text the other way from the other engines",
        "Convert whichever is in visual order to the order of reading.",
    ),
    "invented": (
        "gave much more text than the other engines",
        "Either it invents text, or they miss some: look at the images.",
    ),
    "omitted": (
        "gave much less text than the other engines",
        "Either it misses text, or they add some: look at the images.",
    ),
    "private_use": (
        "wrote non-standard (private-use) characters",
        "--equivalences can say which letters they stand for.",
    ),
    "order": (
        "read the same words as the other engines in another order",
        "That counts as error in its estimate, though its order may be the right one.",
    ),
    "spacing": (
        "differed from the other engines mostly in spaces",
        "If spacing does not matter to you, --fold spaces ignores it.",
    ),
    "convention": (
        "differed from the other engines mostly in case, accents or punctuation",
        "If those do not matter to you, --fold case,diacritics,punctuation ignores them.",
    ),
}
_FOLDS = {"spacing": ("spaces",), "convention": ("case", "diacritics", "punctuation")}
_USUAL = 0.25
"""The share of the samples from which a difference in spelling is a convention."""
_LENGTH_RATIO, _PASSAGE = 1.4, 40
"""A text is much longer than another by this factor, and this many characters."""
_FEWEST_LETTERS, _FEWEST_EDITS, _PHRASE = 16, 4, 20


def oddity(given: str, text: str, others: Sequence[str], rules: Rules) -> str | None:
    """The gravest kind of finding in one read. `text` and `others` are normalised, `given` not."""
    written = [other for other in others if other]
    if not text:
        return "empty_output" if written or not others else None
    if is_refusal(text, others):
        return "refusal"
    usual = median(map(len, written)) if written else len(text) / 2
    if _much_longer(len(text), usual) and 2 * _repeated(text) > max(len(text) - usual, usual / 2):
        return "loop"
    return _beside(given, text, written, rules) if written else None


def is_refusal(text: str, others: Sequence[str]) -> bool:
    """The page itself may say such a thing, and then the other engines read it too."""
    words = declining(text)
    return bool(words) and not (others and all(words in other.lower() for other in others))


def _beside(given: str, text: str, others: Sequence[str], rules: Rules) -> str | None:
    if not all(each.isascii() for each in (text, *others)) and (script := _script(text)):
        scripts = [*filter(None, map(_script, others))]
        if scripts and script not in scripts:
            return "wrong_script"
    lengths = [len(other) for other in others]
    if _much_longer(len(text), max(lengths)):
        return "invented"
    if _much_longer(min(lengths), len(text)) and is_prose(max(others, key=len).split()):
        return "omitted"
    if not text.isascii() and PRIVATE.search(text) and not any(map(PRIVATE.search, others)):
        return "private_use"
    edits, nearest = min((distance(text, other, score_hint=32), other) for other in others)
    if edits < _FEWEST_EDITS:
        return None

    def explains(ours: str, theirs: str) -> bool:
        return 2 * distance(ours, theirs, score_cutoff=edits // 2) < edits

    for turn in TURNS if re.search(RIGHT_TO_LEFT, text) else ():
        if explains(rules.normalise("\n".join(map(turn, given.splitlines()))), nearest):
            return "reversed"
    for kind, folds in _FOLDS.items():
        if explains(*map(Rules(folds).normalise, (text, nearest))):
            return kind
    unshared = set(text.split()) ^ set(nearest.split())
    return "order" if edits > _PASSAGE and 2 * sum(map(len, unshared)) < edits else None


def _much_longer(length: float, other: float) -> bool:
    return length > max(_LENGTH_RATIO * other, other + _PASSAGE)


def _repeated(text: str) -> int:
    """How many characters begin a phrase that has come before."""
    starts = range(len(text) - _PHRASE + 1)
    return len(starts) - len({text[start : start + _PHRASE] for start in starts})


def _script(text: str) -> str:
    letters = letters_by_script(text)
    if letters.total() < _FEWEST_LETTERS:
        return ""
    return letters.most_common(1)[0][0].replace("Japanese", "Chinese")  # They share characters.


def findings_from(
    oddities: Mapping[str, Mapping[str, str]], samples: int, noun: str
) -> Iterator[Finding]:
    """`oddities` holds each engine's, by sample."""
    for kind, (seen, advice) in _SEEN.items():
        for engine, own in oddities.items():
            found = sorted(sample for sample in own if own[sample] == kind)
            if found and (kind not in _FOLDS or len(found) >= _USUAL * samples):
                yield worded(kind, engine, found, noun, f"{seen} on {{}}", "", advice)
