import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features
from rapidfuzz.distance import Levenshtein
from scipy import ndimage

from evalkit.corpus.render import render
from evalkit.corpus.synthetic import synthetic_samples
from evalkit.engines.registry import load_engine
from evalkit.errors import EvalkitError
from evalkit.synthesis.fonts import BUILT_IN_FONTS, find_font
from evalkit.synthesis.layout import lay_out, page_lines
from evalkit.synthesis.shaping import check_drawable, shape
from evalkit.synthesis.texts import BUILT_IN_TEXTS, cut, read_paragraphs
from evalkit.synthesis.typeset import typeset
from tests.helpers import needs
from tests.synthesis.shapes import LINE, ink, ink_box

SANS = "DejaVu Sans"


def accuracy(samples):
    engine, errors = load_engine("tesseract"), 0
    for sample in samples:
        text = engine.read(render(sample)[0], sample.unit).text
        errors += Levenshtein.distance(" ".join(text.split()), " ".join(sample.truth.split()))
    return 1 - errors / sum(len(sample.truth) for sample in samples)


def cropped(pixels):
    left, top, right, bottom = ink_box(pixels)
    return pixels[top:bottom, left:right]


@needs("tesseract")
@pytest.mark.parametrize("font", BUILT_IN_FONTS)
def test_tesseract_reads_clean_prose_in_every_built_in_font(font):
    assert accuracy(synthetic_samples(fonts=[font], count=15)) >= 0.99


@needs("tesseract")
def test_a_page_in_two_columns_reads_in_the_order_of_its_truth(tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(read_paragraphs("prose")[:5]))
    assert (
        accuracy(synthetic_samples(text=tmp_path / "text.txt", unit="page", columns=2, count=1))
        > 0.99
    )


@pytest.mark.parametrize(
    ("text", "font"),
    [
        ("AVAST, Toy 17", "DejaVu Serif"),
        ("مرحبا بالعالم لا 123 abc def سلام", SANS),
        ("می\u200cخواهم بروم", SANS),
        ("שלום (עולם) 2024!", SANS),
        ("left אבג דהו 12 right", SANS),
        ("हिन्दी किताब क्षत्रिय", "Noto Sans Devanagari"),
    ],
)
def test_shaping_agrees_with_pillows_raqm(text, font):
    if not features.check("raqm"):
        pytest.skip("Pillow has no complex layout without the system's fribidi")
    try:
        path, _ = find_font(font)
    except EvalkitError:
        pytest.skip(f"{font} is not installed")
    reference = Image.new("L", (4000, 400), 255)
    ImageDraw.Draw(reference).text((50, 50), text, 0, ImageFont.truetype(path, 150))
    theirs = cropped(np.array(reference)) < 128
    ours = cropped(typeset(text, font=font, defects={"size": 36}).pixels)
    assert ours.shape == pytest.approx(theirs.shape, abs=3)
    ours = np.array(Image.fromarray(ours).resize(theirs.shape[::-1])) < 128
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.8


def test_right_to_left_text_starts_on_the_right():
    assert [glyph.cluster for glyph in shape("אב 12", SANS, True)] == [3, 4, 2, 1, 0]
    first, second = lay_out("אבג\nדה", SANS, "page", 2).rows
    assert first.x > 45 > 30 > second.x > 20


def test_arabic_letters_join():
    assert ndimage.label(typeset("محمد", font=SANS).pixels < 128)[1] == 1


def test_no_ligature_stands_in_for_two_letters():
    assert len(shape("office", "DejaVu Serif")) == 6


@pytest.mark.parametrize(("text", "named"), [("a 漢", "U\\+6F22"), ("a\x07", "U\\+0007")])
def test_a_missing_character_is_named(text, named):
    with pytest.raises(EvalkitError, match=f"DejaVu Serif lacks.*{named}"):
        typeset(text)


@pytest.mark.parametrize("name", BUILT_IN_TEXTS)
def test_built_in_texts_are_long_and_fit_every_built_in_font(name):
    assert len(cut(read_paragraphs(name), "line", SANS)) >= 400
    for font in BUILT_IN_FONTS:
        check_drawable("\n".join(read_paragraphs(name)), font)


def test_fonts_are_found_by_name_or_file(tmp_path):
    by_file = typeset(LINE, font=str(find_font("STIX")[0])).pixels
    assert np.array_equal(by_file, typeset(LINE, font="stix").pixels)
    (tmp_path / "bad.ttf").write_text("not a font")
    for font, message in [
        ("DejaVu Sarif", "did you mean 'DejaVu Serif'"),
        ("qqq", "give a .ttf"),
        ("absent.otf", "no such font file"),
        (str(tmp_path / "bad.ttf"), "not a TrueType"),
    ]:
        with pytest.raises(EvalkitError, match=message):
            typeset("a", font=font)


def test_ink_beyond_the_line_makes_the_image_grow():
    pixels = typeset("a" + "\u0308" * 8 + "\u0323" * 8, font="DejaVu Sans").pixels
    assert ink(pixels[[0, -1]]) == ink(pixels[:, [0, -1]]) == 0


@pytest.mark.parametrize("columns", [1, 2])
def test_a_full_page_is_letter_size_with_inch_margins(columns):
    page = cut(read_paragraphs("prose"), "page", SANS, columns)[0]
    assert page_lines(page, SANS, columns) == page.splitlines()
    pixels = typeset(page, font=SANS, unit="page", columns=columns).pixels
    left, top, right, bottom = ink_box(pixels)
    assert pixels.shape == (3300, 2550)
    assert min(left, top, 2550 - right, 3300 - bottom) >= 298


def stems(**defects):
    pixels = typeset("I " * 60, font="DejaVu Sans Bold", defects=defects, seed=5).pixels
    labels, count = ndimage.label(pixels < 128)
    assert count == 60
    return [pixels[box] for box in ndimage.find_objects(labels)]


@pytest.mark.parametrize(
    ("name", "values", "others"),
    [
        ("size", (8, 14), {}),
        ("resn", (200, 400), {}),
        ("xscl", (0.6, 1.6), {}),
        ("yscl", (0.6, 1.4), {}),
        ("blur", (0.6, 2), {"thrs": 0.15}),
        ("thrs", (0.2, 0.7), {"blur": 1.5}),
    ],
)
def test_each_symbol_looks_as_a_page_would_with_its_value(name, values, others):
    small, large = sorted(np.mean([*map(ink, stems(**{name: v}, **others))]) for v in values)
    drawn = np.array([*map(ink, stems(**{name: "choice({},{})/symbol".format(*values)}, **others))])
    lighter = drawn < (small + large) / 2
    assert 15 < lighter.sum() < 45
    assert drawn[lighter].mean() == pytest.approx(small, rel=0.08)
    assert drawn[~lighter].mean() == pytest.approx(large, rel=0.08)


@pytest.mark.parametrize("name", ["skew", "xoff", "yoff", "jitt", "sens"])
def test_a_symbol_that_draws_the_neutral_value_is_untouched(name):
    def line(value):
        return typeset("I" * 40, font=SANS, defects={name: value, "blur": 1}).pixels

    changed = np.abs(line("choice(0,1)/symbol") - line("choice(0)/symbol").astype(int)) > 6
    assert 0.1 < changed[20:50].any(axis=0).mean() < 0.75


def test_values_for_symbols_are_refused_where_they_would_land_on_others():
    with pytest.raises(EvalkitError, match="perspective moves the symbols"):
        typeset(LINE, defects={"perspective": 20, "thrs": "uniform(0.3,0.5)/symbol"})
