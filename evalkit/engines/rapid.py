"""RapidOCR, on the models that its wheel carries. It never downloads."""

from __future__ import annotations

import unicodedata
from collections.abc import Mapping
from importlib import metadata
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path
from typing import Any, NoReturn

from evalkit.engines.base import Engine, Offers, convert, with_defaults
from evalkit.engines.ink import bounds, ink_of, is_level_line
from evalkit.engines.words import from_lines
from evalkit.errors import EvalkitError
from evalkit.records import Box, Document, Pixels, Raster, Unit, Word
from evalkit.support.output import digest

_SETTINGS = {
    "Global.log_level": "critical",
    # By default it drops unsure lines, which would bend the error-reject curve.
    "Global.text_score": 0.0,
    "Global.use_cls": False,
    # Its own resizing raises on a long thin image, so `_detect` does it.
    "Global.use_preprocess_img": False,
    "Det.limit_type": "max",
    "Det.limit_side_len": 2000,
    "Rec.rec_batch_num": 1,
    "EngineConfig.onnxruntime.intra_op_num_threads": 1,
    "EngineConfig.onnxruntime.inter_op_num_threads": 1,
    "EngineConfig.onnxruntime.enable_cpu_mem_arena": True,
}
_SHORTEST_SIDE = 32


class RapidOcr(Engine):
    advice = "install it with `pip install rapidocr onnxruntime`"

    def __init__(self, options: Mapping[str, Any]) -> None:
        chosen = with_defaults(options, detect=None, max_side=2000, det_model="", rec_model="")
        self._detects = chosen["detect"]
        if self._detects is not None:
            self._detects = convert("detect", self._detects, bool)
        self._longest_side = chosen["max_side"]
        if self._longest_side < _SHORTEST_SIDE:
            raise EvalkitError(f"max_side must be at least {_SHORTEST_SIDE}")
        package = find_spec("rapidocr")
        if not package or not package.origin or not find_spec("onnxruntime"):
            raise EvalkitError(f"RapidOCR is not installed: {self.advice}")
        bundled = Path(package.origin).parent / "models"
        self._models = [_model(kind, chosen[f"{kind}_model"], bundled) for kind in ("det", "rec")]
        self.version = f"{metadata.version('rapidocr')}, models {digest(*self._models)}"
        if chosen["rec_model"]:  # The bundled model has no right-to-left letters.
            self.stamp = "logical order"

    def offers(self, unit: Unit = "page") -> Offers:
        return {"max_side": (2000, 1000, 3000)} if unit == "page" else {"detect": (True, False)}

    def load(self) -> None:
        import numpy as np
        from rapidocr import RapidOCR
        from rapidocr.utils.download_file import DownloadFile

        DownloadFile.run = _refuse_download
        settings = _SETTINGS | {
            "Det.model_path": str(self._models[0]),
            "Rec.model_path": str(self._models[1]),
            "Det.limit_side_len": self._longest_side,
        }
        self._ocr = RapidOCR(params=settings)
        # Each model loads on its first use.
        blank = np.full((_SHORTEST_SIDE, _SHORTEST_SIDE), 255, np.uint8)
        self._call(blank, detect=True)
        self._call(blank, detect=False)

    def answer(self, raster: Raster, unit: Unit) -> Document:
        pixels = raster.pixels
        if self._detects or (self._detects is None and unit == "page"):
            return from_lines(self._detect(pixels), "line")
        if (ink := ink_of(pixels)) is None:
            return Document()
        # Detection takes twice as long as recognition, and adds nothing to a level line. Without
        # it, though, a line skewed by 2 degrees loses a third of its characters.
        if self._detects is False or unit == "char" or is_level_line(ink):
            return from_lines(self._recognise(pixels, bounds(ink)), "line")
        return from_lines(_side_by_side(self._detect(pixels)), "line")

    def _call(self, pixels: Pixels, detect: bool) -> Any:
        from PIL import Image

        # It would take an array as BGR. An argument stays in force, so each call gives it.
        return self._ocr(Image.fromarray(pixels).convert("RGB"), use_det=detect)

    def _recognise(self, pixels: Pixels, box: Box) -> list[list[Word]]:
        """Without the margins, since the recogniser scales whatever it is given to one height."""
        result = self._call(pixels[box[1] : box[3], box[0] : box[2]], detect=False)
        if not result.txts:
            return []
        return [[Word(_logical(result.txts[0]), box, float(result.scores[0]))]]

    def _detect(self, pixels: Pixels) -> list[list[Word]]:
        import cv2
        import numpy as np

        height, width = pixels.shape[:2]
        scale = min(1.0, self._longest_side / max(height, width))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA) if scale < 1 else pixels
        padding = [(0, max(0, _SHORTEST_SIDE - side)) for side in small.shape[:2]]
        padded = np.pad(small, padding + [(0, 0)] * (small.ndim - 2), constant_values=255)
        result = self._call(padded.astype(np.uint8), detect=True)
        if not getattr(result, "txts", None):
            return []
        found = []
        # Only the scores of lines are used: those that it gives for words are misplaced.
        for corners, text, score in zip(result.boxes, result.txts, result.scores, strict=True):
            corners = np.clip(corners / scale, 0, (width, height)).round().astype(int)
            (left, top), (right, bottom) = corners.min(0).tolist(), corners.max(0).tolist()
            found.append([Word(_logical(text), (left, top, right, bottom), float(score))])
        return found


def _has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in text)


def _logical(text: str) -> str:
    """A model reads from the left. RapidOCR reorders in this way only if told of Arabic."""
    from rapidocr.utils.utils import reorder_bidi_for_display

    return str(reorder_bidi_for_display((text,))[0]) if _has_right_to_left(text) else text


def _side_by_side(found: list[list[Word]]) -> list[list[Word]]:
    """The pieces of one sloping line in reading order. RapidOCR orders them from the top."""
    pieces = sorted((word.box, word) for [word] in found if word.box)
    for (box, _), (following, _) in pairwise(pieces):
        if following[0] < (box[0] + box[2]) / 2:
            return found
    words = [word for _, word in pieces]
    backward = sum(len(word.text) for word in words if _has_right_to_left(word.text))
    return [words[::-1] if 2 * backward > sum(len(word.text) for word in words) else words]


def _model(kind: str, named: str, bundled: Path) -> Path:
    found = [Path(named).expanduser()] if named else sorted(bundled.glob(f"*_{kind}_*.onnx"))
    # Models that RapidOCR has fetched for other work lie in the same folder as its own.
    shipped = {file.name for file in metadata.files("rapidocr") or ()}
    for model in found:
        if model.is_file() and (named or not shipped or model.name in shipped):
            return model.absolute()
    raise EvalkitError(f"no model at {named or bundled}: set {kind}_model to an ONNX file")


def _refuse_download(*_: object) -> NoReturn:
    raise EvalkitError("this model needs a download: use one that holds its own character list")
