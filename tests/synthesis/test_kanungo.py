import math

import numpy as np
import pytest
from scipy import ndimage

from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.typeset import typeset
from tests.synthesis.shapes import LINE, bar, blank, ink, ink_box


def test_the_published_flip_rates():
    image = bar(10, height=100_000, margin=5)
    rates = (degrade(image, alpha0=1, alpha=1.5) != image).mean(axis=0)
    assert rates[[5, 14]].mean() == pytest.approx(0.2231, abs=0.003)
    assert rates[[6, 13]].mean() == pytest.approx(0.00248, abs=0.0004)
    assert not rates[:5].any()


@pytest.mark.parametrize("alpha", [0.05, 0.5])
def test_flips_follow_the_city_block_distance_on_text(alpha):
    image = np.tile(typeset(LINE, defects={"thrs": 0.5, "size": 24}).pixels, (6, 1))
    flipped = degrade(image, alpha0=0.8, alpha=alpha, beta0=0.5, beta=0.1, eta=0.02) != image
    for colour, peak, decay in ((0, 0.8, alpha), (255, 0.5, 0.1)):
        distances = ndimage.distance_transform_cdt(image == colour, "taxicab")
        for d in (1, 2, 3, 4):
            expected = peak * math.exp(-decay * d * d) + 0.02
            assert flipped[distances == d].mean() == pytest.approx(expected, abs=0.012)


def test_with_no_decay_every_pixel_of_the_colour_flips_alike():
    assert ink(degrade(blank(500, 500), beta0=0.1, beta=0)) == pytest.approx(25_000, rel=0.03)


@pytest.mark.parametrize("closing", [2, 3, 4, 5])
def test_closing_fills_narrower_gaps_and_moves_nothing(closing):
    image = blank(60, 80)
    image[10:50, 10:70] = 0
    image[10:50, 25 : 24 + closing] = image[10:50, 50 : 50 + closing] = 255
    closed = degrade(image, closing=closing)
    assert np.flatnonzero(closed[30, 10:70]).tolist() == list(range(40, 40 + closing))
    assert ink_box(closed) == ink_box(image)


def test_the_spine_is_lit_by_the_inverse_square_of_its_lift():
    lit = degrade(blank(20, 2000), dpi=300, curl=10, curl_lamp=30)[10]
    assert lit[0] == pytest.approx(255 * (30 / 40) ** 2, abs=1)
    assert (np.diff(lit.astype(int)) >= 0).all()
    assert (lit[round(50 / 25.4 * 300) :] == 255).all()


def test_the_lifted_page_shrinks_by_its_distance_from_the_lens():
    page = blank(1000, 2000)
    page[200:800] = 0
    curled = degrade(page, dpi=300, curl=20, curl_lens=100, curl_lamp=2000, curl_blur=0)
    heights = (curled < 128).sum(axis=0)
    assert heights[heights > 0].min() == pytest.approx(600 * 100 / 120, abs=4)
    assert heights[-1] == 600


def test_defocus_grows_towards_the_spine():
    page = blank(200, 2000)
    page[100:] = 0
    curled = degrade(page, dpi=300, curl=10, curl_lamp=2000, curl_lens=2000, curl_blur=0.04)
    steepest = np.abs(np.diff(curled.astype(int), axis=0)).max(axis=0)
    sigmas = 255 / steepest.clip(1) / math.sqrt(2 * math.pi)
    first = np.flatnonzero(curled[150] < 5)[0]
    assert sigmas[first] == pytest.approx(0.04 * 10 / 25.4 * 300, rel=0.12)
    assert sigmas[first] > sigmas[200] > sigmas[350] > sigmas[1000]


def test_the_spine_can_be_on_the_right():
    line = typeset(LINE).pixels
    assert np.array_equal(
        degrade(line, dpi=300, curl=9, curl_side=1),
        degrade(line[:, ::-1], dpi=300, curl=9)[:, ::-1],
    )


@pytest.mark.parametrize("word", ["l l", "l l l l l l l"])
def test_curl_keeps_all_of_an_image_narrower_than_the_arc(word):
    defects = {"curl": 20, "curl_lamp": 2000, "curl_blur": 0, "size": 20}
    curled = typeset(word, font="DejaVu Sans Bold", defects=defects).pixels
    assert ndimage.label(curled < 128)[1] == word.count("l")
    assert ink_box(curled)[2] < curled.shape[1]


def test_no_decay_in_one_colour_leaves_the_decay_of_the_other():
    assert ink(degrade(blank(300, 300), alpha0=0.1, alpha=0, beta0=1)) == 0
    assert degrade(np.zeros((300, 300), np.uint8), alpha0=1, beta0=0.1, beta=0).max() == 0
