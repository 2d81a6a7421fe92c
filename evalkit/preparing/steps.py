"""The steps that a chain can name, and the values that each takes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Kind(NamedTuple):
    usual: float | str | None = None
    """Its value where none is given. None if it takes none."""
    limits: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    version: int = 1
    """Raise it whenever the step comes to give other pixels, so that no older read is reused."""


STEPS = {
    "invert": Kind(),
    "flatten": Kind(version=2),
    "denoise": Kind("median", choices=("median", "gaussian")),
    "deskew": Kind(),
    "scale": Kind(2, (0.1, 8)),
    "sharpen": Kind(1, (0.1, 5)),
    "threshold": Kind("otsu", choices=("otsu", "sauvola")),
    "pad": Kind(20, (1, 1000)),
}
"""Each is the function of that name in `filters` or `moves`."""

OFFERED: Mapping[str, Sequence[str]] = {
    "invert": ("invert",),
    "flatten": ("flatten",),
    "denoise": ("denoise:median", "denoise:gaussian"),
    "deskew": ("deskew",),
    "scale": ("scale:0.5", "scale:1.5", "scale:2"),
    "sharpen": ("sharpen",),
    "threshold": ("threshold:otsu", "threshold:sauvola"),
    "pad": ("pad",),
}
"""The forms of each step that are worth a search, in the order in which to chain them."""
