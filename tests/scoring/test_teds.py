import json
import random
from functools import cache

import numpy as np
import pytest

from evalkit.errors import EvalkitError
from evalkit.scoring.pubtabnet import pubtabnet_teds
from evalkit.scoring.trees import tree_distance
from tests.helpers import data


def random_tree(rng, depth):
    nodes = []
    for _ in range(rng.randint(0, 3)):
        below = random_tree(rng, depth - 1) if depth and rng.random() < 0.7 else []
        nodes += [*below, len(below)]
    return nodes


def by_definition(first, second, costs):
    """The recurrence on the rightmost roots of two forests."""

    @cache
    def apart(a, b, c, d):
        if a == b or c == d:
            return b - a + d - c
        i, j = b - 1 - first[b - 1], d - 1 - second[d - 1]
        matched = apart(a, i, c, j) + apart(i, b - 1, j, d - 1) + costs[b - 1, d - 1]
        return min(apart(a, b - 1, c, d) + 1, apart(a, b, c, d - 1) + 1, matched)

    return apart(0, len(first), 0, len(second))


def test_the_distance_of_random_trees_is_that_of_the_definition():
    rng = random.Random(0)
    for seed in range(300):
        first, second = random_tree(rng, 3), random_tree(rng, 2)
        costs = np.random.default_rng(seed).integers(0, 5, (len(first), len(second))) / 4
        expected = by_definition(first, second, costs)
        assert tree_distance(first, second, costs) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["teds.jsonl", "teds_quirks.jsonl"])
def test_pubtabnets_rules_give_its_scorers_values(name):
    for pair in map(json.loads, data("real", "tables", name).read_text("utf-8").splitlines()):
        for key in ("teds", "teds_s"):
            arguments = pair["truth"], pair["pred"]
            if "error" in pair:
                with pytest.raises(EvalkitError):
                    pubtabnet_teds(*arguments, structure_only=key == "teds_s")
            else:
                ours = pubtabnet_teds(*arguments, structure_only=key == "teds_s")
                assert ours == pytest.approx(pair[key], abs=1e-9), pair["id"]
