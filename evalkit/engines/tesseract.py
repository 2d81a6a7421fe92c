"""Tesseract, kept loaded through tesserocr, or run as the user's own program."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from evalkit.engines.base import Engine, EngineError, Offers, convert, with_defaults
from evalkit.engines.pictures import packed_bits, png
from evalkit.engines.programs import find_program, run_program
from evalkit.engines.words import from_lines, spelt_as
from evalkit.errors import EvalkitError, unknown
from evalkit.records import Document, Raster, Unit, Word
from evalkit.support import shell
from evalkit.support.output import digest

_MODES: dict[Unit, int] = {"page": 3, "line": 7, "word": 8, "char": 10}
_OTHER_MODES: dict[Unit, tuple[int, ...]] = {
    "page": (6, 4, 11),
    "line": (13, 6),
    "word": (7, 13),
    "char": (8, 13),
}
_NO_LANGUAGES = ("osd", "equ")
_THRESHOLDS = (0, 1, 2)
"""Otsu's, Otsu's by tiles, and Sauvola's. Version 5 brought the choice."""
_LSTM_ONLY = 1
_READING_MODES = (1, *range(3, 14))
_TEXT_AND_HOCR = dict.fromkeys(
    ("tessedit_create_txt", "tessedit_create_hocr", "hocr_char_boxes"), "1"
)
_DATA_FOLDERS = (
    "usr/share/tesseract-ocr/*/tessdata",
    "usr/share/tess*/tessdata",
    "usr/share/tessdata",
    "usr/local/share/tessdata",
    "opt/homebrew/share/tessdata",
)
_INSTALLED_UNDER = ("%ProgramFiles%", "%ProgramFiles(x86)%", r"%LocalAppData%\Programs")
"""Where the installer for Windows puts it, without adding that to PATH."""


class TesseractProgram(Engine):
    advice = "install it with " + (
        "`winget install UB-Mannheim.TesseractOCR`"
        if shell.WINDOWS
        else "`apt install tesseract-ocr` or `brew install tesseract`"
    )

    def __init__(self, options: Mapping[str, Any]) -> None:
        # All of Tesseract's own variables have an underscore in their names.
        self._variables = {k: convert(k, v, str) for k, v in options.items() if "_" in k}
        ours = {key: value for key, value in options.items() if "_" not in key}
        chosen = with_defaults(ours, lang="eng", psm=-1, oem=3, tessdata="")
        self._language, self._mode, self._oem = chosen["lang"], chosen["psm"], chosen["oem"]
        if "psm" in options and self._mode not in _READING_MODES:
            raise EvalkitError(f"psm must be 1 or from 3 to 13, not {self._mode}")
        if self._oem not in range(4):
            raise EvalkitError(f"oem must be from 0 to 3, not {self._oem}")
        program = self._identify()
        self._data = Path(chosen["tessdata"] or _find_data(self.advice)).expanduser().absolute()
        models = [self._model(language) for language in self._language.split("+")]
        # Word lists and patterns change the output as a model does.
        lists = [Path(v) for k, v in self._variables.items() if k.endswith("_file")]
        model = digest(*models, *filter(Path.is_file, lists))
        self.version = f"{program}, {self._language} {model}"
        if self._language != "eng":
            self.stamp = "own text"

    def _identify(self) -> str:
        printed = run_program([find_program(_program(), self.advice), "--version"])
        return f"{printed.decode().split()[1]} (program)"

    def _model(self, language: str) -> Path:
        if (model := self._data / f"{language}.traineddata").is_file():
            return model
        found = ", ".join(self._installed())
        how = (
            "run the installer again"
            if shell.WINDOWS
            else f"`apt install tesseract-ocr-{language}`"
        )
        raise EvalkitError(
            f"no language data for '{language}' in {self._data}, which has {found or 'none'}: "
            f"install it ({how}), or set tessdata=FOLDER"
        )

    def _installed(self) -> list[str]:
        return sorted(path.stem for path in self._data.glob("*.traineddata"))

    def offers(self, unit: Unit = "page") -> Offers:
        languages = [name for name in self._installed() if name not in _NO_LANGUAGES]
        offers: dict[str, Any] = {
            "lang": sorted(languages, key=lambda name: name != "eng"),
            "psm": (_MODES[unit], *_OTHER_MODES[unit]),
        }
        if not re.match(r"v?[34]\.", self.version):
            offers["thresholding_method"] = _THRESHOLDS
        return offers

    def _mode_for(self, unit: Unit) -> int:
        return int(self._mode) if self._mode >= 0 else _MODES[unit]

    def load(self) -> None:
        import numpy as np

        if self._variables:
            listed = run_program([_program(), "--tessdata-dir", self._data, "--print-parameters"])
            known = re.findall(r"^(\w+)\t", listed.decode(errors="replace"), re.MULTILINE)
            for name in self._variables.keys() - known:
                raise unknown("Tesseract variable", name, known)
        try:
            self.answer(Raster(np.full((32, 32), 255, np.uint8)), "line")
        except EngineError as error:
            raise EvalkitError(f"it cannot start with these options: {error}") from None

    def answer(self, raster: Raster, unit: Unit) -> Document:
        from evalkit.formats import hocr

        flags = ["--tessdata-dir", self._data, "--psm", self._mode_for(unit), "--oem", self._oem]
        if raster.dpi:
            flags += ["--dpi", round(raster.dpi)]
        for name, value in (self._variables | _TEXT_AND_HOCR).items():
            flags += ["-c", f"{name}={value}"]
        # Alone in its folder, since Tesseract would take its zones from a .uzn file beside it.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            image, result = Path(folder, "image.png"), Path(folder, "result.hocr")
            # Not PNM, of which it skips any first pixels whose bytes are those of white space.
            image.write_bytes(png(raster, one_bit=True))
            _recognise(str(image), str(result.with_suffix("")), self._language, [*map(str, flags)])
            # Version 4 ends each page with a form feed.
            text = result.with_suffix(".txt").read_text("utf-8").removesuffix("\f")
            return spelt_as(text, hocr.parse(result.read_text("utf-8")).document(as_listed=True))


class TesseractLibrary(TesseractProgram):
    def _identify(self) -> str:
        import tesserocr

        return f"{tesserocr.tesseract_version().split()[1]} (tesserocr)"

    def load(self) -> None:
        import tesserocr

        try:
            self._api = tesserocr.PyTessBaseAPI(
                path=str(self._data), lang=self._language, oem=self._oem, variables=self._variables
            )
        except RuntimeError:
            raise EvalkitError(
                f"it cannot load '{self._language}' from {self._data} with oem={self._oem}: the "
                "file is damaged, or lacks the legacy model that oem 0 and 2 need"
            ) from None
        for name in self._variables:
            if self._api.GetVariableAsString(name) is None:
                raise EvalkitError(
                    f"unknown Tesseract variable '{name}': see `tesseract --print-parameters`"
                )

    def answer(self, raster: Raster, unit: Unit) -> Document:
        api, pixels = self._api, raster.pixels
        height, width = pixels.shape[:2]
        if api.GetIntVariable("tessedit_ocr_engine_mode") != _LSTM_ONLY:
            api.ClearAdaptiveClassifier()  # The legacy engine would learn from the last image.
        api.SetPageSegMode(self._mode_for(unit))
        if (bits := packed_bits(pixels)) is not None:
            api.SetImageBytes(bits.tobytes(), width, height, 0, bits.shape[1])
        else:
            depth = 1 if pixels.ndim == 2 else 3
            api.SetImageBytes(pixels.tobytes(), width, height, depth, width * depth)
        if raster.dpi:
            api.SetSourceResolution(round(raster.dpi))
        if not api.Recognize():
            raise EngineError("Tesseract could not recognise the image")
        return spelt_as(api.GetUTF8Text().rstrip(), from_lines(self._lines(), "character"))

    def _lines(self) -> list[list[Word]]:
        from tesserocr import RIL

        lines: list[list[Word]] = [[]]
        cursor = self._api.GetIterator()
        more = cursor is not None
        while more:
            if cursor.IsAtBeginningOf(RIL.TEXTLINE):
                lines.append([])
            box, confidence = cursor.BoundingBox(RIL.WORD), _fraction(cursor.Confidence(RIL.WORD))
            text, each = "", []
            while more:
                symbol = _symbol(cursor, RIL.SYMBOL)
                text += symbol
                each += [_fraction(cursor.Confidence(RIL.SYMBOL))] * len(symbol)
                more = cursor.Next(RIL.SYMBOL)
                if cursor.IsAtBeginningOf(RIL.WORD):
                    break
            lines[-1].append(Word(text, box, confidence, tuple(each)))
        return lines


def _program() -> str:
    """Its name if it is on PATH, or else where it was installed."""
    if shell.WINDOWS and not shutil.which("tesseract"):
        folders = (Path(os.path.expandvars(place), "Tesseract-OCR") for place in _INSTALLED_UNDER)
        return shutil.which("tesseract", path=os.pathsep.join(map(str, folders))) or "tesseract"
    return "tesseract"


def _recognise(image: str, result: str, language: str, flags: list[str]) -> None:
    if shell.WINDOWS:  # There pytesseract can pass no flag with a space, as in Program Files.
        run_program([_program(), image, result, "-l", language, *flags])
        return
    import pytesseract

    try:
        pytesseract.pytesseract.run_tesseract(image, result, "", language, shlex.join(flags))
    except pytesseract.TesseractError as error:
        raise EngineError(f"exit status {error.status}: {error.message}") from None


def _symbol(cursor: Any, level: int) -> str:
    try:
        return str(cursor.GetUTF8Text(level))
    except RuntimeError:  # tesserocr's way of saying that there is no text.
        return ""


def _fraction(percent: float) -> float:
    return round(min(max(percent / 100, 0.0), 1.0), 5)


def _find_data(advice: str) -> str | Path:
    if named := os.environ.get("TESSDATA_PREFIX"):
        return Path(named, "tessdata") if Path(named, "tessdata").is_dir() else named
    if program := shutil.which(_program()):
        if shell.WINDOWS and (beside := Path(program).with_name("tessdata")).is_dir():
            return beside
        listed = run_program([program, "--list-langs"]).decode(errors="replace")
        if folder := re.search(r'"(.+)"', listed):
            return folder[1]
        try:
            run_program([program, "-l", "absent", "--print-parameters"])
        except EngineError as error:  # Version 4 names its folder only when a file is not there.
            if folder := re.search(r"data file (.+)/absent\.traineddata", str(error)):
                return folder[1]
    for pattern in _DATA_FOLDERS:
        if folders := sorted(Path("/").glob(pattern)):
            return folders[-1]
    raise EvalkitError(f"Tesseract's language data was not found: {advice}")


Tesseract = TesseractLibrary if find_spec("tesserocr") else TesseractProgram
