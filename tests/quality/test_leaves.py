import cv2
import numpy as np
import pytest

from evalkit.formats.images import read_image
from evalkit.quality.bleed_through import rabeux_features
from evalkit.quality.leaves import MeasuredPage, NotALeafError, lay_verso
from evalkit.quality.sequence import pair_leaves
from evalkit.synthesis.bleed import bleed_through
from tests.helpers import data
from tests.quality.pages import moved, page, raster, scanned

BLANK = np.full_like(page(), 255)


def side(recto, verso):
    return lay_verso(MeasuredPage.of(raster(recto)), MeasuredPage.of(raster(verso)))


def true_measures(recto, front, back):
    return rabeux_features(recto, *((ink < 128).astype(np.uint8) for ink in (front, back[:, ::-1])))


def test_the_six_measures_by_hand():
    ink, behind = np.zeros((2, 40, 60), np.uint8)
    ink[0:10, 0:4] = ink[0:10, 10:14] = ink[0:10, 20:28] = ink[20:30, 0:4] = 1
    behind[5:15, 2:6] = behind[20:30, 40:44] = behind[20:30, 50:54] = 1
    grey = np.select([ink, behind] == np.uint8(1), [20, 120], 220).astype(np.uint8)
    assert rabeux_features(grey, ink, behind) == pytest.approx(
        {
            "mi_ink": 100 / 255,
            "mi_background": 100 / 255,
            "mq": 110 / 200,
            "ma": 2 / 3,
            "ms": 1 / 4,
            "msg": (40 + 30) / 50,
        }
    )


@pytest.mark.parametrize(
    ("strength", "angle", "shift"),
    [
        (0.05, 1, (40, -40)),
        (0.2, -1, (-40, 40)),
        (0.4, 2.5, (13.5, 0)),
        (0.55, 0, (0, 0)),
        (0.7, -0.7, (-25, -40)),
    ],
)
def test_measures_match_the_true_masks(strength, angle, shift):
    leaf = bleed_through(page(), page(300), bleed=strength)
    found = side(leaf.pixels, moved(leaf.verso, angle, shift))
    assert found.measures == pytest.approx(true_measures(leaf.pixels, page(), page(300)), rel=0.1)
    assert (found.ink != leaf.ink).sum() < 0.1 * leaf.ink.sum()


@pytest.mark.parametrize("change", ["cropped", "smaller", "bordered", "colour", "clean verso"])
def test_scans_as_they_come(change):
    leaf = bleed_through(page(), page(300), bleed=0.25)
    recto, verso = scanned(leaf.pixels, noise=4), scanned(leaf.verso, 190, noise=4, seed=1)
    expected = true_measures(recto, page(), page(300))
    match change:
        case "cropped":
            verso = verso[50:, :-40]
        case "smaller":
            verso = cv2.resize(verso, None, fx=2 / 3, fy=2 / 3, interpolation=cv2.INTER_AREA)
        case "bordered":
            recto = np.pad(recto, ((90, 20), (0, 120)), constant_values=20)
            verso = np.pad(verso, 60, constant_values=20)
        case "colour":
            recto, verso = (np.dstack([g + 10, g, g - np.minimum(g, 26)]) for g in (recto, verso))
        case "clean verso":
            verso = page(300)
    assert side(recto, verso).measures == pytest.approx(expected, rel=0.1)


def test_texts_at_opposite_ends_of_the_leaf():
    front, back = np.vstack([page(), BLANK, BLANK]), np.vstack([BLANK, BLANK, page(300)])
    recto = bleed_through(front, back, bleed=0.2).pixels
    found, true = side(recto, moved(back, 1, (30, -30))).measures, true_measures(recto, front, back)
    assert (found["ma"], found["ms"]) == (1, 0)
    assert found["mi_background"] == pytest.approx(true["mi_background"], rel=0.1)


def test_a_blank_side():
    leaf = bleed_through(BLANK, page(), bleed=0.3)
    blank, printed = side(leaf.pixels, leaf.verso).measures, side(leaf.verso, leaf.pixels).measures
    true = true_measures(leaf.pixels, BLANK, page())["mi_background"]
    assert blank["mi_background"] == pytest.approx(true, rel=0.1)
    assert (blank["mi_ink"], blank["mq"], blank["ma"]) == (None, None, 1)
    assert (printed["mi_background"], printed["mq"], printed["ms"]) == (None, 0, 0)


@pytest.mark.parametrize("font", ["DejaVu Serif", "DejaVu Sans Mono"])
@pytest.mark.parametrize("strength", [0, 0.3, 0.7])
def test_other_pages_of_the_same_book_are_refused(font, strength):
    one = bleed_through(page(0, font), page(230, font), bleed=strength)
    other = bleed_through(page(460, font), page(690, font), bleed=strength)
    for verso in (other.verso, other.pixels, one.pixels, one.verso[:, ::-1], BLANK):
        with pytest.raises(NotALeafError, match="not two sides"):
            side(one.pixels, verso)


def test_bleed_through_as_dark_as_ink_is_refused():
    both = np.minimum(page(), page(300)[:, ::-1])
    with pytest.raises(NotALeafError, match="as dark as the ink"):
        side(both, both[:, ::-1])


@pytest.mark.parametrize("shape", [(1, 1), (3, 500), (500, 3), (40, 40)])
def test_scraps_are_refused(shape):
    scrap = np.random.default_rng(0).choice(np.uint8([0, 255, 255]), shape)
    for pair in ((scrap, page()), (page(), scrap), (scrap, scrap[::-1])):
        with pytest.raises(NotALeafError):
            side(*pair)


def test_leaves_are_found_among_consecutive_pages():
    a, b = (bleed_through(page(n), page(n + 230), bleed=0.2) for n in (0, 460))
    images = [b.verso, a.pixels, a.verso, page(300), b.pixels, b.verso, page(100)]
    pages = [MeasuredPage.of(raster(image), str(n)) for n, image in enumerate(images)]
    found = [(p.page.name, p.verso and p.verso.name) for p in pair_leaves(pages, 2)]
    assert found == list(zip("0123456", [None, "2", "1", None, "5", "4", None], strict=True))


def nubis(book):
    files = sorted(data("real", "nubis", "images").glob(f"{book}*"))
    return [MeasuredPage.of(read_image(file)[0], file.stem[-1]) for file in files]


def test_real_leaves_and_facing_pages():
    strengths = []
    for book in ("33m5", "17zw"):
        front, back, facing = nubis(book)
        strengths.append(lay_verso(front, back).measures["mi_background"])
        with pytest.raises(NotALeafError, match="facing page"):
            lay_verso(back, facing)
        with pytest.raises(NotALeafError, match="not two sides"):
            lay_verso(front, facing)
    assert strengths[0] > strengths[1] > 0


def test_a_faint_leaf_is_found_by_its_neighbour():
    found = [p.verso and p.verso.name for p in pair_leaves(nubis("17b9"), 1)]
    assert found == [None, "3", "2"]
