"""Every defect parameter, declared once. The command line, validation and docs draw on this."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from random import Random
from types import MappingProxyType

from evalkit.errors import EvalkitError, unknown
from evalkit.records import Value
from evalkit.synthesis.distributions import Distribution, parse_value
from evalkit.synthesis.seeds import derive_seed


class DefectError(EvalkitError):
    """A fault of the defects asked for and not of the image, so no engine is to be charged."""


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    unit: str
    low: float
    high: float
    neutral: float
    """The value that changes nothing. Only `thrs` still acts there: it makes the image bilevel."""
    meaning: str
    defect: str = ""
    """The step of the chain that takes it."""
    needs: str = ""
    """The parameter whose effect it shapes, if it has none of its own."""
    whole: bool = False
    """Whether it is rounded to a whole number."""


# For each step of the chain, in order: name, unit, low, high, neutral, meaning.
_DECLARED: dict[str, list[tuple[str, str, float, float, float, str]]] = {
    "bleed": [
        ("bleed", "share", 0, 1, 0, "darkness of the verso's ink, seen through the paper"),
        ("bleed_blur", "mm", 0, 1, 0.08, "σ of that ink's spread in the paper"),
        ("bleed_cover", "share", 0, 1, 1, "words of a generated verso that come through"),
    ],
    "copies": [("copies", "generations", 0, 20, 0, "photocopies of photocopies")],
    "fax": [("fax", "mode", 0, 2, 0, "1 is fine (204 × 196), 2 is standard (204 × 98)")],
    "contrast": [("contrast", "share", 0, 1, 1, "contrast left between ink and paper")],
    "curl": [
        ("curl", "mm", 0, 40, 0, "lift of the page at the spine"),
        ("curl_width", "mm", 5, 200, 50, "width of the part that lifts"),
        ("curl_lens", "mm", 50, 2000, 300, "distance D from the lens to the flat page"),
        ("curl_lamp", "mm", 5, 2000, 40, "distance l₀ from the lamp to the flat page"),
        ("curl_blur", "mm/mm", 0, 0.1, 0.015, "σ of the defocus for each mm of lift"),
        ("curl_side", "side", 0, 1, 0, "the spine is on the left (0) or the right (1)"),
    ],
    "perspective": [
        ("perspective", "degrees", -70, 70, 0, "tilt of the page away from the camera"),
        ("perspective_axis", "degrees", -180, 180, 0, "axis of the tilt: at 0 the top recedes"),
    ],
    "light": [("light", "share", 0, 1, 0, "light lost at the darkest corner")],
    "motion": [
        ("motion", "mm", 0, 5, 0, "distance that the page moves during the exposure"),
        ("motion_angle", "degrees", -180, 180, 0, "its direction: 0 is along the lines"),
    ],
    "baird": [
        ("size", "pt", 2, 72, 10, "size of the text"),
        ("resn", "ppi", 30, 1200, 300, "resolution of the output"),
        ("skew", "degrees", -180, 180, 0, "rotation, anticlockwise"),
        ("xscl", "factor", 0.1, 5, 1, "horizontal scale"),
        ("yscl", "factor", 0.1, 5, 1, "vertical scale"),
        ("xoff", "px", -100, 100, 0, "shift to the right"),
        ("yoff", "px", -100, 100, 0, "shift downward"),
        ("jitt", "px", 0, 5, 0, "σ of each sensor's displacement from the grid"),
        ("blur", "px", 0, 10, 0, "σ of the Gaussian point-spread function"),
        ("sens", "intensity", 0, 1, 0, "σ of each sensor's noise"),
        ("thrs", "intensity", 0, 1, 0.5, "threshold, from 0 (white) to 1 (black); grey if unset"),
    ],
    "kanungo": [
        ("alpha0", "probability", 0, 1, 0, "α₀: ink flips with probability α₀·exp(−α·d²) + η"),
        ("alpha", "1/px²", 0, 20, 1.5, "α: how fast that falls with the distance d from paper"),
        ("beta0", "probability", 0, 1, 0, "β₀: paper flips with probability β₀·exp(−β·d²) + η"),
        ("beta", "1/px²", 0, 20, 1.5, "β: how fast that falls with the distance d from ink"),
        ("eta", "probability", 0, 1, 0, "η: flips anywhere"),
        ("closing", "px", 0, 15, 0, "diameter k of the disk that then closes the ink"),
    ],
    "jpeg": [("jpeg", "quality", 1, 100, 100, "JPEG quality; 100 is left uncompressed")],
}
_WHOLE = {"copies", "fax", "curl_side", "closing", "jpeg"}
_PHYSICAL = ("bleed", "copies", "fax", "curl", "motion")
"""The defects whose models have lengths in mm. The rest are in pixels, degrees or shares."""
_FAX_MODES = {"fine": "1", "196": "1", "standard": "2", "98": "2"}
_NEEDS = {"alpha": "alpha0", "beta": "beta0"}

BUILT_IN: Mapping[str, Parameter] = {
    row[0]: Parameter(
        *row,
        defect=defect,
        needs=defect if row[0].startswith(f"{defect}_") else _NEEDS.get(row[0], ""),
        whole=row[0] in _WHOLE,
    )
    for defect, rows in _DECLARED.items()
    for row in rows
}
_known = dict(BUILT_IN)


def parameters() -> Mapping[str, Parameter]:
    """The built-in parameters in the order of the chain, then those of users' defects."""
    return MappingProxyType(_known)


def parameter(name: str) -> Parameter:
    if name not in _known:
        raise unknown("defect parameter", name, _known)
    return _known[name]


def declare(declared: Parameter) -> None:
    _known[declared.name] = declared


def check_defects(defects: Mapping[str, object]) -> dict[str, Value]:
    """The same defects, each a float in its range or a distribution in its standard spelling."""
    parsed = {name: parse_defect(name, value) for name, value in defects.items()}
    return {name: v if isinstance(v, float) else str(v) for name, v in parsed.items()}


def check_complete(names: Collection[str]) -> None:
    """Refuse a parameter that would silently do nothing for want of another."""
    for name in names:
        if (needed := parameter(name).needs) and needed not in names:
            raise EvalkitError(f"{name} has no effect alone: set {needed} too")


def needing_resolution(defects: Mapping[str, Value]) -> list[str]:
    """Those of the defects that cannot act without knowing how large a pixel is."""
    return [
        name
        for name, value in defects.items()
        if name == "resn"
        or (name in _PHYSICAL and parse_defect(name, value) != BUILT_IN[name].neutral)
    ]


def check_resolution(defects: Mapping[str, Value], image: str) -> None:
    """For an image of unknown resolution: refuse the defects that would have to guess it."""
    if names := needing_resolution(defects):
        raise DefectError(
            f"the resolution of {image} is unknown, and {names[0]} depends on it: give it in"
            " pixels an inch, such as --dpi 300, or dpi=300 in Python or a study's dataset"
        )


def parse_defect(name: str, value: object) -> float | Distribution:
    declared = parameter(name)
    text = str(value)
    if name == "fax":
        text = _FAX_MODES.get(text.strip().lower().removesuffix(".0"), text)
    try:
        parsed = parse_value(text)
    except EvalkitError as error:
        raise EvalkitError(f"{name}: {error}") from None
    if isinstance(parsed, Distribution) and parsed.per_symbol and declared.defect != "baird":
        raise EvalkitError(f"{name}: only Baird's parameters can be drawn for each symbol")
    for number in parsed.landmarks if isinstance(parsed, Distribution) else [parsed]:
        if not declared.low <= number <= declared.high:
            raise EvalkitError(
                f"{name}={value} is out of range: give {declared.low:g} to {declared.high:g}"
                f" ({declared.unit}: {declared.meaning})"
            )
    return parsed


def parse_settings(settings: Iterable[str]) -> dict[str, list[Value]]:
    """The values in each `NAME=V[,V...][,NAME=...]`. A distribution's commas do not split it."""
    found: dict[str, list[Value]] = {}
    for setting in (each for given in settings for each in re.split(r",(?=\s*\w+\s*=)", given)):
        name, equals, listed = (part.strip() for part in setting.partition("="))
        if not equals:
            raise EvalkitError(f"write a setting as NAME=VALUE, such as blur=1.5, not {setting!r}")
        if name in found:
            raise EvalkitError(f"{name} is set twice: keep one setting")
        values = re.split(r",(?![^()]*\))", listed)
        found[name] = [check_defects({name: value})[name] for value in values]
    return found


def draw_defects(defects: Mapping[str, object], seed: int) -> dict[str, Value]:
    """The values that one page gets. Distributions for each symbol are left as they are."""
    check_complete(defects)
    drawn: dict[str, Value] = {}
    for name, value in defects.items():
        parsed = parse_defect(name, value)
        if not isinstance(parsed, Distribution):
            drawn[name] = _confined(parameter(name), parsed)
        else:
            drawn[name] = str(parsed) if parsed.per_symbol else _draws(name, parsed, seed, 1)[0]
    return drawn


def draw(name: str, value: object, seed: int, count: int) -> list[float]:
    """Draws of one parameter, which do not depend on what else is set."""
    parsed = parse_defect(name, value)
    if isinstance(parsed, Distribution):
        return _draws(name, parsed, seed, count)
    return [parsed] * count


def _draws(name: str, distribution: Distribution, seed: int, count: int) -> list[float]:
    declared, random = parameter(name), Random(derive_seed(seed, name))
    return [_confined(declared, distribution.draw(random)) for _ in range(count)]


def _confined(declared: Parameter, value: float) -> float:
    value = min(max(value, declared.low), declared.high)
    return float(int(value + 0.5) if declared.whole else value)


class Levels(dict[str, float]):
    """The parameters that are set for one page. Any other reads as its neutral value."""

    def __missing__(self, name: str) -> float:
        return parameter(name).neutral

    def acts(self, defect: str) -> bool:
        """Whether a step of the chain has anything to do."""
        return any(
            each.defect == defect and not each.needs and self[each.name] != each.neutral
            for each in map(parameter, self)
        )
