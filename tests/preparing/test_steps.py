import random

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageOps
from scipy import ndimage

import evalkit
from evalkit.errors import EvalkitError
from evalkit.preparing.chain import parse_chain
from evalkit.preparing.steps import OFFERED, STEPS

FORMS = [form for forms in OFFERED.values() for form in forms]
NOISE = np.random.default_rng(0).integers(0, 256, (40, 60), np.uint8)


def prepared(image, chain):
    return np.array(evalkit.prepare(image, chain))


@pytest.fixture(scope="module")
def page():
    text = "The harbour master wrote down every vessel that came in before the storm. " * 6
    return evalkit.typeset(text.strip(), unit="page").pixels


def test_a_chain_has_one_spelling():
    chain = parse_chain(" Flatten + scale:2.0+THRESHOLD+scale:1+pad+Mine.py:clean")
    assert "+".join(map(str, chain)) == "flatten+scale:2+threshold:otsu+pad:20+Mine.py:clean"
    assert parse_chain("None") == parse_chain("") == parse_chain(None) == ()
    assert list(OFFERED) == list(STEPS)


@pytest.mark.parametrize(
    ("chain", "said"),
    [
        ("scale:1000", "from 0.1 to 8"),
        ("scale:nan", "from 0.1 to 8"),
        ("scale:4+scale:4", "at most 8 in all"),
        ("pad:1.5", "whole number"),
        ("flaten", "flatten"),
        ("invert:2", "no value"),
        ("threshold:128", "otsu or sauvola"),
        ("flatten+", "missing"),
        ("mine.py", "mine.py:clean"),
        ("absent.py:clean", "no file absent.py"),
        (True, "takes steps"),
        ("pad+" * 20 + "pad", "at most 20"),
    ],
)
def test_a_bad_chain_is_explained(chain, said):
    with pytest.raises(EvalkitError, match=said):
        evalkit.prepare(NOISE, chain)


def test_a_mutated_chain_is_read_or_refused():
    draw = random.Random(0)
    for _ in range(2000):
        letters = list("flatten+scale:1.5+threshold:sauvola+pad:10+mine.py:clean")
        for _ in range(3):
            letters[draw.randrange(len(letters))] = draw.choice(["", *"+:.-e09 \0²٣"])
        try:
            chain = parse_chain("".join(letters))
        except EvalkitError:
            continue
        assert parse_chain("+".join(map(str, chain))) == chain


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 1), (2, 40), (5, 7, 3), (90, 120)])
def test_tiny_and_blank_images(shape):
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for form in FORMS:
        assert prepared(noise, form).size and prepared(noise * 0, form).size
        assert (prepared(noise | 255, form) == (0 if form == "invert" else 255)).all(), form


def test_sizes_are_limited():
    for shape, chain in (((2, 40_000), "flatten"), ((2600, 2600), "scale:8")):
        with pytest.raises(EvalkitError, match="too large"):
            evalkit.prepare(np.zeros(shape, np.uint8), chain)


def test_steps_agree_with_other_libraries():
    image = Image.fromarray(NOISE)
    assert np.array_equal(prepared(NOISE, "invert"), ImageOps.invert(image))
    assert np.array_equal(prepared(NOISE, "denoise"), image.filter(ImageFilter.MedianFilter(3)))
    assert abs(prepared(NOISE, "scale:0.5") - np.array(image.reduce(2), int)).max() <= 1
    values = NOISE.astype(float)
    blurred = ndimage.gaussian_filter(values, 1.5, mode="mirror", radius=3)
    assert abs(prepared(NOISE, "sharpen") - (2 * values - blurred).clip(0, 255)).max() <= 2


@pytest.mark.parametrize("chain", ["flatten+threshold", "threshold:sauvola"])
def test_print_is_recovered_from_a_shadow(page, chain):
    lit = ((page * 0.7 + 70) * np.linspace(0.25, 1, page.shape[1])).astype(np.uint8)
    ink = page < 128
    assert ((prepared(lit, "threshold") == 0) != ink).sum() > ink.sum()
    assert ((prepared(lit, chain) == 0) != ink).sum() < 0.25 * ink.sum()


@pytest.mark.parametrize("angle", [-7, 2])
def test_deskew_levels_the_lines(page, angle):
    def height(pixels):
        return np.ptp(np.nonzero(pixels < 128)[0])

    turned = Image.fromarray(page).rotate(angle, Image.BICUBIC, expand=True, fillcolor=255)
    assert abs(height(prepared(turned, "deskew")) - height(page)) <= 4


def test_deskew_leaves_level_print_alone(page):
    for pixels in (page, evalkit.typeset("Typography", unit="word").pixels):
        assert np.array_equal(prepared(pixels, "deskew"), pixels)


def test_every_kind_of_image_gives_the_same_pixels(tmp_path):
    chain, deep = "flatten+scale:1.5+pad", NOISE.astype(np.uint16) * 257
    Image.fromarray(deep).save(path := tmp_path / "deep.png", dpi=(200, 200))
    with Image.open(path) as opened:
        for image in (path, opened, deep, np.dstack([deep] * 3), NOISE / 255, NOISE[..., None]):
            assert np.array_equal(prepared(image, chain), prepared(NOISE, chain))
    assert evalkit.prepare(path, chain).info["dpi"] == (300, 300)
    assert evalkit.prepare(NOISE, chain, dpi=100).info["dpi"] == (150, 150)
    assert "dpi" not in evalkit.prepare(NOISE, chain).info
    assert np.array_equal(prepared(NOISE > 99, "none"), (NOISE > 99) * 255)
    for bad in (np.zeros(5), np.zeros((0, 3)), np.zeros((3, 9, 9)), b"bytes", tmp_path / "absent"):
        with pytest.raises(EvalkitError):
            evalkit.prepare(bad, chain)
