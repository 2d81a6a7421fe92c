"""Defects and their levels as reports name them, for readers who will never type them."""

from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.records import Value
from evalkit.synthesis.distributions import Distribution, parse_value
from evalkit.synthesis.parameters import parameters


class Plain(NamedTuple):
    name: str
    unit: str
    """Empty for a bare number."""
    phrase: str
    """What the defect is, and what a level means."""
    scale: float = 1
    """From the parameter's own unit to `unit`."""


def _share(name: str, phrase: str) -> Plain:
    return Plain(name, "%", phrase, 100)


_EDGE_PIXELS = "Roughly the share of the {} along letters' edges that turns to {}"
PLAIN = {
    "bleed": _share("show-through", "Ink from the back of the leaf; at 100% as dark as the text"),
    "bleed_blur": Plain("spread of show-through", "mm", "How far that ink spreads in the paper"),
    "bleed_cover": _share("extent of show-through", "The share of the back's words that show"),
    "copies": Plain("photocopying", "copies", "How many times it is copied, each from the last"),
    "fax": Plain("fax mode", "", "0 is not faxed, 1 is a fine fax, and 2 a standard, coarser one"),
    "contrast": _share("contrast", "What is left between ink and paper; 100% is unfaded"),
    "curl": Plain("page curl", "mm", "How far the page lifts off the glass at the spine"),
    "curl_width": Plain("width of the curl", "mm", "How much of the page lifts at the spine"),
    "curl_lens": Plain("lens distance", "mm", "From the lens to a curled page; nearer distorts"),
    "curl_lamp": Plain("lamp distance", "mm", "From the lamp to a curled page; nearer shades it"),
    "curl_blur": Plain("blur of the curl", "mm a mm", "Loss of focus for each mm that it lifts"),
    "curl_side": Plain("side of the spine", "", "0 is the left, and 1 the right"),
    "perspective": Plain("camera tilt", "°", "How far the page leans away from the camera"),
    "perspective_axis": Plain("direction of tilt", "°", "At 0° the top of the page leans away"),
    "light": _share("uneven light", "The share of the light that is lost at the darkest corner"),
    "motion": Plain("camera shake", "mm", "How far the page moves while it is photographed"),
    "motion_angle": Plain("direction of shake", "°", "At 0° it is along the lines"),
    "size": Plain("type size", "pt", "The size of the letters; a book's are about 10 pt"),
    "resn": Plain("resolution", "dpi", "The pixels to an inch of the page; 300 is usual"),
    "skew": Plain("skew", "°", "How far the page is turned, anticlockwise"),
    "xscl": _share("letter width", "Text squeezed or stretched sideways; 100% is as printed"),
    "yscl": _share("letter height", "Text squashed or stretched upward; 100% is as printed"),
    "xoff": Plain("sideways shift", "px", "How far the text moves to the right"),
    "yoff": Plain("downward shift", "px", "How far the text moves down"),
    "jitt": Plain("jitter", "px", "Ragged edges, by how far each pixel typically strays"),
    "blur": Plain("blur", "px", "Loss of focus, by how far a point typically spreads"),
    "sens": _share("noise", "Grain, by a pixel's typical error; 100% is white to black"),
    "thrs": _share(
        "ink threshold",
        "How dark a pixel must be to count as ink in a black-and-white scan; under 50% letters"
        " thicken, and over it they thin and break",
    ),
    "alpha0": _share("lost ink", _EDGE_PIXELS.format("ink", "paper") + ", before its fall-off"),
    "alpha": Plain("fall-off of lost ink", "", "The lower it is, the deeper letters are eaten"),
    "beta0": _share("spread ink", _EDGE_PIXELS.format("paper", "ink") + ", before its fall-off"),
    "beta": Plain("fall-off of spread ink", "", "The lower it is, the farther ink spreads"),
    "eta": _share("speckle", "The share of all pixels that swap between black and white"),
    "closing": Plain("filling in", "px", "Gaps in the ink up to this width are filled"),
    "jpeg": Plain("JPEG quality", "", "Lower makes smaller, blockier files; 100 is uncompressed"),
}


def plain(name: str) -> Plain:
    """A user's defect keeps its own words. Any other name, such as a field's, stays as it is."""
    if name in PLAIN:
        return PLAIN[name]
    if name not in parameters():
        return Plain(name, "", "")
    own = parameters()[name]
    meaning = "" if own.meaning == name else own.meaning.rstrip(".")
    return Plain(name, "" if own.unit == "level" else own.unit, meaning)


def plain_name(name: str) -> str:
    return plain(name).name


def plain_level(name: str, level: Value, *, unit: bool = True, digits: int = 3) -> str:
    """A level with its unit: "50%", "1.5 px", or for a distribution "1 to 2 px at random"."""
    said = plain(name)
    suffix = ""
    if unit and said.unit:
        suffix = said.unit if said.unit in ("%", "°") else f" {said.unit}"

    def figure(value: float) -> str:
        scaled = value * said.scale
        return f"{scaled:.0f}" if abs(scaled) >= 10 ** (digits - 1) else f"{scaled:.{digits}g}"

    try:
        parsed = parse_value(str(level))
    except EvalkitError:
        return str(level)
    if not isinstance(parsed, Distribution):
        return figure(parsed) + suffix
    joint = {"normal": " ± ", "uniform": " to ", "choice": " or "}[parsed.kind]
    each = " by letter" if parsed.per_symbol else ""
    return f"{joint.join(map(figure, parsed.arguments))}{suffix} at random{each}"


def plain_setting(name: str, level: Value) -> str:
    """Such as "ink threshold 50%"."""
    return f"{plain_name(name)} {plain_level(name, level)}"
