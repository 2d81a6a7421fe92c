"""Baird's model against the formulas that follow from it."""

import math
from statistics import NormalDist

import numpy as np
import pytest

from evalkit.synthesis.degrade import degrade
from evalkit.synthesis.typeset import typeset
from tests.synthesis.shapes import LINE, bar, blank, centroid, ink, ink_box, slanted_edge

NORMAL = NormalDist()
BLURS = [0.5, 0.6, 0.75, 1, 1.25, 1.5, 2, 2.5, 3]
THRESHOLDS = [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]
MIDDLE = slice(50, 150)


def assert_displacement(measure, blur):
    for thrs in THRESHOLDS:
        assert measure(blur=blur, thrs=thrs) == pytest.approx(
            -blur * NORMAL.inv_cdf(thrs), abs=0.05
        )


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize("slope", [0.01, 0.21, 0.91])
def test_a_grey_edge_moves_as_barney_smith_says(blur, slope):
    edge = slanted_edge(slope)

    def moved(**defects):
        gained = ink(degrade(edge, **defects)[MIDDLE]) - ink(edge[MIDDLE])
        return gained / 100 / math.hypot(1, slope)

    assert_displacement(moved, blur)


@pytest.mark.parametrize("blur", BLURS)
@pytest.mark.parametrize("xscl", [1, 0.5, 1.7])
def test_a_bilevel_edge_moves_as_much_under_skew_and_scale(blur, xscl):
    slope = 0.07 / xscl  # The edge crosses exactly seven columns in the rows that are measured.
    skew = math.atan(slope)

    def moved(**defects):
        across = ink(degrade(bar(60), skew=math.degrees(skew), xscl=xscl, **defects)[MIDDLE]) / 100
        return (across - 60 * xscl / math.cos(skew)) / 2 / math.hypot(1, slope * xscl)

    assert_displacement(moved, blur)


@pytest.mark.parametrize("blur", [0.5, 1, 1.5, 3])
def test_a_typeset_stem_moves_as_much(blur):
    def stem(**defects):
        widths = []
        for size in np.linspace(20, 24, 41):
            pixels = typeset("I", font="DejaVu Sans Bold", defects={"size": size, **defects}).pixels
            widths.append(ink(pixels[len(pixels) // 2]))
        return np.mean(widths)

    clean = stem()
    assert_displacement(lambda **defects: (stem(**defects) - clean) / 2, blur)


@pytest.mark.parametrize("blur", BLURS)
def test_without_a_threshold_an_edge_is_the_normal_curve(blur):
    row = degrade(bar(60), blur=blur)[0, :70]
    expected = [255 * NORMAL.cdf((39.5 - x) / blur) for x in range(70)]
    assert np.abs(row - expected).max() <= 2


def test_blur_is_in_output_pixels_at_any_resolution():
    row = degrade(bar(240, margin=160), dpi=1200, resn=300, blur=1.2)[0, :70]
    assert np.abs(row - [255 * NORMAL.cdf((39.5 - x) / 1.2) for x in range(70)]).max() <= 2


@pytest.mark.parametrize(("width", "blur"), [(1, 0.5), (1, 1), (3, 1), (2, 1.5), (3, 2), (5, 3)])
def test_a_stroke_vanishes_when_its_peak_is_under_the_threshold(width, blur):
    peak = 2 * NORMAL.cdf(width / (2 * blur)) - 1
    # A stroke of even width peaks between two sensors.
    seen = {"blur": blur, "xoff": 0 if width % 2 else 0.5}
    assert ink(degrade(bar(width), thrs=peak + 0.01, **seen)) == 0
    assert ink(degrade(bar(width), thrs=peak - 0.01, **seen)) >= 200


@pytest.mark.parametrize(("thrs", "sens"), [(0.2, 0.2), (0.4, 0.2), (0.3, 0.1), (0.35, 0.1)])
@pytest.mark.parametrize("blur", [0, 1])
def test_blank_paper_turns_black_at_the_predicted_rate(thrs, sens, blur):
    expected = NORMAL.cdf(-thrs / sens) * 1e6
    black = ink(degrade(blank(1000, 1000), seed=3, thrs=thrs, sens=sens, blur=blur))
    assert abs(black - expected) < 4 * math.sqrt(expected)


@pytest.mark.parametrize(("blur", "thrs"), [(0.7, 0.5), (1, 0.3), (2, 0.5), (3, 0.7)])
def test_noise_flips_pixels_along_an_edge_at_the_predicted_rate(blur, thrs):
    edges, sens = bar(40, height=20_000, margin=20), 0.03
    scan = {"blur": blur, "thrs": thrs, "skew": 0.1}
    flipped = degrade(edges, sens=sens, **scan) != degrade(edges, **scan)
    expected = math.sqrt(2 / math.pi) * sens * blur / NORMAL.pdf(NORMAL.inv_cdf(thrs))
    assert flipped.sum() / 40_000 == pytest.approx(expected, rel=0.07)


def test_noise_is_fresh_in_every_part_of_a_page():
    noise = degrade(blank(640, 1000, grey=128), sens=0.1) - 128.0
    assert noise.std() == pytest.approx(25.5, rel=0.01)
    power = np.fft.irfft2(np.abs(np.fft.rfft2(noise)) ** 2).ravel()
    assert np.abs(power[1:]).max() < 0.01 * power[0]


@pytest.mark.parametrize("jitt", [0.4, 1, 2])
def test_jitter_carries_sensors_over_an_edge_at_the_normal_rate(jitt):
    edge = bar(40, height=8000, margin=20)
    for image, turn in ((edge, lambda x: x), (edge.T, np.transpose)):
        black = (turn(degrade(image, jitt=jitt, thrs=0.5)) == 0).mean(axis=0)[:40]
        assert np.abs(black - [NORMAL.cdf((x - 19.5) / jitt) for x in range(40)]).max() < 0.025


def test_offsets_move_ink_by_parts_of_a_pixel():
    dot = blank(60, 60)
    dot[25:35, 25:35] = 0
    moved = degrade(dot, xoff=2.3, yoff=-0.6)
    assert moved.shape == dot.shape
    assert centroid(moved) - centroid(dot) == pytest.approx([2.3, -0.6], abs=0.02)


def test_skew_is_anticlockwise():
    image = np.random.default_rng(0).integers(0, 256, (30, 50), np.uint8)
    assert np.array_equal(degrade(image, skew=90), np.rot90(image))


@pytest.mark.parametrize("seed", range(25))
def test_geometry_never_cuts_ink_off(seed):
    frame = blank(120, 300)
    frame[:6] = frame[-6:] = frame[:, :6] = frame[:, -6:] = 0
    rng = np.random.default_rng(seed)
    xscl, yscl = rng.uniform(0.5, 2, 2)
    xoff, yoff = rng.uniform(-60, 60, 2)
    skew = rng.uniform(-180, 180) if seed % 3 else 0
    moved = degrade(frame, skew=skew, xscl=xscl, yscl=yscl, xoff=xoff, yoff=yoff)
    assert ink(moved) == pytest.approx(ink(frame) * xscl * yscl, rel=0.02)


def test_size_and_resolution_scale_text_alike_whether_typeset_or_given():
    clean = typeset(LINE).pixels
    for defects in ({"size": 5}, {"resn": 150}, {"size": 20, "resn": 75}):
        for image in (typeset(LINE, defects=defects).pixels, degrade(clean, dpi=300, **defects)):
            assert ink(image) == pytest.approx(ink(clean) / 4, rel=0.01)


def test_a_capital_is_as_tall_as_its_points_say():
    raster = typeset("H", font="DejaVu Sans", unit="char", defects={"size": 36, "resn": 400})
    _, top, _, bottom = ink_box(raster.pixels)
    assert raster.dpi == 400
    assert bottom - top == pytest.approx(200 * 1493 / 2048, abs=1)


def test_tiles_leave_no_seams():
    from scipy.ndimage import gaussian_filter

    image = (np.random.default_rng(1).random((700, 1100)) > 0.5).astype(np.uint8) * 255
    expected = gaussian_filter(image.astype(float), math.sqrt(4 + 1 / 12), mode="nearest")
    assert np.abs(degrade(image, blur=2) - expected).max() < 1


@pytest.mark.parametrize("blur", [0.5, 1, 3])
def test_skew_takes_the_edges_of_a_bilevel_scan_off_the_grid(blur):
    y, x = np.indices((200, 200)) - 99.5
    stairs = np.where(abs(x - 0.05 * y) < 30, 0, 255).astype(np.uint8)
    for thrs in THRESHOLDS:
        result = degrade(stairs, blur=blur, thrs=thrs, skew=1)
        moved = (ink(result[42:162]) / 120 - 60) / 2
        assert moved == pytest.approx(-blur * NORMAL.inv_cdf(thrs), abs=0.06)
