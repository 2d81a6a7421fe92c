"""The built-in defect parameters as reports name them, for readers who will never type them."""

from typing import NamedTuple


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
