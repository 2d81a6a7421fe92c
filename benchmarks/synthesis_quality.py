"""Whether clean typesetting is easy to read, so that errors can be put down to the defects."""

import shutil
from collections.abc import Iterator

from benchmarks.harness import Row
from evalkit.corpus.render import render
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.engines.registry import load_engine
from evalkit.scoring.score import score
from evalkit.synthesis.fonts import BUILT_IN_FONTS


def measure() -> Iterator[Row]:
    if not shutil.which("tesseract"):
        yield Row("Tesseract is not installed", None)
        return
    engine = load_engine("tesseract")
    for font in BUILT_IN_FONTS:
        scores = [
            score(sample.truth, engine.read(render(sample)[0], "line"))
            for sample in synthetic_samples(fonts=[font], count=100)
        ]
        errors = sum(each.character_errors for each in scores)
        accuracy = 1 - errors / sum(each.characters for each in scores)
        yield Row(f"Tesseract on 100 clean lines of {font}", 100 * accuracy, "%", target="99%")
