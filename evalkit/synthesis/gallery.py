"""Each defect at rising levels, side by side."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalkit.records import Pixels, Value
from evalkit.synthesis.distributions import format_value
from evalkit.synthesis.parameters import BUILT_IN, parameters
from evalkit.synthesis.typeset import typeset

Series = Sequence[Mapping[str, Value]]

_SAMPLE = "Quiet fog, 1926\nzebra & jackal"
_CELL_WIDTH, _FRAME_GREY = 380, 200


def _rising(name: str, *levels: Value, **others: Value) -> Series:
    return [{name: level, **others} for level in levels]


_SERIES: dict[str, Series] = {
    "bleed": _rising("bleed", 0.15, 0.35, 0.65),
    "copies": _rising("copies", 1, 5, 15),
    "fax": _rising("fax", 0, 1, 2),
    "contrast": _rising("contrast", 0.6, 0.3, 0.1),
    "curl": _rising("curl", 3, 8, 15, curl_width=30),
    "light": _rising("light", 0.3, 0.6, 0.9),
    "perspective": _rising("perspective", 15, 35, 55, perspective_axis=60),
    "motion": _rising("motion", 0.25, 0.5, 1),
    "size": _rising("size", 8, 6, 4),
    "resn": _rising("resn", 200, 150, 100, thrs=0.4),
    "skew": _rising("skew", 1, 4, 10),
    "xscl": _rising("xscl", 0.9, 0.7, 0.5),
    "yscl": _rising("yscl", 0.9, 0.7, 0.5),
    "xoff": _rising("xoff", *(f"normal(0,{spread})/symbol" for spread in (1, 2, 4))),
    "yoff": _rising("yoff", *(f"normal(0,{spread})/symbol" for spread in (1, 2, 4))),
    "jitt": _rising("jitt", 0.3, 0.8, 1.6, thrs=0.5),
    "blur": _rising("blur", 1, 2, 3),
    "sens": _rising("sens", 0.1, 0.2, 0.3, blur=1, thrs=0.5),
    "thrs": _rising("thrs", 0.15, 0.45, 0.65, blur=1.5),
    "alpha0": _rising("alpha", 1.5, 0.7, 0.3, alpha0=1),
    "beta0": _rising("beta", 1.5, 0.7, 0.3, beta0=1),
    "eta": _rising("eta", 0.01, 0.05, 0.15),
    "closing": _rising("closing", 2, 5, 8, beta0=1),
    "jpeg": _rising("jpeg", 30, 10, 2),
}


def series() -> dict[str, Series]:
    """What to show of each defect. A user's goes from its neutral value to its farther limit."""
    shown = dict(_SERIES)
    for name, declared in parameters().items():
        if name not in BUILT_IN:
            span = max(declared.low - declared.neutral, declared.high - declared.neutral, key=abs)
            shown[name] = _rising(name, *(declared.neutral + span * n / 4 for n in (1, 2, 3)))
    return shown


def picture(shown: Series) -> Pixels:
    """One cell for each setting, pixel for pixel, under a caption."""
    cells = []
    for defects in shown:
        caption = "  ".join(f"{name}={format_value(value)}" for name, value in defects.items())
        parts = [
            typeset(caption, font="DejaVu Sans", defects={"size": 4.5}).pixels,
            typeset(_SAMPLE, defects=defects, seed=2).pixels,
        ]
        width = max(_CELL_WIDTH, *(part.shape[1] for part in parts))
        cells.append(np.vstack([_padded(part, len(part), width) for part in parts]))
    height = max(map(len, cells))
    framed = [_padded(cell, height, cell.shape[1]) for cell in cells]
    return np.hstack([np.pad(cell, 1, constant_values=_FRAME_GREY) for cell in framed])


def _padded(pixels: Pixels, height: int, width: int) -> Pixels:
    room = (0, height - pixels.shape[0]), (0, width - pixels.shape[1])
    return np.pad(pixels, room, constant_values=255)
