import subprocess
import sys

import numpy as np
import pytest

from evalkit.engines.identity import identify
from evalkit.engines.registry import available, installed_engines, load_engine
from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.jobs.engines import check_engine
from evalkit.records import Raster, Word
from tests.helpers import evalkit

RASTER = Raster(np.zeros((4, 6), np.uint8), 200)


@pytest.mark.parametrize(
    ("text", "label", "name", "options"),
    [
        ("tesseract", "tesseract", "tesseract", {}),
        (
            "sparse=tesseract:psm=11,lang=eng+deu",
            "sparse",
            "tesseract",
            {"psm": 11, "lang": "eng+deu"},
        ),
        ("m=cmd:myocr --mode=a,b {image}", "m", "cmd", {"command": "myocr --mode=a,b {image}"}),
        (
            "cmd:version=1.10,bin/x {image},format=hocr",
            "x",
            "cmd",
            {"version": "1.10", "command": "bin/x {image}", "format": "hocr"},
        ),
        (
            "openai:prompt=Read, then stop.,logprobs=false",
            "openai",
            "openai",
            {"prompt": "Read, then stop.", "logprobs": False},
        ),
        (
            "pack.mod:Reader:beam=2.5,digits=0123",
            "Reader",
            "pack.mod:Reader",
            {"beam": 2.5, "digits": "0123"},
        ),
        ("cmd:x {image}, version=2", "x", "cmd", {"command": "x {image}", "version": 2}),
        ("cmd:x {image} 'a,version=2'", "x", "cmd", {"command": "x {image} 'a,version=2'"}),
        ("a=dir/file.py:read", "a", "dir/file.py:read", {}),
    ],
)
def test_the_spec_syntax(text, label, name, options):
    [spec] = parse_engines([text])
    assert (spec.label, spec.name, spec.options) == (label, name, options)


def test_labels_are_unique():
    specs = parse_engines(["ocrad", "ocrad:scale=2", {"name": "gocr", "label": "ocrad-2"}])
    assert [spec.label for spec in specs] == ["ocrad", "ocrad-3", "ocrad-2"]
    assert parse_engines(specs) == specs
    for twice in (["ocrad", "ocrad"], ["a=ocrad", "a=gocr"]):
        with pytest.raises(EvalkitError, match="named twice"):
            parse_engines(twice)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("tesserakt", "did you mean 'tesseract'"),
        ("tesseract:psm", "option=value"),
        ("tesseract:pms=3", "unknown option 'pms'"),
        ("tesseract:psm=high", "whole number"),
        ("tesseract:psm=2", "psm must be"),
        ("rapidocr:rec_model=none.onnx", "no model at none.onnx"),
        ("cmd:no-such-ocr {image}", "'no-such-ocr' was not found"),
        ("cmd:cat", "must take the {image}"),
        ("cmd:cat {image} | tr a b", r"'\|' needs a shell"),
        ("cmd:cat {image}>out", "'>' needs a shell"),
        ("cmd:cat {image} 2>/dev/null", "'2>' needs a shell"),
        ("cmd:cat < {image}", "'<' needs a shell"),
        ("cmd:KEY=hush cat {image}", "'KEY=' needs a shell"),
        ("python ocr.py --lang=en {image}", "named with cmd:"),
        ("ocr.py", "ocr.py:read"),
        ("tesseract:psm=6,psm=7", "given twice"),
        ("cmd:cat '{image}", "No closing quotation"),
        ("cmd:format=hocrr,cat {image}", "did you mean 'hocr'"),
        ("no_such_module:read", "cannot import no_such_module"),
        ("json:lods", "did you mean 'loads'"),
        ("none.py:read", "no file none.py"),
        ({"name": lambda image, beam=1: "", "baem": 2}, "did you mean 'beam'"),
        (lambda image, model: "", "needs the option model"),
    ],
)
def test_a_mistake_is_named_before_any_work(spec, message):
    with pytest.raises(EvalkitError, match=message):
        load_engine(spec)


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("""sh -c 'echo "a=b,c" | tr a A' {image}""", "A=b,c"),
        ("\"sh -c 'echo whole' {image}\"", "whole"),
        (r"""sh -c 'echo "$1 $2 $3"' {image} '|' \> --marks=<>""", "| > --marks=<>"),
    ],
)
def test_quotes_in_a_command_are_honoured(command, printed):
    assert load_engine(f"cmd:{command}").read(RASTER, "line").text.strip() == printed


def test_no_and_off_are_false_to_a_python_engine():
    def engine(image, gpu=True):
        return repr(gpu)

    loaded = [load_engine({"name": engine, "gpu": word}) for word in ("no", "Off", "yes", "auto")]
    assert [e.read(RASTER, "line").text for e in loaded] == ["False", "False", "True", "'auto'"]


def test_faults_of_a_module_in_the_working_folder_are_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "json.py").write_text("def loads(image): return 'mine'")
    with pytest.raises(EvalkitError, match=r"hides your json\.py"):
        load_engine("json:loads")
    assert load_engine("json.py:loads").read(RASTER, "line").text == "mine"
    (tmp_path / "script.py").write_text("raise SystemExit(0)")
    with pytest.raises(EvalkitError, match=r"cannot import script\.py: SystemExit"):
        load_engine("script.py:read")


def test_a_report_sees_no_folder_and_no_secret(tmp_path):
    script, model = tmp_path / "ocr.py", tmp_path / "my models" / "a.bin"
    model.parent.mkdir()
    script.touch()
    model.touch()
    command = f"{sys.executable} {script} '{model}' --api-key hush TOKEN=hush "
    command += (
        "-H 'Authorization: Bearer hush' http://me:hush@127.0.0.1/a/b?key=hush -m=/opt/b {image}"
    )
    [program, function] = parse_engines(
        [f"cmd:{command}", {"name": lambda image, **_: "", "api_key": "hush", "model": str(model)}]
    )
    shown = identify(program).info.options["command"]
    assert not any(part in shown for part in ("hush", str(tmp_path), "models", "/opt", sys.prefix))
    assert all(part in shown for part in ("ocr.py", "a.bin", "--api-key", "{image}"))
    options = identify(function).info.options
    assert (options["api_key"], options["model"]) == ("[hidden]", "a.bin")


def test_an_objects_key_follows_its_state_and_not_its_process():
    script = """
from evalkit.engines.identity import identify
from evalkit.engines.spec import parse_engines
class Reader:
    version = "1"
    def __init__(self, beam): self.beam, self.letters = beam, set("abcdef")
    def read(self, image): return ""
def closure(beam): return lambda image: Reader(beam).read(image)
for engine in Reader(1), Reader(2), closure(1), closure(2), Reader(1).read, Reader(2).read:
    print(identify(parse_engines([engine])[0]).key)
"""
    first, second = (subprocess.check_output([sys.executable, "-c", script]) for _ in range(2))
    assert first == second
    assert len(set(first.split())) == 6


def test_a_function_gets_what_it_asks_for_and_cannot_spoil_the_pixels():
    def read(image, dpi, unit, prefix=""):
        image.paste(255, (0, 0, 6, 4))
        return [Word(f"{prefix + unit} {dpi}", np.array([0, 0, 2.2, 3]), np.float32(0.5))]

    recognition = load_engine({"name": read, "prefix": 1}).read(RASTER, "line")
    assert recognition.words == (Word("1line", (0, 0, 2, 3), 0.5), Word("200", (0, 0, 2, 3), 0.5))
    assert (recognition.text, recognition.confidence_level) == ("1line 200", "word")
    assert not RASTER.pixels.any()


def test_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "acme_ocr.py").write_text(
        "class Acme:\n version = '7'\n def read(self, image): return str(image.size)"
    )
    (tmp_path / "acme-1.dist-info").mkdir()
    (tmp_path / "acme-1.dist-info" / "METADATA").write_text("Name: acme\nVersion: 1")
    (tmp_path / "acme-1.dist-info" / "entry_points.txt").write_text(
        "[evalkit.engines]\nacme = acme_ocr:Acme"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert ("acme", True, "7", "") in available()
    assert load_engine("acme").read(RASTER, "line").text == "(6, 4)"


def test_with_no_programs_the_list_says_how_to_get_them(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    assert installed_engines() == ["rapidocr"]
    listed = evalkit("engines").stdout
    assert all(f"apt install {name}" in listed for name in ("tesseract-ocr", "ocrad", "gocr"))


def test_the_conformance_check_finds_what_is_wrong():
    class Sloppy:
        calls = 0

        def read(self, image):
            self.calls += 1
            assert image.mode == "L"
            return [Word(f"word{self.calls}", (50, 0, 10, 10))]

    failed = {check.name for check in check_engine(Sloppy) if check.result == "fail"}
    assert {"a line", "colour", "repeatable", "boxes"} <= failed
    assert "a single pixel" not in failed
    assert "exit status 1" in evalkit("engines", "--check", "cmd:false {image}", status=1).stdout
