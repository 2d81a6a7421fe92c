"""TEDS on PubTabNet's and OmniDocBench's tables, and on a very large one."""

import json
import random
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec

from lxml import html

import evalkit
from benchmarks.harness import Row, data, seconds

Scorer = Callable[[str, str], object]


def measure() -> Iterator[Row]:
    if file := data("real/tables/teds.jsonl"):
        rows = map(json.loads, file.read_text("utf-8").splitlines())
        pairs = [(row["truth"], row["pred"]) for row in rows]

        def timed(scorer: Scorer | None, repeats: int = 5) -> float | None:
            return scorer and seconds(lambda: [scorer(*pair) for pair in pairs], repeats)

        work = f"TEDS of {len(pairs)} pairs"
        ours = timed(lambda truth, output: evalkit.teds(truth, output, rules="pubtabnet"))
        kernel = timed(_parse_bench())
        yield Row(f"{work}, PubTabNet's rules", ours, "s", "parse-bench", kernel, "2×")
        yield Row("The same", ours, "s", "PubTabNet's scorer", timed(_pubtabnet(), 1), "250×")
        yield Row(f"{work}, with and without text", timed(evalkit.teds), "s", "parse-bench", kernel)
    draw = random.Random(0)
    truth, output = (
        "<table>{}</table>".format("".join(_row(draw, 20) for _ in range(rows)))
        for rows in (100, 98)
    )
    yield Row(
        "A table of 2,000 cells", seconds(lambda: evalkit.teds(truth, output), 3), target="2 s"
    )


def _row(draw: random.Random, columns: int) -> str:
    return f"<tr>{''.join(f'<td>{draw.random():.4f}</td>' for _ in range(columns))}</tr>"


def _parse_bench() -> Scorer | None:
    """Its distance alone: the trees are built, and Numba compiles it, in an untimed first call."""
    if not (find_spec("parse_bench") and find_spec("numba")):
        return None
    from parse_bench.evaluation.metrics.parse.fast_tree_edit import tree_edit_distance
    from parse_bench.evaluation.metrics.parse.teds_metric import TEDS, ContentConfig

    @cache
    def tree(page: str) -> object:
        return TEDS()._load_html_tree(html.fromstring(page).find(".//table"))

    return lambda truth, output: tree_edit_distance(tree(output), tree(truth), ContentConfig())


def _pubtabnet() -> Scorer | None:
    """From the folder src of ibm-aur-nlp/PubTabNet."""
    if not find_spec("metric"):
        return None
    from metric import TEDS

    return TEDS().evaluate
