"""Real engines, against their own programs and against each way in which they can mislead."""

import random
import shutil
import subprocess
import sys
from functools import cache
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from evalkit.engines.base import EngineError
from evalkit.engines.ink import ink_of, is_level_line
from evalkit.engines.pictures import pnm
from evalkit.engines.registry import load_engine
from evalkit.engines.words import checked, from_lines
from evalkit.errors import EvalkitError
from evalkit.formats import hocr
from evalkit.formats.images import read_image
from evalkit.jobs.engines import check_engine
from evalkit.records import ImageFile, Raster, Sample, Word
from evalkit.scoring.score import score
from evalkit.synthesis.typeset import typeset
from tests.helpers import data, needs
from tests.running.fixtures import read

LINE = "Seven barges left the quay at 6 o'clock"
PAGE = f"{LINE}\nwith coal, rope & snake_oil for the mills\nand none came back before dark"
TESSERACTS = [pytest.param(n, marks=needs("tesseract")) for n in ("tesseract", "tesseract-cli")]
CLASSICS = [pytest.param(name, marks=needs(name)) for name in ("ocrad", "gocr")]
engine = cache(load_engine)


def line(**defects):
    return typeset(LINE, font="DejaVu Sans", defects=defects)


def page(**defects):
    return typeset(PAGE, font="DejaVu Sans", unit="page", defects=defects)


@pytest.mark.parametrize("name", [*TESSERACTS, *CLASSICS, "rapidocr"])
def test_every_engine_conforms(name):
    results = {check.name: check.result for check in check_engine(name)}
    assert "fail" not in results.values()
    assert results["a single pixel"] == results["a blank page"] == results["version"] == "pass"


@needs("tesseract")
@pytest.mark.parametrize("defects", [{}, {"blur": 1.5, "sens": 0.2, "thrs": 0.45}])
def test_tesseracts_program_gives_what_it_gives_directly(tmp_path, defects):
    raster = page(**defects)
    Image.fromarray(raster.pixels).save(tmp_path / "a.png", dpi=(300, 300))
    direct = subprocess.check_output(["tesseract", tmp_path / "a.png", "-"], text=True)
    assert engine("tesseract-cli").read(raster, "page").text.split() == direct.split()


@pytest.mark.parametrize("name", TESSERACTS)
def test_tesseract_gives_boxes_and_both_confidences_in_one_pass(name):
    raster = page()
    recognition = checked(engine(name).read(raster, "page"))
    assert recognition.text.split() == PAGE.split()
    assert recognition.text.splitlines()[0] == LINE
    assert all(w.confidence and w.character_confidences for w in recognition.words)
    unread = raster.pixels.copy()
    for left, top, right, bottom in (word.box for word in recognition.words):
        unread[top:bottom, left:right] = 255
    assert (unread < 128).sum() < 0.02 * (raster.pixels < 128).sum()


@needs("tesseract")
def test_the_version_says_which_tesseract_ran_and_with_what_model(tmp_path):
    pytest.importorskip("tesserocr")
    assert "(tesserocr)" in engine("tesseract").version
    assert "(program)" in engine("tesseract-cli").version
    script = "import sys; sys.modules['tesserocr'] = None; import evalkit; "
    script += "print(evalkit.list_engines()[0].version)"
    assert b"(program)" in subprocess.check_output([sys.executable, "-c", script])

    model = shutil.copy(engine("tesseract")._data / "eng.traineddata", tmp_path)
    assert load_engine(f"tesseract:tessdata={tmp_path}").version == engine("tesseract").version
    with open(model, "ab") as file:  # noqa: PTH123
        file.write(b"\0")
    assert load_engine(f"tesseract:tessdata={tmp_path}").version != engine("tesseract").version


@needs("tesseract")
def test_tesseract_is_told_each_images_resolution(monkeypatch):
    pytest.importorskip("tesserocr")
    library, pixels = engine("tesseract"), line().pixels
    for dpi in (600, 200):
        library.read(Raster(pixels, dpi), "line")
        assert f"scan_res {dpi} {dpi}" in library._api.GetHOCRText(0)

    parse = Mock(wraps=hocr.parse)
    monkeypatch.setattr(hocr, "parse", parse)
    engine("tesseract-cli").read(Raster(pixels, 600), "line")
    assert "scan_res 600 600" in parse.call_args.args[0]


@pytest.mark.parametrize("name", TESSERACTS)
def test_tesseracts_options_take_effect_or_are_refused(name):
    assert (
        load_engine(f"{name}:tessedit_char_whitelist=0123456789")
        .read(line(), "line")
        .text.strip()
        .isdigit()
    )
    for options, message in [
        ("lang=eng+xyz", "no language data for 'xyz'"),
        ("tessedit_char_whitlist=1", "unknown Tesseract variable"),
    ]:
        with pytest.raises(EvalkitError, match=message):
            load_engine(f"{name}:{options}")


@needs("tesseract")
@pytest.mark.parametrize("spec", ["tesseract-cli:psm=4", "cmd:tesseract {image} - --psm 4"])
def test_a_zone_file_beside_the_image_does_not_leak(tmp_path, spec):
    Image.fromarray(page().pixels).save(tmp_path / "image.png")
    (tmp_path / "image.uzn").write_text("0 0 20 20 Text\n")
    [outcome] = read(spec, [Sample("1", "", ImageFile(str(tmp_path / "image.png")), "1")]).values()
    assert score(PAGE, outcome.recognition.text).cer < 0.05


@pytest.mark.parametrize("name", CLASSICS)
@pytest.mark.parametrize("seed", range(2))
def test_ocrad_and_gocr_give_their_own_text_but_for_the_reject_mark(tmp_path, name, seed):
    raster = typeset(PAGE, unit="page", defects={"blur": 1.5, "sens": 0.15, "thrs": 0.5}, seed=seed)
    Image.fromarray(raster.pixels).save(tmp_path / "a.pgm")
    flags = ["-F", "utf8", "-l"] if name == "ocrad" else ["-f", "UTF8"]
    direct = subprocess.check_output([name, *flags, "-"], input=(tmp_path / "a.pgm").read_bytes())
    direct = direct.decode()
    text = checked(engine(name).read(raster, "page")).text
    assert "~" in text
    assert text.replace("~", "_").split() == direct.replace("~", "_").split()


@needs("gocr")
def test_gocr_may_leave_an_angle_bracket_unescaped():
    [raster] = read_image(data("real", "old-books/binarized_300dpi/minimum/tiff/a027.tiff"))
    direct = subprocess.check_output(["gocr", "-f", "UTF8", "-"], input=pnm(raster.pixels)).decode()
    text = engine("gocr").read(raster, "page").text
    assert "->" in text
    assert text.replace("~", "_").split() == direct.replace("~", "_").split()


@needs("tesseract", "ocrad", "gocr")
@pytest.mark.parametrize("name", ["tesseract-cli", "ocrad", "gocr"])
@pytest.mark.parametrize("byte", b" \n#")
def test_a_first_byte_that_looks_like_part_of_a_header_is_still_pixels(name, byte):
    grey = typeset("low tide").pixels.copy()
    bilevel = np.where(grey < 128, 0, 255).astype(np.uint8)
    grey[0, 0], bilevel[0, :8] = byte, 255 - 255 * np.unpackbits(np.uint8(byte))
    for pixels in (grey, bilevel):
        assert "tide" in engine(name).read(Raster(pixels, 300), "line").text


@needs("gocr")
def test_a_real_underscore_is_no_reject():
    assert "snake_o" in engine("gocr").read(page(), "page").text


def test_rapidocr_keeps_unsure_lines_and_gives_words_their_lines_score():
    rapid = engine("rapidocr")
    noisy = page(blur=3, sens=0.25, thrs=0.45)
    assert rapid._ocr.text_score == 0
    recognition = checked(rapid.read(noisy, "page"))
    assert recognition.confidence_level == "line"
    scores = iter(word.confidence for word in recognition.words)
    assert recognition.words
    for row in recognition.text.splitlines():
        assert len({next(scores) for _ in row.split()}) == 1


def test_rapidocr_reads_a_page_after_a_line_and_a_line_within_wide_margins():
    rapid = engine("rapidocr")
    wide = np.pad(line().pixels, 300, constant_values=255)
    assert score(LINE, rapid.read(Raster(wide), "line").text).cer < 0.05
    assert score(PAGE, rapid.read(page(), "page").text).cer < 0.05


def test_rapidocr_is_not_blamed_for_the_detection_that_level_lines_skip():
    assert is_level_line(ink_of(line(blur=1, sens=0.15, thrs=0.4).pixels))
    specks = np.pad(line().pixels, 100, constant_values=255)
    specks[::37, ::41] = 0
    for pixels in (line(skew=3).pixels, line(skew=-6).pixels, specks, page().pixels):
        assert not is_level_line(ink_of(pixels))
    assert score(LINE, engine("rapidocr").read(line(skew=-6), "line").text).cer < 0.05


def test_rapidocrs_boxes_are_on_the_page_that_it_shrank():
    large = np.pad(line().pixels, ((100, 10), (3000, 10)), constant_values=255)
    words = engine("rapidocr").read(Raster(large), "page").words
    assert words
    assert all(word.box[0] > 2950 and word.box[1] > 80 for word in words)


def test_rapidocr_runs_on_one_thread_and_cannot_download():
    from rapidocr.utils.download_file import DownloadFile

    options = engine("rapidocr")._ocr.text_rec.session.session.get_session_options()
    assert (options.intra_op_num_threads, options.inter_op_num_threads) == (1, 1)
    with pytest.raises(EvalkitError, match="needs a download"):
        DownloadFile.run(None)


@needs("tesseract")
@pytest.mark.parametrize("ending", ["-", "{output}", "{output} hocr", "- tsv", "{output} alto"])
def test_a_program_may_print_or_write_any_format(ending):
    recognition = load_engine(f"cmd:tesseract {{image}} {ending}").read(line(), "line")
    assert recognition.text.strip() == LINE
    assert bool(recognition.words) == (" " in ending)


def test_a_command_meets_no_shell_and_its_image_lies_alone():
    def said(command):
        return load_engine(f"cmd:{command}").read(line(), "line").text.split()

    assert said("echo '$HOME;' * {dpi} {unit} {image}")[:4] == ["$HOME;", "*", "300", "line"]
    assert said("""sh -c 'ls -A "$(dirname "$0")"' {image}""") == ["image.png"]
    with pytest.raises(EngineError, match="wrote none"):
        said("true {image} {output}")


def test_words_are_always_the_runs_of_the_text():
    chance = random.Random(0)
    for _ in range(300):
        texts = [
            "".join(chance.choices("ab \u00a0\n\u3000\x1c", k=chance.randrange(5)))
            for _ in range(4)
        ]
        words = [Word(text, None, 0.5, tuple(chance.random() for _ in text)) for text in texts]
        recognition = checked(from_lines([words[:2], words[2:]], "character"))
        assert [word.text for word in recognition.words] == " ".join(texts).split()
