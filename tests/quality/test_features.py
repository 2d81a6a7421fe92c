import math

import cv2
import numpy as np
import pytest

from evalkit.quality.components import Components
from evalkit.quality.features import measure, worst_fault
from evalkit.quality.names import FEATURES
from evalkit.records import ImageFile, Sample, Typeset
from evalkit.running.inspecting import measure_samples
from evalkit.scoring.counts import RATES, Counts
from evalkit.synthesis.parameters import parameters
from evalkit.synthesis.typeset import typeset
from tests.quality.pages import bars, moved, page, prose, raster, scanned


def of(pixels):
    return measure(raster(pixels))


def test_names_are_free_to_be_columns():
    assert not FEATURES.keys() & {*parameters(), *Counts._fields, *RATES}
    assert of(page()).keys() == FEATURES.keys()


@pytest.mark.parametrize("angle", [-12, -1.5, 0, 0.3, 4])
def test_skew(angle):
    assert of(moved(page(), angle))["text_skew"] == pytest.approx(angle, abs=0.1)


@pytest.mark.parametrize(("width", "height"), [(2, 12), (5, 30), (11, 50)])
def test_sizes(width, height):
    found = of(scanned(bars(width, height), noise=5))
    assert found["stroke_width"] == pytest.approx(width, abs=0.1)
    assert found["text_height"] == height


@pytest.mark.parametrize("size", [6, 10, 24])
def test_text_height_is_the_x_height(size):
    found = measure(typeset(prose(0, 40), unit="page", defects={"size": size}))
    # DejaVu Serif's round letters are 0.547 em high.
    assert found["text_height"] == pytest.approx(0.547 * size * 300 / 72, abs=1.2)
    assert found["text_amount"] == pytest.approx(len(prose(0, 40).replace(" ", "")), rel=0.15)


@pytest.mark.parametrize("sigma", [0.8, 1.5, 2.5])
@pytest.mark.parametrize("noise", [0, 8])
def test_edge_width(sigma, noise):
    # Sensors sample a finer image, and meet its edges at every phase.
    fine = cv2.resize(bars(14, 50), None, fx=4.03, fy=1, interpolation=cv2.INTER_NEAREST)
    blurred = cv2.GaussianBlur(fine, (0, 0), 4 * sigma, sigmaY=sigma)[:, ::4]
    assert of(scanned(blurred, noise=noise))["edge_width"] == pytest.approx(sigma, rel=0.12)


@pytest.mark.parametrize(("paper", "ink", "noise"), [(255, 0, 0), (200, 60, 10), (150, 110, 3)])
def test_contrast_and_noise(paper, ink, noise):
    found = of(scanned(bars(), paper, ink, noise))
    assert found["ink_contrast"] == pytest.approx((paper - ink) / 255, abs=0.015)
    assert found["paper_noise"] == pytest.approx(noise / 255, rel=0.12)


def test_specks_and_pinholes_are_counted():
    image = bars(8)
    image[10, 40:840:16] = 0
    image[50, 43:843:40] = 255
    found = of(image)
    assert (found["black_specks"], found["white_specks"]) == (50 / 200, 20 / 200)


def test_broken_and_touching():
    broken, joined = bars(), bars()
    broken[54:56] = 255
    joined[40:43, 40:806] = 0
    assert of(bars())["broken_characters"] == of(bars())["touching_characters"] == 0
    assert of(broken)["broken_characters"] == pytest.approx(40 / 220, abs=1e-4)
    assert of(joined)["touching_characters"] == pytest.approx(766 / (766 + 180 * 6), abs=1e-4)


def test_blots_count_among_the_text_but_not_in_the_margin():
    among, margin = bars(), np.pad(bars(), 100, constant_values=255)
    among[72:98, 200:500] = margin[200:500, 20:46] = 0
    assert of(among)["ink_blots"] == pytest.approx(26 * 300 / (640 * 860), rel=0.2)
    assert of(margin)["ink_blots"] == 0


def test_light_colour_and_borders_change_little():
    plain = scanned(page(), noise=2)
    shaded = (plain * np.linspace(1, 0.55, plain.shape[1])).astype(np.uint8)
    colour = np.dstack([plain, plain * 0.9, plain * 0.7]).astype(np.uint8)
    expected = of(plain)
    for image in (shaded, colour, np.pad(plain, 150, constant_values=15)):
        found = of(image)
        for name in ("text_height", "text_amount", "stroke_width", "edge_width", "quality"):
            assert found[name] == pytest.approx(expected[name], rel=0.07), name


@pytest.mark.parametrize(
    ("name", "levels", "fault"),
    [
        ("blur", (0.5, 1.5, 2.5), "blur"),
        ("sens", (0.02, 0.1, 0.3), "speckle"),
        ("eta", (0.001, 0.01, 0.05), "speckle"),
        ("contrast", (0.6, 0.3, 0.1), "low contrast"),
        ("resn", (200, 120, 75), "small text"),
        ("bleed", (0.1, 0.3, 0.5), "stains or bleed-through"),
    ],
)
def test_quality_falls_with_each_defect(name, levels, fault):
    found = [measure(typeset(prose(0, 11), defects={name: level})) for level in levels]
    assert found[0]["quality"] > found[1]["quality"] > found[2]["quality"]
    assert worst_fault(found[2]) == fault


@pytest.mark.parametrize("noise", [0, 3, 12])
def test_blank_paper_has_no_text(noise):
    found = of(scanned(np.full((600, 500), 255), noise=noise))
    assert found.keys() == {"quality", "paper_noise"}


def test_any_image_gives_finite_measures():
    rng = np.random.default_rng(0)
    for _ in range(150):
        shape = rng.choice([1, 2, 3, 7, 8, 9, 31, 33, 90, 300], 2)
        cells = rng.random(shape // rng.integers(1, 9) + 1) > rng.random() * 1.2 - 0.1
        image = cv2.resize(cells.astype(np.uint8) * 255, shape[::-1], interpolation=rng.integers(2))
        found = of(image)
        assert all(map(math.isfinite, found.values()))
        assert 0 <= found["quality"] <= 1


def test_components_agree_with_opencv():
    rng = np.random.default_rng(1)
    for share in (0.1, 0.4, 0.7):
        mask = (rng.random((60, 80)) < share).astype(np.uint8)
        ours = Components(mask)
        sizes = np.column_stack([ours.left, ours.top, ours.width, ours.height, ours.area])
        theirs = cv2.connectedComponentsWithStats(mask)[2][1:]
        assert sizes.tolist() == theirs.tolist()


def test_holes_agree_with_opencv():
    mask = (np.random.default_rng(2).random((60, 80)) < 0.7).astype(np.uint8)
    marks, (_, owners) = Components(mask), cv2.connectedComponents(mask)
    count, regions = cv2.connectedComponents(np.pad(mask ^ 1, 1, constant_values=1), connectivity=4)
    areas = []
    for region in set(range(1, count)) - {regions[0, 0]}:
        hole = (regions == region)[1:-1, 1:-1].astype(np.uint8)
        beside = cv2.dilate(hole, np.ones((1, 3), np.uint8)) & mask
        if len(set(owners[beside > 0])) == 1:
            areas.append(hole.sum())
    assert len(areas) > 100
    assert sorted(marks.hole_areas(np.ones(marks.count, bool))) == sorted(areas)
    assert not len(marks.hole_areas(np.zeros(marks.count, bool)))
    assert Components(0 * mask).count == 0


def test_samples_without_a_readable_image_give_no_entry(tmp_path):
    (tmp_path / "bad.png").write_text("not an image")
    samples = [
        Sample("bad", "", ImageFile(str(tmp_path / "bad.png")), "a"),
        Sample("stored", "", None, "b"),
        Sample("set", prose(0, 10), Typeset("DejaVu Serif"), "c", "line", defects={"skew": 2}),
    ]
    found = measure_samples(samples)
    assert list(found) == ["set"]
    assert found["set"]["text_skew"] == pytest.approx(2, abs=0.15)
