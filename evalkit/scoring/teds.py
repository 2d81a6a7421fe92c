"""Tree-edit-distance similarity of tables, after Zhong, ShafieiBavani and Jimeno Yepes (2020)."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from evalkit.errors import EvalkitError
from evalkit.records import TableCell
from evalkit.scoring.rules import Rules
from evalkit.scoring.trees import tree_distance
from evalkit.stats.assignment import best_pairs

Table = Mapping[TableCell, str]
MAX_NODES = 6000
"""Rows and cells of one table. A dense page has about 2,000."""
_RIVALS = 3
"""Of the output's tables, so many of the likeliest in text are compared in full with each truth."""


class Node(NamedTuple):
    label: Hashable
    """Nodes with other labels cost 1 to exchange, and others the distance of their contents."""
    descendants: int = 0
    content: Sequence[str] = ""


def tree_of(table: Table, rules: Rules) -> list[Node]:
    """Rows and their cells in postorder. Headers, sections and markup in cells play no part."""
    nodes = []
    for _, row in groupby(sorted(table), lambda cell: cell.row):
        cells = [Node((cell.rows, cell.columns), 0, rules.one_line(table[cell])) for cell in row]
        nodes += [*cells, Node("row", len(cells))]
    return nodes


def require_within_limit(tree: Sequence[Node]) -> None:
    if len(tree) > MAX_NODES:
        raise EvalkitError(
            f"a table has {len(tree):,} rows and cells, over the limit of {MAX_NODES:,}: split it"
        )


def distance(truth: Sequence[Node], output: Sequence[Node], *, structure_only: bool) -> float:
    require_within_limit(max(truth, output, key=len))
    kept = 2 if structure_only else 3
    if not truth or not output or [n[:kept] for n in truth] == [n[:kept] for n in output]:
        return abs(len(truth) - len(output))
    numbers: dict[Hashable, int] = {}
    left, right = (
        np.array([numbers.setdefault(node.label, len(numbers)) for node in tree])
        for tree in (truth, output)
    )
    costs = np.not_equal.outer(left, right).astype(float)
    if not structure_only:
        contents = ([node.content for node in tree] for tree in (truth, output))
        apart = cdist(*contents, scorer=Levenshtein.normalized_distance, dtype=np.float64)
        np.maximum(costs, apart, out=costs)
    first, second = ([node.descendants for node in tree] for tree in (truth, output))
    return tree_distance(first, second, costs)


def similarity(truth: Sequence[Node], output: Sequence[Node], *, structure_only: bool) -> float:
    """From 0 to 1."""
    size = max(len(truth), len(output), 1)
    return max(1 - distance(truth, output, structure_only=structure_only) / size, 0)


def matched_similarity(
    truth: Sequence[Table], output: Sequence[Table], rules: Rules
) -> tuple[float, float]:
    """The sums of TEDS with text and without, over the tables as they best pair by content."""
    wanted = [tree_of(table, rules) for table in truth]
    given = [_within_limit(tree_of(table, rules)) for table in output]
    if not given:
        return 0, 0
    texts = ([" ".join(str(node.content) for node in tree) for tree in s] for s in (wanted, given))
    apart = cdist(*texts, scorer=Levenshtein.normalized_distance)
    alike = np.zeros(apart.shape)
    for one, others in enumerate(apart.argsort(kind="stable")[:, :_RIVALS]):
        for other in others:
            alike[one, other] = similarity(wanted[one], given[other], structure_only=False)
    # Tables that are equally alike, as blank forms are, pair in their order.
    if len(wanted) == len(given) > _RIVALS:
        in_order = zip(wanted, given, strict=True)
        np.fill_diagonal(alike, [similarity(*pair, structure_only=False) for pair in in_order])
    whole = structure = 0.0
    for one, other in best_pairs(alike):
        trees = wanted[one], given[other]
        whole += alike[one, other] or similarity(*trees, structure_only=False)
        structure += similarity(*trees, structure_only=True)
    return whole, structure


def _within_limit(tree: list[Node]) -> list[Node]:
    """A model may add rows without end. Those past the limit are left out: the score is tiny."""
    last = max(n for n, node in enumerate(tree[:MAX_NODES]) if node.descendants or not n)
    return tree[: last + 1]
