from dataclasses import replace

import numpy as np
import pytest

from evalkit.errors import EvalkitError
from evalkit.formats.pdf_text import text_layer
from evalkit.records import ImageFile, Sample
from tests.formats.pdfs import Sheet, picture, text, write_pdf
from tests.running.fixtures import read

PAPER = np.full((400, 600), 240, np.uint8)


def scan(words):
    return Sheet(picture() + text(words, y=150, mode=3) + text("foot", mode=3), picture=PAPER)


def test_each_page_gives_its_own_layer_though_the_pixels_are_the_same(tmp_path):
    bare = Sheet(picture(), picture=PAPER)
    path = str(write_pdf(tmp_path / "a.pdf", scan("first"), scan("second"), bare))
    images = [ImageFile(path, page=page) for page in (1, 2, 3, None, 4)]
    images.append(ImageFile(path, zones=((0, 0, 600, 200),), page=2))
    outcomes = read("embedded", [Sample(str(n), "", i, "a") for n, i in enumerate(images)])
    texts = [" ".join(outcomes[n].recognition.text.split()) for n in range(6)]
    assert texts == ["first foot", "second foot", "", "first foot second foot", "", "second"]
    assert [n for n, outcome in outcomes.items() if outcome.status != "ok"] == [4]
    assert {(outcome.seconds, outcome.cached) for outcome in outcomes.values()} == {(None, False)}


def test_it_is_refused_where_its_figure_would_mislead(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", Sheet(text("Words")))
    sample = Sample("1", "Words", ImageFile(str(path), page=1), "a")
    for fault, change in {
        "is degraded": {"defects": {"blur": 1}},
        "is not a PDF": {"image": ImageFile("a.png")},
        "against itself": {"truth_file": text_layer(path, 1).document.originals[0]},
    }.items():
        with pytest.raises(EvalkitError, match=fault):
            read("embedded", [replace(sample, **change)])
