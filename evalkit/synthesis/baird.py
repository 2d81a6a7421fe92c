"""Baird's model of a scanner: geometry, jittered sensors, blur, noise and threshold."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from evalkit.records import Pixels, Raster
from evalkit.stats.arrays import Array
from evalkit.synthesis.geometry import Placement, frame_with_paper, place
from evalkit.synthesis.optics import NORMAL_BY_BYTE, SHARPEST, Optics
from evalkit.synthesis.parameters import BUILT_IN, Levels
from evalkit.synthesis.sheet import (
    Sheet,
    channels,
    gaussian_noise,
    generator,
    grey_of,
    merged,
    paper_grey,
)

SENSOR_PARAMETERS = ("jitt", "sens", "thrs")
"""Those that act on single pixels, and so follow the symbols' cells if drawn for each symbol."""

_TILE_PIXELS, _TILE_HEIGHT, _TILE_WIDTH = 160_000, 320, 4096  # A tile stays in the cache.
_ROUNDING = 0.01  # grey levels, by which the filter may miss pure white


def scan(
    sheet: Sheet, levels: Levels, seed: int, symbols: Mapping[str, Sequence[float]] | None = None
) -> Raster:
    """What the scanner makes of a sheet. `symbols` has values for each of the sheet's cells."""
    dpi = levels.get("resn", sheet.dpi)
    zoom = dpi / sheet.dpi * levels["size"] / BUILT_IN["size"].neutral
    # All colours lie in one place and meet the same sensors, so no fringes appear.
    placement = place(grey_of(sheet.pixels), zoom, levels)
    scans = [
        _Scanner(replace(sheet, pixels=each), placement, zoom, levels, seed, symbols or {}).scan()
        for each in channels(sheet.pixels)
    ]
    return Raster(merged(scans), dpi)


class _Scanner:
    def __init__(
        self,
        sheet: Sheet,
        placement: Placement,
        zoom: float,
        levels: Levels,
        seed: int,
        symbols: Mapping[str, Sequence[float]],
    ) -> None:
        self.sheet, self.levels, self.seed = sheet, levels, seed
        self.symbols = {name: np.array(values, np.float32) for name, values in symbols.items()}
        paper = None if placement.beyond is None else paper_grey(sheet.pixels)
        self.placement = placement._replace(beyond=paper)
        if self.placement.beyond is not None and (levels["light"] or levels["curl"]):
            # One grey beyond a shaded sheet would draw an edge round it, which reads as ink.
            self.sheet = replace(sheet, pixels=frame_with_paper(sheet.pixels, sheet.dpi))
            self.placement = self.placement._replace(origin=self.placement.origin + 1, beyond=None)
        self.jitter = float(max(symbols.get("jitt", [levels["jitt"]])))
        self.resamples = (
            zoom != 1
            or self.jitter > 0
            or levels["blur"] >= SHARPEST
            or any(levels[name] for name in ("skew", "xoff", "yoff"))
            or any(levels[name] != 1 for name in ("xscl", "yscl"))
        )

    @cached_property
    def optics(self) -> Optics:
        return Optics(self.sheet, self.placement, self.levels["blur"], self.jitter)

    def scan(self) -> Pixels:
        if not (self.resamples or self.symbols or self.levels["sens"] or "thrs" in self.levels):
            return self.sheet.pixels.copy()
        width, height = self.placement.width, self.placement.height
        image = np.empty((height, width), np.uint8)
        # OpenCV cannot look up places in more than 32,767 columns of the finer image.
        longest = max(8, min(_TILE_WIDTH, int(3000 / np.abs(self.placement.inverse).max())))
        down = min(height, _TILE_HEIGHT, longest)
        across = min(_TILE_PIXELS // down, longest)
        for top in range(0, height, down):
            for left in range(0, width, across):
                rows = slice(top, min(top + down, height))
                columns = slice(left, min(left + across, width))
                image[rows, columns] = self._tile(rows, columns)
        return image

    def _tile(self, rows: slice, columns: slice) -> Array:
        rng = generator(self.seed, f"sensors {rows.start} {columns.start}")
        shape = rows.stop - rows.start, columns.stop - columns.start
        own = self._symbol_values(rows, columns)
        noise: Array | None = None
        if "sens" in own:
            noise = gaussian_noise(shape, 255, rng) * own["sens"]
        elif self.levels["sens"]:
            noise = gaussian_noise(shape, 255 * self.levels["sens"], rng)

        if self.resamples:
            seen = self._sense(rows, columns, own, rng)
        else:
            seen = self.sheet.pixels[rows, columns].astype(np.float32)
        grey = seen if isinstance(seen, np.ndarray) else np.full(shape, seen, np.float32)
        if noise is not None:
            grey += noise
        if "thrs" in own or "thrs" in self.levels:
            paper = grey >= 255 * (1 - own.get("thrs", self.levels["thrs"])) - _ROUNDING
            return np.negative(paper.view(np.uint8))  # In a byte, -1 is 255.
        return cv2.convertScaleAbs(cv2.threshold(grey, 0, 0, cv2.THRESH_TOZERO)[1])

    def _sense(
        self, rows: slice, columns: slice, own: Mapping[str, Array], rng: np.random.Generator
    ) -> Array | float:
        """The blurred sheet at each sensor."""
        optics, inverse = self.optics, self.placement.inverse
        corners = inverse @ [
            [columns.start, columns.stop, columns.start, columns.stop],
            [rows.start, rows.start, rows.stop, rows.stop],
        ]
        margin = optics.reach + 3 * self.jitter * np.abs(inverse).sum(axis=1)
        left, top = map(math.floor, corners.min(axis=1) + self.placement.origin - margin)
        right, bottom = map(math.ceil, corners.max(axis=1) + self.placement.origin + margin)
        view = optics.view(left, top, right, bottom)
        if not isinstance(view, np.ndarray):
            return view
        x, y = self._positions(rows, columns, optics.fineness, (left, top))
        if self.jitter:
            size = x.shape[0] * 2, x.shape[1]
            chance = rng.bit_generator.random_raw(math.ceil(x.size / 4)).view(np.uint8)
            deviates: Array = cv2.LUT(chance[: 2 * x.size].reshape(size), NORMAL_BY_BYTE)
            across, down = np.split(deviates, 2)
            if "jitt" in own:
                across, down = (each * own["jitt"] / self.jitter for each in (across, down))
            steps = inverse * optics.fineness * self.jitter
            for position, (by_across, by_down) in zip((x, y), steps.tolist(), strict=True):
                for deviate, step in ((across, by_across), (down, by_down)):
                    if step:
                        cv2.scaleAdd(deviate, step, position, position)
        return cv2.remap(view, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _positions(
        self, rows: slice, columns: slice, scale: float, corner: tuple[int, int] = (0, 0)
    ) -> list[Array]:
        """Where the sensors' centres fall in an image of the sheet, `scale` times as fine."""
        x = np.arange(columns.start, columns.stop) + 0.5
        y = np.arange(rows.start, rows.stop)[:, None] + 0.5
        starts = (self.placement.origin - corner) * scale - 0.5
        return [
            (by_x * x + start + by_y * y[0]).astype(np.float32)
            + (by_y * (y - y[0])).astype(np.float32)
            for (by_x, by_y), start in zip(self.placement.inverse * scale, starts, strict=True)
        ]

    def _symbol_values(self, rows: slice, columns: slice) -> dict[str, Array]:
        cells = self.sheet.cells
        if cells is None or not self.symbols:
            return {}
        x, y = self._positions(rows, columns, cells.shape[1] / self.sheet.pixels.shape[1])
        at = np.rint(y).astype(int).clip(0, cells.shape[0] - 1)
        owners = cells[at, np.rint(x).astype(int).clip(0, cells.shape[1] - 1)]
        return {name: values[owners] for name, values in self.symbols.items()}
