"""Other programs' files, checked against what the same programs wrote as plain text."""

import subprocess

import pytest
from PIL import Image, ImageDraw, ImageFont

from evalkit.corpus.files import list_files
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document
from tests.helpers import data, needs

OWN_KINDS_OF_JSON = ("icdar15/", "omnidocbench/", "sroie/")


def lines(path):
    return [line.split() for line in read_document(path).text.splitlines() if line.strip()]


def test_every_real_file_is_read_and_its_words_are_the_runs_of_its_text():
    folder = data("real")
    names = list_files(folder).documents
    assert len(names) > 500
    for name in names:
        if name.endswith(".json") and name.startswith(OWN_KINDS_OF_JSON):
            with pytest.raises(
                EvalkitError, match=r"is JSON or a printed list, but not|holds several"
            ):
                read_document(folder / name)
            continue
        found = read_document(folder / name)
        assert found.text.strip() or name.endswith("cPAS-2000.xml"), name
        if not name.endswith((".txt", ".md")):
            assert [word.text for word in found.words] == found.text.split(), name
        for word in found.words:
            each = word.character_confidences or ()
            assert len(each) in (0, len(word.text))
            assert all(0 <= value <= 1 for value in (word.confidence or 0, *each))
        rated = any(word.confidence is not None for word in found.words)
        assert rated == (found.confidence_level is not None)


@pytest.mark.parametrize(
    ("structured", "plain", "count"),
    # The German book's hOCR and text come from two runs of Tesseract, which read it differently.
    [("greek/*/tess-hocr/*", "tess-txt", 6), ("german/*/abbyy-xml/*", "abbyy-txt", 15)],
)
def test_structured_and_plain_output_of_one_stored_run_agree(structured, plain, count):
    paths = list(data("real", "cis-ocrtestset").glob(structured))
    assert len(paths) == count
    for path in paths:
        (text,) = (path.parent.parent / plain).glob(f"{path.name[:4]}.*")
        assert lines(path) == lines(text)


def test_alto_and_hocr_of_one_stored_run_agree():
    folder = data("real", "format-samples")
    assert lines(folder / "alto/2.0/417576986_0012.alto") == lines(
        folder / "hocr/1.1/417576986_0012.hocr"
    )


@needs("tesseract")
@pytest.mark.parametrize(
    "setting", ["hocr_char_boxes=0", "hocr_char_boxes=1", "lstm_choice_mode=2"]
)
def test_every_output_of_a_fresh_tesseract_run_agrees(tmp_path, setting):
    image = Image.new("L", (900, 200), 255)
    text = 'The "harbour" & its quay\nlie <north> of the town.'
    ImageDraw.Draw(image).text((30, 30), text, font=ImageFont.load_default(48), spacing=20)
    image.save(tmp_path / "a.png")
    command = ["tesseract", "a.png", "a", "-c", setting, "txt", "hocr", "tsv", "alto"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    expected = read_document(tmp_path / "a.tsv").words
    assert len(expected) >= 8
    for suffix in ("hocr", "tsv", "xml"):
        assert lines(tmp_path / f"a.{suffix}") == lines(tmp_path / "a.txt")
        words = read_document(tmp_path / f"a.{suffix}").words
        assert [word.box for word in words] == [word.box for word in expected]
    for word, other in zip(read_document(tmp_path / "a.hocr").words, expected, strict=True):
        assert word.confidence == pytest.approx(other.confidence, abs=0.011)
