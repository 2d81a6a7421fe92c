"""Lays the mirrored back of a leaf on its front, by what each shows of the other.

Row and column profiles would also align two unrelated pages of one book. Here only detail
within lines counts, so a match is evidence that the letters themselves show through.
"""

from itertools import product

import cv2
import numpy as np

from evalkit.quality.ink import enlarged, reduced
from evalkit.quality.warps import in_larger_image, moved, terms_of, warped
from evalkit.stats.arrays import Array

TEXT_HEIGHT = 6
"""Pages are matched at a size at which their characters are about this many pixels high."""

_WINDOW, _MARGIN = 256, 64
_TILE, _TILE_MARGIN = 64, 6
_TURNS = np.arange(0.5, 3.1, 0.5)
_CONVINCING = 6.5
"""In standard deviations of the correlation at other shifts. Chance gives up to about 5."""

Channels = tuple[Array, ...]
# These were set by trial; benchmarks/prediction_quality.py judges them.
_DECISIVE = 1.5 * _CONVINCING
_TURN_STEP, _PEAK_WIDTH, _MOST_TILES = 0.5, 3, 60  # degrees; pixels
_LEVELLING_FLOOR = 0.25  # of the mean power
_STRONG_RANK = 80  # tiles whose peak reaches this percentile weigh in full
_STIFFNESS = np.diag([1e-3, 0.02, 0.02, 0.3, 0.3, 0.3])  # a ridge on each term of the quadratic
_TOLERANCES = (3, 2, 1, 0.7, 0.5)  # pixels, narrowing with each reweighting


def register(
    recto: Array, mirrored: Array, solid: tuple[float, float], text_height: int, turn: float
) -> Array | None:
    """The warp between two images of darkness, whose ink is as dark as `solid`, if they match.

    `turn` is a guess at the angle; angles near it and near 0 are tried.
    """
    factor = max(round(text_height / TEXT_HEIGHT), 1)
    front, back = reduced(recto, factor), reduced(mirrored, factor)
    whole_front, whole_back = _detail(front), _detail(back)
    faint = (
        (_between_letters(recto, solid[0], factor), whole_front),
        (whole_back, _between_letters(mirrored, solid[1], factor)),
    )
    # Strong bleed-through passes for ink, and then the two pages match as they are.
    corners = _corners(whole_front, whole_back)
    for (fronts, backs), corner in product((faint, ((whole_front,), (whole_back,))), corners):
        evidence, affine = _search(fronts, backs, corner, turn)
        if evidence >= _CONVINCING:
            warp = np.vstack([affine[:, 2], affine[:, :2].T, np.zeros((3, 2))])
            for _ in range(2):
                warp = _refined(fronts, backs, warp)
            return in_larger_image(warp, factor)
    return None


def _detail(image: Array) -> Array:
    values = image.astype(np.float32)
    return _levelled(values - cv2.blur(values, (2 * TEXT_HEIGHT + 1, 1)))


def _between_letters(darkness: Array, solid: float, factor: int) -> Array:
    """The detail of the paper alone, and 0 on ink."""
    ink = cv2.threshold(darkness, solid / 2 if solid else 255, 255, cv2.THRESH_BINARY)[1]
    clear = cv2.bitwise_not(cv2.dilate(ink, np.ones((5, 5), np.uint8)))
    weight = reduced(clear, factor).astype(np.float32) / 255
    values = reduced(cv2.bitwise_and(darkness, clear), factor).astype(np.float32)
    along = (2 * TEXT_HEIGHT + 1, 1)
    return _levelled(values - weight * cv2.blur(values, along) / (cv2.blur(weight, along) + 1e-3))


def _levelled(detail: Array) -> Array:
    """Evens out strength, so that one blot, rule or picture cannot make a match on its own."""
    power = cv2.blur(detail * detail, (4 * TEXT_HEIGHT + 1, 4 * TEXT_HEIGHT + 1))
    return np.asarray(detail / np.sqrt(np.abs(power) + _LEVELLING_FLOOR * power.mean() + 1e-3))


def _correlation(regions: Channels, templates: Channels) -> Array:
    pairs = zip(regions, templates, strict=True)
    return np.asarray(sum(cv2.matchTemplate(*pair, cv2.TM_CCORR) for pair in pairs))


def _significance(correlation: Array) -> tuple[float, int, int]:
    """The peak's height against the other shifts along the same line of text, and its place."""
    y, x = np.unravel_index(np.argmax(correlation), correlation.shape)
    others = np.abs(np.arange(correlation.shape[1]) - x) > _PEAK_WIDTH
    chance = max(correlation[max(y - 1, 0) : y + 2, others].std(), correlation.std(), 1e-6)
    return float(correlation[y, x] / chance), int(x), int(y)


def _corners(front: Array, back: Array) -> list[Array]:
    """Where to put the window: on the recto's text, and on the verso's if that is elsewhere."""
    size = np.minimum(front.shape[::-1], _WINDOW)
    last = front.shape[::-1] - size
    corners = []
    for detail in (front, enlarged(back, front.shape)):
        busy = cv2.boxFilter(detail**2, -1, size.tolist(), None, (0, 0), True, cv2.BORDER_CONSTANT)
        corners.append(np.array(cv2.minMaxLoc(busy[: 1 + last[1], : 1 + last[0]])[3]))
    return corners if np.abs(corners[0] - corners[1]).max() > _WINDOW / 3 else corners[:1]


def _search(fronts: Channels, backs: Channels, corner: Array, turn: float) -> tuple[float, Array]:
    """The best rigid match of a window of the recto, as an affine map to the verso."""
    front, back = np.array(fronts[0].shape[::-1]), np.array(backs[0].shape[::-1])
    size = np.minimum(front, _WINDOW)
    margin = _MARGIN + np.abs(back - front) // 2
    x, y = corner
    windows = tuple(image[y : y + size[1], x : x + size[0]] for image in fronts)
    middle = corner + size / 2 + (back - front) / 2

    def tried(angle: float) -> tuple[float, Array]:
        affine = cv2.getRotationMatrix2D((0, 0), angle, 1)
        affine[:, 2] = middle - affine[:, :2] @ (size / 2 + margin)
        flags, extent = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (size + 2 * margin).tolist()
        regions = tuple(cv2.warpAffine(image, affine, extent, flags=flags) for image in backs)
        evidence, *found = _significance(_correlation(regions, windows))
        affine[:, 2] = affine @ np.append(found - corner, 1)
        return evidence, affine

    best = tried(turn)
    near_level = [angle for step in (0, *_TURNS) for angle in {step, -step}]
    for angle in (turn - _TURN_STEP, turn + _TURN_STEP, *near_level):
        if best[0] >= _DECISIVE:
            break
        best = max(best, tried(angle), key=lambda match: match[0])
    return best


def _refined(fronts: Channels, backs: Channels, warp: Array) -> Array:
    """Correct `warp` by the shifts of small tiles: a bound page is never quite flat."""
    height, width = fronts[0].shape
    margin = _TILE_MARGIN
    laid = [np.pad(image, margin) for image in warped(backs, warp, (height, width))]
    tile = max(_TILE, round((height * width / _MOST_TILES) ** 0.5))
    found = []
    for y in range(0, height, tile):
        for x in range(0, width, tile):
            tiles = tuple(image[y : y + tile, x : x + tile] for image in fronts)
            regions = tuple(im[y : y + tile + 2 * margin, x : x + tile + 2 * margin] for im in laid)
            correlation = _correlation(regions, tiles)
            _, peak, _, (column, row) = cv2.minMaxLoc(correlation)
            if peak > 0 and 0 < column < 2 * margin and 0 < row < 2 * margin:
                across = column - margin + _vertex(correlation[row, column - 1 : column + 2])
                down = row - margin + _vertex(correlation[row - 1 : row + 2, column])
                middle = np.array(tiles[0].shape) / 2
                found.append((x + middle[1], y + middle[0], across, down, peak))
    if not found:
        return warp
    table = np.array(found)
    return np.asarray(warp + _smooth_shift(table[:, :2], table[:, 2:4], table[:, 4]) @ warp[1:3])


def _vertex(three: Array) -> float:
    return float((three[2] - three[0]) / max(2 * (2 * three[1] - three[0] - three[2]), 1e-9))


def _smooth_shift(places: Array, shifts: Array, peaks: Array) -> Array:
    """A quadratic through the shifts, deaf to weak and stray tiles, and stiff where few are."""
    middle = np.average(places, axis=0, weights=peaks)
    terms = terms_of(*((places - middle) / _WINDOW).T)
    weights = np.minimum(peaks / np.percentile(peaks, _STRONG_RANK), 1) ** 2
    fitted = np.zeros((6, 2))
    for tolerance in _TOLERANCES:
        residuals = np.hypot(*(shifts - terms @ fitted).T)
        weighted = terms.T * (weights / (1 + (residuals / tolerance) ** 2) ** 2)
        fitted = np.linalg.solve(weighted @ terms + _STIFFNESS, weighted @ shifts)
    return moved(fitted, _WINDOW, middle)
