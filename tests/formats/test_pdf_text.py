import subprocess

import numpy as np
import pytest

from evalkit.formats.documents import parse_original
from evalkit.formats.images import grey, write_image
from evalkit.formats.pdf import render_page
from evalkit.formats.pdf_text import text_layer, text_layers
from evalkit.records import TypeStyle
from evalkit.synthesis.typeset import typeset
from tests.formats.pdfs import Sheet, picture, text, write_pdf
from tests.helpers import data, needs

PAPER = np.full((40, 60), 240, np.uint8)
LINE = "one two three four five"


@pytest.fixture
def layer_of(tmp_path):
    return lambda *a, **k: text_layer(write_pdf(tmp_path / "a.pdf", Sheet(*a, **k)), 1)


def test_words_lines_regions_and_styles(layer_of):
    content = text("A well-", y=150) + text("known \\256g", y=136, font="Bold")
    layer = layer_of(content + text("apart", font="Slanted"))
    document = layer.document
    assert layer[:3] == (1, "digital", "")
    assert [region.text for region in document.regions] == ["A well-\nknown fig", "apart"]
    assert document.styles[1:] == (
        TypeStyle(False, False, 12, "sans"),
        *[TypeStyle(True, False, 12, "serif")] * 2,
        TypeStyle(False, True, 12, "mono"),
    )
    assert parse_original(document.originals[0]) == document


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_a_box_is_where_the_ink_is(tmp_path, turn):
    sheet = Sheet(text("Hedge", 80, 60), entries=f"/Rotate {turn}/CropBox[50 30 250 190]")
    path = write_pdf(tmp_path / "a.pdf", sheet)
    rows, columns = np.nonzero(render_page(path, 1, 200).pixels < 128)
    [word] = text_layer(path, 1, 200).document.words
    assert word.box == pytest.approx((columns.min(), rows.min(), columns.max(), rows.max()), abs=3)


def test_an_accent_over_a_letter_is_one_character(layer_of):
    composed = "BT /Bold 12 Tf 20 20 Td [(caf)-55(\\302)388(e na)28(\\310)305(\\365ve)] TJ ET"
    assert layer_of(composed).document.text == "café naïve\n"


@pytest.mark.parametrize(
    "unseen",
    [
        text("no", y=90, mode=3),
        "1 g " + text("no", y=90),
        text("no", x=400),
        text("no", y=90) + "0 80 60 40 re f",
        text("no", y=90) + picture(60, 40, y=80),
        "0 0 9 9 re W n " + text("no", y=90),
    ],
)
def test_text_that_cannot_be_seen_is_not_truth(layer_of, unseen):
    layer = layer_of(text(LINE) + unseen, picture=PAPER)
    assert (layer.kind, layer.distrust, layer.document.text) == ("digital", "", LINE + "\n")


@pytest.mark.parametrize(
    "content",
    [
        picture() + text(LINE, mode=3),
        picture(200, 60) + text(LINE, mode=3),
        text(LINE) + picture(),
        picture() + text(LINE),
        text(LINE) + picture(150) + picture(150, x=150),
        picture(150) + picture(150, x=150) + text(LINE),
        text(LINE) + picture(200, 60),
    ],
)
def test_an_ocr_layer_is_told_from_print(layer_of, content):
    for layer in (
        layer_of(content, picture=PAPER),
        layer_of("/Form Do", picture=PAPER, form=content),
    ):
        assert (layer.kind, layer.document.text) == ("hidden", LINE + "\n")
        assert layer.distrust


def test_pages_that_cannot_be_truth(layer_of):
    assert layer_of(picture(), picture=PAPER).kind == "none"
    assert "no Unicode mapping" in layer_of(text(LINE, font="Unmapped")).distrust
    assert "dotted" in layer_of(text("Preface" + " ." * 30 + " 7")).distrust
    assert "mostly pictures" in layer_of(text(LINE) + picture(y=60), picture=PAPER).distrust
    printed = typeset("Words that are only a picture", font="DejaVu Sans").pixels
    for pixels in (printed, ~printed):
        layer = layer_of(text(LINE) + picture(200, 20, 20, 90), picture=pixels)
        assert "may hold text" in layer.distrust


@pytest.mark.parametrize("value", ["/AP<</N FORM>>", "/V(Jo)/DA(/Helv 12 Tf 0 g)"])
def test_a_filled_field_is_drawn_but_is_not_in_the_layer(layer_of, tmp_path, value):
    field = f"/Annots[<</Subtype/Widget/FT/Tx/T(name)/F 4/Rect[0 100 300 200]{value}>>]"
    assert "filled-in" in layer_of(text(LINE), entries=field, form=text("Jo", y=150)).distrust
    above = render_page(tmp_path / "a.pdf", 1).pixels[:400]
    assert (above.min(), np.median(above)) == (0, 255)


@pytest.mark.parametrize(
    ("places", "doubted"),
    [("abcd", False), ("cdab", True), ("badc", True), ("acbd", True)],
)
def test_an_order_that_may_not_be_the_readers_is_doubted(layer_of, places, doubted):
    at = {"a": (5, 150), "b": (5, 135), "c": (165, 150), "d": (165, 135)}
    [original] = layer_of("".join(text(LINE, *at[p]) for p in places)).document.originals
    assert [doubt.kind for doubt in original.doubts] == ["order"] * doubted


@needs("chromium")
def test_other_scripts_and_effects_come_out_as_they_were_typed(tmp_path):
    lines = [
        "שלום עולם, זה (מבחן) של 123 עם English words בתוך הטקסט.",
        "السلام عليكم، لا يوجد 2024 كتاب في المدرسة.",
        "He said שלום עולם to the office.",
        "日本語の文章です。一方、見る人は長い西の門。",
        "ภาษาไทยง่ายนิดเดียว น้ำ",
        "हिन्दी किताब",
    ]
    page = "<meta charset=utf-8>" + "".join(f"<p dir=auto>{line}" for line in lines)
    for effect in ("letter-spacing:.25em", "text-shadow:2px 2px grey", "-webkit-text-stroke:1px"):
        lines.append("ANNUAL REPORT")
        page += f"<p style='{effect}'>{lines[-1]}"
    (tmp_path / "a.html").write_text(page, "utf-8")
    flags = ["--headless", "--no-sandbox", "--no-pdf-header-footer", "--print-to-pdf=a.pdf"]
    subprocess.run(["chromium", *flags, "a.html"], cwd=tmp_path, check=True, capture_output=True)
    layer = text_layer(tmp_path / "a.pdf", 1)
    assert (layer.distrust, layer.document.text.splitlines()) == ("", lines)


@needs("tesseract")
def test_tesseracts_layer_is_what_it_read(tmp_path):
    scan = typeset("The quick brown fox\njumps over dogs", font="DejaVu Sans", unit="page")
    write_image(tmp_path / "a.png", scan)
    subprocess.run(["tesseract", "a.png", "a", "pdf", "txt"], cwd=tmp_path, check=True)
    [layer] = text_layers(tmp_path / "a.pdf")
    assert layer.kind == "hidden"
    assert layer.document.text.split() == (tmp_path / "a.txt").read_text().split()
    assert np.array_equal(render_page(tmp_path / "a.pdf", 1).pixels, grey(scan.pixels))


def test_real_files():
    folder = data("real", "pdfs")
    assert text_layer(folder / "small_page_size.pdf", 1).kind == "hidden"
    for layer in text_layers(folder / "multicolumn.pdf", range(1, 9)):
        assert (layer.kind, layer.distrust, layer.document.doubts) == ("digital", "", ())
