"""Each adapter's text is its engine's own, in scripts with no spaces and from right to left."""

import os
import shutil
import subprocess
from dataclasses import replace
from functools import cache

import pytest
from PIL import Image

from evalkit.engines.pictures import pnm
from evalkit.engines.registry import load_engine
from evalkit.engines.tesseract import _find_data
from evalkit.engines.words import checked, spelt_as
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_document
from evalkit.formats.images import write_image
from evalkit.records import Recognition, Word
from evalkit.scoring.score import score
from evalkit.synthesis.typeset import typeset
from tests.helpers import needs

TEXTS = {
    "eng": ("DejaVu Sans", "Seven barges left the quay\nand none came back"),
    "jpn": (
        "Noto Sans CJK JP",
        "今日は天気が良いので、公園へ行きます。\n東京の OCR は昨年に始まりました。",
    ),
    "chi_sim": ("Noto Sans CJK SC", "人人生而自由，在尊严和权利上一律平等。\n北京大学研究中心"),
    "tha": ("Noto Serif Thai", "วันนี้อากาศดีมาก เราไปเดินเล่นที่สวน\nภาษาไทยเป็นภาษาราชการ"),
    "ara": ("Noto Naskh Arabic", "ذهب الولد إلى المدرسة في الصباح\nوعاد عام 2024 إلى البيت"),
    "heb+eng": ("DejaVu Sans", "הילד הלך לבית הספר בבוקר\nוקרא את Moby Dick בשנת 2024"),
}
engine = cache(load_engine)


def page(language, seed=0, **defects):
    font, text = TEXTS[language]
    try:
        raster = typeset(text, font=font, unit="page", defects=defects, seed=seed)
    except EvalkitError as error:
        pytest.skip(str(error))
    return replace(raster, pixels=raster.pixels[280:-280, 280:-280].copy())


def tesseract(name, language):
    try:
        return engine(f"{name}:lang={language},psm=6")
    except EvalkitError as error:
        pytest.skip(str(error))


def run_tesseract(folder, language, *formats):
    write_image(folder / "a.png", page(language))
    command = ["tesseract", "a.png", "a", "-l", language, "--psm", "6", "txt", *formats]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return (folder / "a.txt").read_text("utf-8").removesuffix("\f")


def lines(text):
    return [words for line in text.split("\n") if (words := line.split())]


def assert_lines_up(recognition, raster):
    assert checked(recognition).words
    assert all(word.confidence and word.character_confidences for word in recognition.words)
    unread = raster.pixels.copy()
    for left, top, right, bottom in (word.box for word in recognition.words):
        unread[top:bottom, left:right] = 255
    assert (unread < 128).sum() < 0.03 * (raster.pixels < 128).sum()


@needs("tesseract")
@pytest.mark.parametrize("language", TEXTS)
def test_the_tesseract_program(tmp_path, language):
    raster = page(language)
    recognition = tesseract("tesseract-cli", language).read(raster, "page")
    assert recognition.text == run_tesseract(tmp_path, language)
    assert score(TEXTS[language][1], recognition.text).cer < 0.1
    assert_lines_up(recognition, raster)


@needs("tesseract")
@pytest.mark.parametrize("language", TEXTS)
def test_tesserocr(language):
    tesserocr = pytest.importorskip("tesserocr")
    raster, adapter = page(language), tesseract("tesseract", language)
    with tesserocr.PyTessBaseAPI(path=str(adapter._data), lang=language, psm=6) as api:
        api.SetImage(Image.fromarray(raster.pixels))
        api.SetSourceResolution(300)
        own = api.GetUTF8Text()
    recognition = adapter.read(raster, "page")
    assert recognition.text == own.rstrip()
    assert score(TEXTS[language][1], recognition.text).cer < 0.1
    assert_lines_up(recognition, raster)
    assert bool(adapter.stamp) == (language != "eng")


@needs("tesseract")
@pytest.mark.parametrize("language", ["jpn", "chi_sim", "tha", "ara"])
def test_tesseracts_stored_files_are_spaced_nearly_as_its_text(tmp_path, language):
    tesseract("tesseract-cli", language)
    own = run_tesseract(tmp_path, language, "hocr", "tsv", "alto")
    for suffix in ("hocr", "tsv", "xml"):
        assert score(own, checked(read_document(tmp_path / f"a.{suffix}")).text).cer < 0.06


def test_a_run_has_the_boxes_and_confidences_of_its_parts():
    listed = (
        Word("今日", (0, 0, 20, 10), 0.9, (0.99, 0.98)),
        Word("は", (20, 1, 30, 12), 0.7, (0.97,)),
        Word("a", (40, 0, 45, 10), 0.8, (0.96,)),
    )
    found = spelt_as("今日は \u200ea\n", Recognition("今日 は a", listed, "character"))
    assert found.words == (
        Word("今日は", (0, 0, 30, 12), 0.7, (0.99, 0.98, 0.97)),
        Word("\u200ea", (40, 0, 45, 10), 0.8, (0.96, 0.96)),
    )


def test_the_data_of_a_tesseract_that_lists_no_folder_is_its_own(tmp_path, monkeypatch):
    """The script answers as Tesseract 4.1.1 does."""
    (tmp_path / "tesseract").write_text(
        '#!/bin/sh\n[ "$1" = --list-langs ] && echo "List of available languages (1):" && exit\n'
        'echo "Error opening data file /opt/my data/$2.traineddata" >&2; exit 1\n'
    )
    (tmp_path / "tesseract").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("TESSDATA_PREFIX", raising=False)
    assert _find_data("") == "/opt/my data"


@needs("ocrad", "gocr")
@pytest.mark.parametrize("command", ["ocrad -F utf8 -l -", "gocr -f UTF8 -"])
@pytest.mark.parametrize("language", ["eng", "jpn", "tha", "ara"])
@pytest.mark.parametrize("noise", [0, 0.19])
def test_ocrad_and_gocr_have_their_own_lines(command, language, noise):
    raster = page(language, blur=1.5, sens=noise, thrs=0.45)
    own = subprocess.check_output(command.split(), input=pnm(raster.pixels)).decode()
    text = checked(engine(command.split()[0]).read(raster, "page")).text
    assert lines(text.replace("~", "_")) == lines(own.replace("~", "_"))


@needs("ocrad")
@pytest.mark.parametrize("scale", [3, -2])
def test_ocrads_boxes_are_on_the_image_that_it_was_given(scale):
    raster = page("eng", size=14)
    plain, scaled = (
        engine(name).read(raster, "page") for name in ("ocrad", f"ocrad:scale={scale}")
    )
    assert scaled.words[0].box == pytest.approx(plain.words[0].box, abs=2)
    assert scaled.words[-1].box == pytest.approx(plain.words[-1].box, abs=2)
    assert engine(f"ocrad:scale={scale}").stamp != engine("ocrad").stamp


@pytest.mark.parametrize("language", ["eng", "jpn", "chi_sim"])
def test_rapidocr(language):
    raster, adapter = page(language), engine("rapidocr")
    own = adapter._ocr(Image.fromarray(raster.pixels).convert("RGB"), use_det=True).txts
    text = checked(adapter.read(raster, "page")).text
    assert lines(text) == lines("\n".join(own))
    assert score(TEXTS[language][1], text).cer < 0.1


@pytest.mark.parametrize("unit", ["line", "page"])
def test_rapidocr_gives_right_to_left_text_in_logical_order(tmp_path, unit):
    """No Arabic model is bundled, so the real one has its Greek capitals renamed."""
    from bidi.algorithm import get_display

    renamed = dict(zip("ΓΔΘΛΣΩ", "سلمنور", strict=True))
    model = shutil.copy(engine("rapidocr")._models[1], tmp_path / "arabic.onnx")
    data = model.read_bytes()
    for greek, arabic in renamed.items():
        data = data.replace(f"\n{greek}\n".encode(), f"\n{arabic}\n".encode())
    model.write_bytes(data)
    raster = typeset("ΣΩΛ ΓΔΘ", font="DejaVu Sans", unit=unit)
    seen = engine("rapidocr").read(raster, unit).text.translate(str.maketrans(renamed))
    adapter = load_engine(f"rapidocr:rec_model={model}")
    assert checked(adapter.read(raster, unit)).text == get_display(seen) != seen
    assert adapter.stamp != engine("rapidocr").stamp
