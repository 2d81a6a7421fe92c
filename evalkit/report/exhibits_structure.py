"""A read's tables, formulae and key fields, each beside the truth's."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, groupby
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from evalkit.formats.mathematics import lines_of, mathml
from evalkit.measures.key_fields import KeyFieldMeasure, given_fields, plain_key
from evalkit.records import Document
from evalkit.scoring.rules import Rules
from evalkit.scoring.score import Score
from evalkit.scoring.teds import MAX_NODES, Table, matched_similarity
from evalkit.stats.assignment import best_pairs

_MOST_ITEMS = 200
"""Of an output's tables or formulae. More are a model's loop."""
_RIVALS = 3
_DEEPEST = 60
_TAGS = re.compile(
    "m(ath|row|i|n|o|s|text|space|frac|sqrt|root|style|padded|phantom|table|tr|td"
    "|sub|sup|subsup|under|over|underover)"
)
_ATTRIBUTES = ("mathvariant", "stretchy", "fence", "form", "accent", "linethickness", "width")

Place = int | None


def of_truth(truth: Document) -> dict[str, Any]:
    return {"tables": list(map(_cells, truth.tables)), "formulae": [*map(_set, truth.formulae)]}


def of_read(pair: Score) -> dict[str, Any]:
    found = {"tables": _tables(pair), "formulae": _formulae(pair), "fields": _fields(pair)}
    return {name: items for name, each in found.items() if (items := list(each))}


def _paired(alike: Any, *, unless_unlike: bool = False) -> list[tuple[Place, Place]]:
    """Each row with its column, if it has one, and then the spare columns."""
    best = best_pairs(alike) if alike.size else []
    partners = {row: column for row, column in best if alike[row, column] or not unless_unlike}
    rows, columns = alike.shape
    spare = [(None, column) for column in range(columns) if column not in partners.values()]
    return [*((row, partners.get(row)) for row in range(rows)), *spare]


def _cells(table: Table) -> list[list[Any]]:
    return [[*cell[1:], table[cell]] for cell in sorted(table)[:MAX_NODES]]


def _tables(pair: Score) -> Iterator[dict[str, Any]]:
    truth, output = pair.truth_document.tables, pair.output_document.tables[:_MOST_ITEMS]
    if not (truth or pair.truth_document.regions):
        return
    texts = ([" ".join(table.values()) for table in side] for side in (truth, output))
    apart = cdist(*texts, scorer=Levenshtein.normalized_distance)

    def score(one: int, other: int) -> float:
        return float(matched_similarity([truth[one]], [output[other]], pair.rules)[0])

    alike = np.zeros(apart.shape)
    for row, others in enumerate(apart.argsort(kind="stable")[:, :_RIVALS]):
        alike[row, others] = [score(row, other) for other in others]
    for one, other in _paired(alike):
        wanted, given = {} if one is None else truth[one], {} if other is None else output[other]
        yield {
            "truth": one,
            "cells": _cells(given),
            "differ": _differing(_rows(wanted, pair.rules), _rows(given, pair.rules)),
            "score": 0 if one is None or other is None else alike[one, other] or score(one, other),
        }


def _rows(table: Table, rules: Rules) -> list[tuple[Any, ...]]:
    """Each cell as it is compared: its spans, and its text under the rules."""
    return [
        tuple((c.rows, c.columns, " ".join(rules.normalise(table[c]).split())) for c in row)
        for _, row in groupby(sorted(table)[:MAX_NODES], lambda cell: cell.row)
    ]


def _differing(truth: Sequence[Any], output: Sequence[Any]) -> tuple[list[int], list[int]]:
    """The places of the cells that differ, on each side. A lost row does not mark those below."""
    marks: tuple[list[bool], list[bool]] = [], []
    for kind, a, b, c, d in SequenceMatcher(None, truth, output, autojunk=False).get_opcodes():
        blocks = [([*chain(*truth[a:b])], [*chain(*output[c:d])])]
        for wanted, given in (
            zip(truth[a:b], output[c:d], strict=True) if b - a == d - c else blocks
        ):
            # The same cells in other rows all differ.
            regrouped = kind != "equal" and b - a != d - c and wanted == given
            for step in Levenshtein.opcodes(wanted, given):
                differs = regrouped or step.tag != "equal"
                marks[0].extend([differs] * (step.src_end - step.src_start))
                marks[1].extend([differs] * (step.dest_end - step.dest_start))
    first, second = ([place for place, marked in enumerate(side) if marked] for side in marks)
    return first, second


def _formulae(pair: Score) -> Iterator[dict[str, Any]]:
    if not (truth := pair.truth_document.formulae):
        return
    output = list(filter(lines_of, pair.output_document.formulae[:_MOST_ITEMS]))
    sides = [[lines_of(formula) for formula in side] for side in (truth, output)]
    symbols = ([tuple(chain(*lines)) for lines in side] for side in sides)
    alike = cdist(*symbols, scorer=Levenshtein.normalized_similarity)
    pairs = _paired(alike, unless_unlike=True)
    # They are scored line by line, so one formula may rightly be given as several.
    common = Counter(chain(*sides[0])) & Counter(chain(*sides[1]))
    unused = common.copy(), common.copy()

    def is_right(side: int, place: Place) -> bool:
        lines = Counter(() if place is None else sides[side][place])
        if right := lines <= unused[side]:
            unused[side].subtract(lines)
        return right

    whole_first = sorted(pairs, key=lambda places: None in places)
    right = {(a, b): all([is_right(0, a), is_right(1, b)]) for a, b in whole_first}
    for one, other in pairs:
        given = None if other is None else _set(output[other])
        yield {"truth": one, "output": given, "right": right[one, other]}


def _set(latex: str) -> dict[str, Any]:
    """Without a tree if it cannot be set faithfully. It is then shown as it is spelt."""
    try:
        element = mathml(latex)
        return {"latex": latex, "tree": None if element is None else _tree(element, 0)}
    except ValueError:
        return {"latex": latex, "tree": None}


def _tree(element: Element, depth: int) -> list[Any]:
    text = html.unescape(element.text or "")
    is_unknown_command = len(text) > 1 and text.startswith("\\")
    if not _TAGS.fullmatch(element.tag) or depth > _DEEPEST or is_unknown_command:
        raise ValueError(element.tag)
    if element.get("linebreak"):  # Browsers would run the lines together.
        raise ValueError(element.tag)
    attributes = {name: value for name, value in element.items() if name in _ATTRIBUTES}
    return [element.tag, attributes, text or [_tree(part, depth + 1) for part in element]]


def _fields(pair: Score) -> Iterator[list[Any]]:
    """Each key with the values expected, those given, and what became of it."""
    if not (parts := KeyFieldMeasure().parts(pair)):
        return
    truth = pair.truth_document.key_fields
    output = given_fields(pair, {plain_key(key) for key, _ in truth})
    for key, counts in parts.items():
        wanted, given = (
            [str(value) for name, value in side if plain_key(name) == plain_key(key) and value]
            for side in (truth, output)
        )
        expected = counts["key_fields"]
        if not expected:
            fate = "extra"
        elif expected == counts["key_fields_matched"] == counts["output_key_fields"]:
            fate = "right"
        elif given:
            fate = "wrong"
        else:
            fate = "in text" if counts["key_values_found"] == expected else "missed"
        yield [key, wanted, given, fate]
