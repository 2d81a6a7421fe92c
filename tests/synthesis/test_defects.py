"""Bleed-through, office machines and cameras, and what holds for every defect."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from evalkit.errors import EvalkitError
from evalkit.records import Raster
from evalkit.synthesis.bleed import bleed_through
from evalkit.synthesis.degrade import degrade, degrade_raster
from evalkit.synthesis.gallery import series
from evalkit.synthesis.parameters import BUILT_IN
from evalkit.synthesis.typeset import typeset
from tests.synthesis.shapes import LINE, bar, blank, ink, ink_box

CLEAN = typeset(LINE).pixels


def test_no_defects_give_the_image_back():
    colour = np.random.default_rng(0).integers(0, 256, (20, 30, 3), np.uint8)
    assert np.array_equal(degrade(colour, seed=4), colour)
    assert not np.shares_memory(degrade(CLEAN), CLEAN)


def test_neutral_values_change_nothing():
    neutral = {name: each.neutral for name, each in BUILT_IN.items() if name != "thrs"}
    assert np.array_equal(degrade(CLEAN, dpi=300, **neutral), CLEAN)
    assert np.array_equal(typeset(LINE, defects=neutral).pixels, CLEAN)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_parameter_acts_and_works_at_its_limits_on_any_shape(name):
    declared = BUILT_IN[name]
    base = {declared.needs: BUILT_IN[declared.needs].high / 2} if declared.needs else {}
    word = typeset("Wavy", unit="word").pixels
    given, results = word.copy(), []
    for level in (declared.low, declared.high, (2 * declared.low + declared.high) / 3):
        defects = {**base, name: level}
        results.append(degrade(given, dpi=300, **defects).tobytes())
        assert typeset("a", unit="char", defects=defects).pixels.dtype == np.uint8
        for shape in ((1, 1), (1, 40), (40, 1)):
            assert degrade(blank(*shape, grey=90), dpi=300, **defects).size
    assert len(set(results)) > 1
    assert np.array_equal(given, word)


@pytest.mark.parametrize("name", series())
def test_harm_rises_with_the_level_shown(name):
    pictures = [typeset(LINE, defects=defects).pixels for defects in series()[name]]
    assert len({picture.tobytes() for picture in pictures}) == 3
    if name != "thrs" and all(picture.shape == CLEAN.shape for picture in pictures):
        harms = [np.abs(picture - CLEAN.astype(int)).sum() for picture in pictures]
        assert harms == sorted(harms)


def test_one_defect_does_not_reshuffle_another():
    paper = blank(100, 300, grey=150)
    assert np.array_equal(degrade(paper, sens=0.1), degrade(paper, sens=0.1, blur=2, jitt=1))


def test_bleed_through_gives_the_true_masks():
    recto, verso = blank(), blank(grey=230)
    recto[50:100, 20:60] = 0
    verso[80:120, 130:170] = 0
    leaf = bleed_through(recto, verso, bleed=0.4, bleed_blur=0)
    expected = np.zeros(recto.shape, bool)
    expected[80:120, 30:70] = True
    assert np.array_equal(leaf.ink, recto == 0)
    assert np.array_equal(leaf.bleed, expected & (recto > 0))
    assert (leaf.pixels == np.select([leaf.ink, leaf.bleed], [0, 153], 255)).all()
    assert leaf.verso[60, 160] == 138
    assert np.array_equal(
        leaf.pixels, degrade(recto, dpi=300, verso=verso, bleed=0.4, bleed_blur=0)
    )


def test_a_generated_verso_is_the_one_that_degrade_uses():
    full, half = (
        bleed_through(blank(600, 900), bleed=0.5, bleed_cover=c, seed=3) for c in (1, 0.5)
    )
    assert np.array_equal(full.pixels, degrade(blank(600, 900), dpi=300, bleed=0.5, seed=3))
    assert full.pixels[full.bleed].mean() < 175 < 245 < full.pixels[~full.bleed].mean()
    assert half.bleed.sum() / full.bleed.sum() == pytest.approx(0.5, abs=0.15)


@pytest.mark.parametrize(("mode", "down"), [(1, 196), (2, 98)])
def test_an_inch_of_fax_has_the_standard_number_of_dots(mode, down):
    grain = np.random.default_rng(0).normal(0, 1, (600, 600))
    inch = np.where(ndimage.gaussian_filter(grain, 3) > 0, 255, 0).astype(np.uint8)
    sent = degrade(inch, dpi=600, fax=mode)
    assert set(np.unique(sent)) == {0, 255}
    assert (len(np.unique(sent, axis=0)), np.unique(sent, axis=1).shape[1]) == (down, 204)


@pytest.mark.parametrize("defects", [{"copies": 1}, {"fax": 1}])
def test_office_machines_keep_tinted_paper_white(defects):
    assert ink(degrade(blank(300, 300, grey=150), dpi=300, **defects)) < 90


def test_jpeg_is_what_pillow_makes_of_that_quality():
    stream = io.BytesIO()
    Image.fromarray(CLEAN).save(stream, "JPEG", quality=40)
    assert np.abs(degrade(CLEAN, jpeg=40) - np.array(Image.open(stream), int)).max() <= 1


def test_contrast_and_light_are_shares():
    assert np.unique(degrade(bar(10), contrast=0.2)).tolist() == [204, 255]
    lit = degrade(blank(), light=0.6)
    assert (lit.min(), lit.max()) == (102, 255)


@pytest.mark.parametrize(("angle", "turn"), [(0, np.asarray), (90, np.transpose)])
def test_motion_spreads_a_line_evenly_over_its_length(angle, turn):
    row = turn(degrade(turn(bar(1)), dpi=254, motion=1, motion_angle=angle))[100]
    assert row[36:45] == pytest.approx(255 - 25.5, abs=1)
    assert (row[:34] == 255).all()


def test_perspective_narrows_the_far_side_and_keeps_every_corner():
    page = blank(400, 300)
    page[:8, :8] = page[:8, -8:] = page[-8:, :8] = page[-8:, -8:] = 0
    for axis in range(-180, 180, 45):
        seen = degrade(page, perspective=45, perspective_axis=axis) < 128
        assert ndimage.label(seen, np.ones((3, 3)))[1] == 4
    tilted = degrade(page, perspective=30)
    far, near = (ink_box(half) for half in np.array_split(tilted, 2))
    # The camera is 1.2 diagonals, or 600 pixels, away, and the ends are 100 farther and nearer.
    assert (far[2] - far[0]) / (near[2] - near[0]) == pytest.approx(500 / 700, abs=0.015)


def test_resolution_is_reported_only_if_known():
    assert degrade_raster(Raster(CLEAN), {"blur": 1}, 0).dpi is None
    assert degrade_raster(Raster(CLEAN, 400), {"blur": 1}, 0).dpi == 400
    assert degrade_raster(Raster(CLEAN, 400), {"resn": 100}, 0).dpi == 100


@pytest.mark.parametrize(
    ("image", "arguments", "message"),
    [
        (CLEAN / 255, {"blur": 1}, "8-bit"),
        (Image.new("P", (4, 4)), {"blur": 1}, "mode P"),
        (CLEAN, {"blurr": 1}, "did you mean 'blur'"),
        (CLEAN, {"thrs": 128}, "0 to 1"),
        (CLEAN, {"alpha": 2}, "set alpha0"),
        (CLEAN, {"verso": CLEAN}, "set bleed"),
        (CLEAN, {"blur": "uniform(1,2)/symbol"}, "only typeset text"),
        (CLEAN, {"dpi": 300, "size": 72, "resn": 1200, "xscl": 5, "yscl": 5}, "over the limit"),
    ],
)
def test_mistakes_are_named(image, arguments, message):
    with pytest.raises(EvalkitError, match=message):
        degrade(image, **arguments)


def test_skew_draws_no_edge_round_a_shaded_sheet_and_smears_no_ink():
    lit = degrade(blank(80, 600), light=0.7, skew=3).astype(int)
    assert np.abs(np.diff(lit, axis=0)).max() < 8  # A fill of one grey would step by over 100.
    assert ink(degrade(bar(6), light=0.01, skew=20, thrs=0.5)) == pytest.approx(1200, rel=0.03)


def test_a_generated_verso_leaves_the_margins_of_a_page_clear():
    page = blank(900, 1200)
    page[300:303, 100:700] = page[600:603, 100:700] = 0
    shown = np.where(bleed_through(page, bleed=0.5).bleed, 0, 255)
    assert ink_box(shown) == pytest.approx((100, 300, 700, 603), abs=56)


def test_bleed_through_refuses_a_side_in_colour():
    grey = np.full((20, 30), 255, np.uint8)
    for sides in ([np.dstack([grey] * 3)], [grey, np.dstack([grey] * 3)]):
        with pytest.raises(EvalkitError, match="takes grey images"):
            bleed_through(*sides, bleed=0.3)
