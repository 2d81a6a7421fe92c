"""How well any engine could tell two symbols apart under a distribution of defects."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

from evalkit.analyses.calibration.bayes import bayes_bounds, nearest_neighbour_errors
from evalkit.analyses.calibration.glyphs import aligned, simulate_glyphs
from evalkit.errors import EvalkitError
from evalkit.records import Estimate, Value
from evalkit.stats.sampling import binomial
from evalkit.synthesis.fonts import DEFAULT_FONT
from evalkit.synthesis.parameters import check_defects

FAX: Mapping[str, Value] = {
    "size": 6.0,
    "resn": 200.0,
    "yscl": 0.5,
    "skew": "normal(0,0.7)",
    "jitt": 0.2,
    "blur": "normal(0.7,0.2)",
    "sens": "normal(0.12,0.04)",
    "thrs": "normal(0.35,0.06)",
}
"""Small print on a standard fax of 200 × 100 pixels an inch."""

_MOST = 50_000


@dataclass(frozen=True)
class BayesBounds:
    low: float
    high: float
    """The Bayes error lies between these. Both allow for the sampling error of the next."""
    nearest_neighbour: Estimate
    curve: dict[int, float]
    """The nearest-neighbour error for fewer glyphs of each symbol too."""
    settled: bool
    """False if that error is still falling, so that the Bayes error may be under `low`."""
    defects: dict[str, Value]


def bayes(
    first: str = "e",
    second: str = "c",
    *,
    font: str = DEFAULT_FONT,
    set: Mapping[str, Value] = MappingProxyType({}),
    count: int = 4000,
    seed: int = 0,
) -> BayesBounds:
    """Bound the error between two equally likely symbols, at fax quality unless `set` is given."""
    if first == second or not (first.strip() and second.strip()):
        raise EvalkitError("give two different symbols, such as e and c")
    if not 40 <= count <= _MOST:
        raise EvalkitError(f"count must be from 40 to {_MOST:,}, not {count}")
    defects = check_defects(set or FAX)
    if "thrs" not in defects:
        raise EvalkitError("the bounds are for bilevel glyphs: set thrs too")
    # Spaces put the image's edge, which would betray the symbol's width, outside the window.
    images = [simulate_glyphs(f"  {s}  ", font, defects, count, seed) for s in (first, second)]
    height, width = (min(image.shape[axis] for each in images for image in each) for axis in (0, 1))
    ones, others = (aligned(each, (height, max(3, round(width * 0.7)))) for each in images)
    sizes = (count // 4, count // 2, count)
    errors = {n: nearest_neighbour_errors(ones[:n], others[:n]) for n in sizes}
    # Two glyphs are often each other's nearest, so errors come in pairs: half as many count.
    _, low, high = binomial(round(errors[count] / 2), count)
    curve = {n: wrong / (2 * n) for n, wrong in errors.items()}
    return BayesBounds(
        bayes_bounds(low or 0)[0],
        bayes_bounds(high or 0)[1],
        Estimate(curve[count], low, high),
        curve,
        curve[sizes[0]] <= (high or 0),
        defects,
    )
