"""What a Python engine may return."""

import zlib
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from evalkit import load_engine, run
from evalkit.engines.base import EngineError
from evalkit.engines.identity import identify
from evalkit.engines.spec import parse_engines
from evalkit.records import ImageFile, Raster, Sample, Word
from tests.formats.test_engine_results import DOCLING, DOCTR, LINE, PADDLE, corners
from tests.formats.test_engine_results import read as read_file
from tests.running.fixtures import numbered, read

BLANK = Raster(np.full((100, 200), 255, np.uint8))


def returning(result, **options):
    return load_engine({"name": lambda image: result, **options}).read(BLANK, "page")


class PaddleResult(dict):
    json = property(lambda self: {"res": PADDLE})


@pytest.mark.parametrize(
    ("result", "saved"),
    [
        (DOCTR, DOCTR),
        (SimpleNamespace(export=lambda: DOCTR["pages"][0]), DOCTR),
        (SimpleNamespace(document=SimpleNamespace(export_to_dict=lambda: DOCLING)), DOCLING),
        ([PaddleResult(font=object())], PADDLE),
    ],
)
def test_a_result_is_read_as_its_file_would_be(result, saved):
    assert returning(result) == read_file(saved)


def test_easyocr_gives_numpy_numbers():
    found = returning([(np.array(corners(LINE), np.int32), "tide", np.float32(0.5))])
    assert found.words == (Word("tide", LINE, 0.5),)


@pytest.mark.parametrize("result", [None, 5, b"text", [object()], ["a", "b"], {"error": "a"}])
def test_anything_else_is_a_failure(result):
    with pytest.raises(EngineError, match="it must return text"):
        returning(result)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[1, 2]",
        "[]",
        "10,20,30,20,30,40,10,40,total",
        "a\0b",
        '{"a": 1',
        "%PDF-1.7 is the header",
        "<?xml is how it starts",
        "10 20 30 20 30 40 10 40 total\n10 50 30 50 30 70 10 70 tax",
    ],
)
def test_text_that_looks_like_a_file_is_not_lost(text):
    assert returning(text).text == text


def test_the_format_is_no_part_of_the_engine():
    assert returning("# Low **tide**", format="markdown").text.strip() == "Low tide"
    assert returning("# Low **tide**", format="text").text == "# Low **tide**"
    specs = parse_engines(["string:capwords", "string:capwords:format=markdown"])
    assert len({identify(spec).key for spec in specs}) == 1


def test_a_string_is_stored_as_it_came(tmp_path):
    engine = {"name": lambda image: "# Low **tide**", "version": "1"}
    samples = numbered(tmp_path, 1)
    for format, text in {"markdown": "Low tide", "text": "# Low **tide**"}.items():
        outcome = read(engine | {"format": format}, samples, tmp_path / "out")[1]
        assert outcome.recognition.text.strip() == text


def test_pages_may_be_answered_in_different_ways(tmp_path):
    pages = [Image.new("L", (width, 8)) for width in (8, 9)]
    pages[0].save(path := tmp_path / "book.tif", save_all=True, append_images=pages[1:])
    first, second = (ImageFile(str(path), page=page) for page in (1, 2))
    book = Sample("1", "", replace(first, following=(second,)), "1")
    outcomes = read(lambda image: [Word("low")] if image.width == 8 else "tide", [book])
    assert outcomes[1].recognition.text == "low\ntide"


@pytest.mark.parametrize(
    ("truth", "answer"),
    [
        ("Low tide", "Here is the text:\n\n# Low **tide**"),
        ("Low tide", "<html><body><p>Low <b>tide</b></p></body></html>"),
        ("Low tide", "<doctag><text><loc_1><loc_2><loc_90><loc_9>Low tide</text></doctag>"),
        ("# Low **tide**", "# Low **tide**"),
    ],
)
def test_markup_costs_nothing(tmp_path, truth, answer):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "a.gt.txt").write_text(truth)
    results = run(tmp_path / "a.png", engines=[lambda image: answer], out=tmp_path / "out")
    assert results.summary()["character_errors"].tolist() == [0]


def test_a_reply_is_stored_without_the_key_that_it_echoes(tmp_path):
    def reply(image, key):
        return {"text": "tide", "request": {"key": key}}

    outcome = read({"name": reply, "key": "sk1234567890abcdef"}, numbered(tmp_path, 1))[1]
    [kept] = outcome.recognition.originals
    assert zlib.decompress(kept.compressed) == b'{"text": "tide", "request": {"key": "[hidden]"}}'


def test_a_complaint_is_neither_stored_nor_shown():
    with pytest.raises(EngineError, match=r"or Docling, not dict$"):
        returning({"error": "bad password hunter2"})
