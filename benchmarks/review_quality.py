"""Reviews of real outputs, answered from their truth: coverage, precision and careless answers."""

import json
import random
import statistics
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

import numpy as np
from Levenshtein import distance

import evalkit
from benchmarks.harness import Row, data
from evalkit.analyses.review.drawing import Drawing, Frame
from evalkit.analyses.review.evidence import Evidence
from evalkit.analyses.review.views import compare
from evalkit.scoring.rules import make_rules
from tests.simulations.reviewer import Reviewer

RULES = make_rules(fold=["hyphenation", "typography"])
DRAWS, ANSWERS, LOOKS = 40, 100, (10, 20, 35, 50, 75, 100)
Texts = dict[str, str]


def collections() -> Iterator[tuple[str, Texts, dict[str, Texts]]]:
    real = data("real")
    assert real
    books, cis = real / "old-books", real / "cis-ocrtestset"
    stored = books / "binarized_300dpi" / "minimum"
    folders = {
        "old-books": [books / "groundtruth", stored / "tesseract/txt", stored / "ocropus/hocr"]
    }
    for name, book in ("Goethe", "german/1809*"), ("Zonaras", "greek/1870*"):
        parts = ("gt", "abbyy-txt", "ocropus-hocr", "tess-txt", "tess-hocr")
        folders[name] = [folder for part in parts for folder in cis.glob(f"{book}/{part}")]
    for name, (truth, *outputs) in folders.items():
        results = evalkit.score_files(truth, *outputs)
        texts = {
            label: {o.sample: o.recognition.text for o in results.outcomes(label)}
            for label in results.labels
        }
        if name == "old-books":
            pairs = map(json.loads, (real.parent / "isri/pairs.jsonl").read_text().splitlines())
            read = {pair["name"]: pair["output"] for pair in pairs}
            for engine in "tesseract", "ocrad":
                texts[f"newer {engine}"] = {
                    page: read[f"old-books/{page[:4]}/minimum/{engine}"] for page in results.samples
                }
        yield name, {s.id: s.truth or "" for s in results.samples.values()}, texts


def first(drawing: Drawing, answers: dict[str, str | None], count: int) -> Evidence:
    return Evidence(replace(drawing, draws=drawing.draws[:count]), answers, RULES)


def trial(truths: Texts, given: dict[str, Texts]) -> Iterator[dict[str, float]]:
    """The figures of each pair, when all these engines are reviewed together."""
    truths = {page: RULES.normalise(text) for page, text in truths.items()}
    texts = {e: {page: RULES.normalise(of[page]) for page in truths} for e, of in given.items()}
    sizes = np.array([len(RULES.characters(text)) for text in truths.values()])
    errors = {
        e: np.array([distance(*map(RULES.characters, (t, of[p]))) for p, t in truths.items()])
        for e, of in texts.items()
    }
    rates = {engine: each.sum() / sizes.sum() for engine, each in errors.items()}
    frame = Frame({page: {e: given[e][page] for e in given} for page in truths}, RULES)
    reviewer, chance = Reviewer(truths, texts.values()), random.Random(0)
    reviews = []
    for seed in range(DRAWS):
        drawing = frame.draw(ANSWERS, seed)
        right: dict[str, str | None] = {}
        careless: dict[str, str | None] = {}
        for d in drawing.draws:
            readings = sorted(drawing.readings(d))
            right[d.id] = reviewer.answer(d.sample, d.before, d.after, readings)
            careless[d.id] = chance.choice(readings) if chance.random() < 0.05 else right[d.id]
        reviews.append(
            ([first(drawing, right, n) for n in LOOKS], first(drawing, careless, ANSWERS))
        )
    own = [
        (low or 0) <= rates[engine] <= (high or 0)
        for looks, _ in reviews
        for engine in given
        for _, low, high in [looks[-1].error_rate(engine)]
    ]
    words_a_page = statistics.fmean(len(text.split()) for text in truths.values())
    for pair in combinations(given, 2):
        if not (true := rates[pair[0]] - rates[pair[1]]):
            continue  # Zonaras has one output in two formats.
        found = np.array(
            [[compare(*pair, [e])[2:5] for e in (*looks, slips)] for looks, slips in reviews]
        )
        value, low, high = found.transpose(2, 0, 1)
        covers, decisive = (low <= true) & (true <= high), (low > 0) | (high < 0)
        decisive[:, -2] = True
        by_page = (errors[pair[0]] - errors[pair[1]] - true * sizes) / sizes.mean()
        variance_of_a_word = by_page.var(ddof=1) * words_a_page
        yield {
            "covers": covers[:, -2].mean(),
            "stopped": covers[range(DRAWS), decisive.argmax(axis=1)].mean(),
            "always": covers[:, :-1].all(axis=1).mean(),
            "own": statistics.fmean(own),
            "careless": covers[:, -1].mean(),
            "shrinkage": 1 - value[:, -1].mean() / value[:, -2].mean(),
            "wrong": ((low if true < 0 else -high)[:, -1] > 0).mean(),
            "words": variance_of_a_word / np.mean((value[:, -2] - true) ** 2),
            "by width": variance_of_a_word / np.mean(((high - low)[:, -2] / 2 / 1.96) ** 2),
        }


def measure() -> Iterator[Row]:
    if not data():
        yield Row("real outputs: EVALKIT_TEST_DATA is not set", None)
        return
    found = list(collections())
    for how in "two engines", "all engines":
        pairs = [
            figures
            for _, truths, texts in found
            for engines in combinations(texts, 2 if how == "two engines" else len(texts))
            for figures in trial(truths, {engine: texts[engine] for engine in engines})
        ]
        shares = {
            "covers": "coverage",
            "stopped": "coverage when stopped once decisive",
            "always": "coverage at every look",
            "own": "coverage of an engine's own accuracy",
            "careless": "coverage with 5% careless",
        }
        for key, work in shares.items():
            each = [100 * pair[key] for pair in pairs]
            target = f"at least 92; the worst of {len(pairs)} pairs has {min(each):.0f}"
            yield Row(f"{how}: {work}", statistics.fmean(each), "%", target=target)
        middle = {key: statistics.median(pair[key] for pair in pairs) for key in pairs[0]}
        wrong = statistics.fmean(pair["wrong"] for pair in pairs)
        yield Row(f"{how}: 5% careless shrink a difference by", 100 * middle["shrinkage"], "%")
        yield Row(f"{how}: 5% careless name the wrong engine in", 100 * wrong, "%")
        yield Row(f"{how}: words of equal error", middle["words"], "words", target="10,000")
        yield Row(f"{how}: words of equal interval", middle["by width"], "words")
