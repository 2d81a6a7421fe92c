"""hOCR's hyphens, and OCRopus's boxes."""

import pytest
from PIL import Image

import evalkit
from evalkit.corpus.outputs import pair_outputs
from evalkit.formats.answers import parsed
from tests.formats.layouts import hocr, lines, read


def test_hocr_soft_hyphens():
    word = "<span class='ocrx_word' title='x_confs 90 80 70 60'>a&shy;b&#173;</span>"
    assert lines(hocr("fer&shy;ry mon&shy; ", "ks-&shy;", word)) == ["ferry mon-", "ks-", "ab-"]
    assert read(hocr(word)).words[0].character_confidences == (0.9, 0.7, 0.6)


OCROPUS = '<meta name="ocr-system" content="ocropus-0.4" />'
TOP_DOWN = [(10, 10, 90, 30), (10, 50, 90, 70)]


def ocropus(title="", spans=((170, 190), (130, 150)), meta=OCROPUS):
    """Two lines of a page that is 200 pixels high."""
    rows = "".join(
        f"<span class='ocr_line' title='bbox 10 {a} 90 {b}'>{text}</span>"
        for (a, b), text in zip(spans, ("low", "tide"), strict=True)
    )
    return f"{meta}<div class='ocr_page' title='{title}'>{rows}</div>"


@pytest.mark.parametrize(
    ("source", "boxes"),
    [
        (ocropus(), [None, None]),
        (ocropus("bbox 0 0 100 200"), TOP_DOWN),
        (ocropus("bbox 0 0 100 200", ((10, 30), (50, 70))), TOP_DOWN),
    ],
)
def test_ocropus_boxes_are_top_down_or_absent(source, boxes):
    assert [word.box for word in read(source).words] == boxes


@pytest.mark.parametrize("zones", [False, True])
def test_a_picture_gives_ocropus_its_height(tmp_path, zones):
    (truth := tmp_path / "a.hocr").write_text(ocropus(spans=((10, 30), (50, 70)), meta=""))
    (output := tmp_path / "b.hocr").write_text(ocropus())
    Image.new("L", (100, 200)).save(image := tmp_path / "a.png")
    (outcome,) = pair_outputs(truth, [output], images=image, zones=zones).outcomes
    assert [word.box for word in parsed(outcome, {}).recognition.words] == TOP_DOWN
    results = evalkit.score_files(truth, output, images=image, zones=zones)
    assert results.summary()["detection_f1"][0] == 1
