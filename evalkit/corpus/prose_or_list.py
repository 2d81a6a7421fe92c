"""Files whose lines start with codes: lists of labels, or pages? The other side may tell."""

import re
from dataclasses import replace

from evalkit.corpus.files import suffix
from evalkit.corpus.lists import NEVER_LISTS, list_format
from evalkit.corpus.matching import match
from evalkit.corpus.pairing import Names
from evalkit.corpus.sides import Side, listed_side
from evalkit.errors import EvalkitError
from evalkit.formats.labels import leading_names
from evalkit.formats.text import read_text

_SAMPLE_ID = re.compile(
    r"(?i)(?<![a-z])(?:line|utt|img?|image|crop|word|sample)s?(?![a-z])|^[a-z]\d\d-\d{3}[a-z]?-\d"
)
"""It says what it names, or is one of IAM's."""
_MOST_LINES = 150
"""Of a page."""


def settle_lists(truth: Side, outputs: list[Side]) -> tuple[Side, list[Side]]:
    """A file that could be prose is a list if its lines start with names from the other side."""

    def as_list(side: Side, other: Side, *, output: bool) -> Side:
        if not side.single or other.single or side.reading.format:
            return side
        if suffix(side.path.name) in (".csv", ".jsonl") and (other.entries or not output):
            is_document = bool(match(side, other).taken)
            return side if is_document else listed_side(side.path, side.reading, output=output)
        known = {name.rpartition("/")[2].rpartition(".")[0] for name in other.names.parts}
        known |= {parts[0].rpartition("/")[2] for parts in other.names.parts.values()}
        names = {name.rpartition("/")[2] for name in _leading_names(side)}
        if 2 * len(names & known) <= len(names):
            return side
        return listed_side(side.path, replace(side.reading, format="kaldi"), output=output)

    if all(map(_is_guessed, (truth, *outputs))) and _are_prose(truth, outputs):
        truth, *outputs = map(_as_prose, (truth, *outputs))
    for output in outputs:
        truth = as_list(truth, output, output=False)
    outputs = [as_list(output, truth, output=True) for output in outputs]
    if truth.single and not truth.reading.format and outputs[0].single:
        names = {name for name in _leading_names(truth) if re.search(r"[^\W\d]", name)}
        if len(names) > 2 and names == _leading_names(outputs[0]):
            truth.remarks.append(
                f"Each line of {truth.path.name} starts with a code, which is scored as text. "
                "If the codes name images, give --truth-format kaldi."
            )
    return truth, outputs


def _leading_names(side: Side) -> set[str]:
    if suffix(side.path.name) in NEVER_LISTS:
        return set()
    return leading_names(read_text(side.path, side.reading.encoding))


def _is_guessed(side: Side) -> bool:
    """Whether nothing but the look of its first words made it a list."""
    if side.reading.format or not side.entries:
        return False
    return list_format(side.path, side.reading.encoding) == "kaldi"


def _are_prose(truth: Side, outputs: list[Side]) -> bool:
    """A program copies ids exactly and in any order. An engine reads them in turn, and may err."""
    ids, *given = ([entry.id for entry in side.entries.values()] for side in (truth, *outputs))
    if suffix(truth.path.name) != ".txt" or len(ids) > _MOST_LINES:
        return False
    shared = [[name for name in own if name in ids] for own in given]
    if all(map(_SAMPLE_ID.search, ids)) or any(own != sorted(own, key=ids.index) for own in shared):
        return False
    for own in (own for own in given if len(own) == len(ids)):
        misread = [read for name, read in zip(ids, own, strict=True) if read != name]
        if 0 < len(misread) <= len(ids) / 2 and not set(misread) & set(ids):
            return True
    raise EvalkitError(
        f"each line of {truth.path} starts with a code, such as {ids[0]}: give --truth-format text "
        "--output-format text if the codes are printed on the page, or --truth-format kaldi if "
        "they name samples"
    )


def _as_prose(side: Side) -> Side:
    return Side(side.path, side.reading, Names(side.path.parent, [side.path.name]), single=True)
