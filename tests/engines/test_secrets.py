import base64
import functools
import hashlib
import json
import random
import string
import sys
from urllib.parse import quote

import pytest
from PIL import Image

from evalkit import run
from evalkit.engines.identity import identify
from evalkit.engines.programs import TAIL, describe_exit
from evalkit.engines.registry import load_engine
from evalkit.engines.scrubbing import discreet, scrub
from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.jobs.paths import as_run
from evalkit.records import Document, Word
from tests.helpers import evalkit
from tests.running.fixtures import numbered

WAYS = [
    "-k {}",
    "-k{}",
    "--auth {}",
    "--licence={}",
    "-H 'Authorization: Token {}'",
    "-b 'session={}; theme=dark'",
    "'https://ocr.invalid/read?sig={}&page=1'",
    "https://ocr.invalid/{}/read",
    "https://me:{}@ocr.invalid",
    """-d '{{"pin": "{}"}}'""",
    "-F 'file=@{{image}};code={}'",
    "{}",
]
CHATTY = """
import os, sys
from PIL import Image
width = Image.open(sys.argv[-1]).width
if width == 2:
    sys.exit(f"refused {sys.argv[1:-1]} with {os.environ['OCR_LICENCE']}")
print(f"image {width}", sys.argv[2] if width == 3 else "")
"""
PLUGIN = """
import os
class Reader:
    def __init__(self, account, login): self.given = account, login
    version = "1+" + os.environ["OCR_LICENCE"]
    def read(self, image):
        if image.width == 2:
            raise RuntimeError(f"refused {self.given}")
        return f"image {image.width}"
"""


def made_up(count, length=20):
    draw = random.Random(length)
    return [
        "q7" + "".join(draw.choices(string.ascii_letters + string.digits, k=length - 2))
        for _ in range(count)
    ]


def shown(engine):
    return identify(parse_engines([engine])[0]).info.options


def anything(image, **options):
    return ""


def test_no_planted_secret_is_kept_or_shown(tmp_path, monkeypatch):
    *given, licence, account, login = secrets = made_up(len(WAYS) + 3)
    monkeypatch.setenv("OCR_LICENCE", licence)
    monkeypatch.setenv("EVALKIT_CACHE", str(tmp_path / "cache"))
    numbered(tmp_path / "images", 4)
    (tmp_path / "chatty.py").write_text(CHATTY)
    (tmp_path / "plug.py").write_text(PLUGIN)
    arguments = " ".join(way.format(secret) for way, secret in zip(WAYS, given, strict=True))
    command = f"cmd:version=1,{sys.executable} chatty.py {arguments} {{image}}"
    (tmp_path / "study.toml").write_text(
        f"engines = [{json.dumps(command)}, "
        f'{{name = "plug.py:Reader", account = "{account}", login = {{code = "{login}"}}}}]\n'
        '[[datasets]]\nimages = "images"'
    )
    run = evalkit("run", "study.toml", "--out", "out", cwd=tmp_path)
    rows = evalkit("export", "out", "--format", "jsonl", "--texts", cwd=tmp_path).stdout
    assert rows.count("refused") == 2
    files = [p for name in ("out", "cache") for p in (tmp_path / name).rglob("*") if p.is_file()]
    texts = {str(path): path.read_bytes().decode("latin-1") for path in files}
    texts |= {"terminal": run.stdout + run.stderr, "export": rows}
    assert not [(place, s) for place, text in texts.items() for s in secrets if s[:8] in text]
    assert "chatty.py -k [hidden] -k[hidden] --auth" in texts[str(tmp_path / "out" / "index.html")]


@pytest.mark.parametrize("secret", ["hunter", "4711", "p$-w_!d.", "a/b+c=" * 3, *made_up(1, 40)])
@pytest.mark.parametrize("way", WAYS)
def test_a_secret_is_taken_out_of_a_message_however_it_was_given(way, secret):
    specs = parse_engines([f"cmd:true {way.format(secret)} {{image}}"])
    for form in (secret, quote(secret, safe=""), secret.replace("/", r"\/")):
        message = scrub(f"exit status 1: no such account as '{form}' here", specs)
        assert message.startswith("exit status 1: no such account as '")
        assert "[hidden]" in message
        assert form[:6] not in message


def test_a_secret_is_known_by_a_part_or_in_another_form(monkeypatch):
    key, licence = made_up(2, 32)
    monkeypatch.setenv("OCR_LICENCE", f"Token {licence}")
    specs = parse_engines([f"cmd:true -u me:{key} {{image}}"])
    basic = base64.b64encode(f"me:{key}".encode()).decode().rstrip("=")
    for part in (key[:10], key[-10:], basic, licence):
        assert scrub(f"sent {part}…", specs) == "sent [hidden]…"
    assert describe_exit(1, f"{key} {'. ' * (TAIL // 2 - 3)}".encode()).endswith(
        "1: " + ". " * 296 + "."
    )


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ('no "/home/ann/my scans/1.tif" here', 'no "1.tif" here'),
        ("no '/home/ann/my scans/1.tif' or 'a/b'", "no '1.tif' or 'a/b'"),
        ("&quot;/home/ann/my scans/1.tif&quot;", "&quot;1.tif&quot;"),
        (r'"\/home\/ann\/1.tif", "a\n/home/ann/2.tif"', r'"1.tif", "a\n2.tif"'),
        ("file:/home/ann/1.tif path:/home/ann/2.tif", "1.tif path:2.tif"),
        (r"C:/Users/ann/1.tif D:\my scans\2.tif | \\nas\ann\3.tif", "1.tif 2.tif | 3.tif"),
        (r"{\"api_key\": \"abc\"}", r"{\"api_key\": [hidden]}"),
        ("<password>abc</password>", "<password>[hidden]</password>"),
        (r'<a b="9"/></c></d> https://e.org/f/g "https:\/\/e.org\/f" "\\alpha\\beta" 1/2/3', None),
    ],
)
def test_folders_and_marked_secrets_go_however_they_are_written(given, left):
    assert discreet(given) == (left or given)


class Echo:
    def __init__(self, account, form):
        self.account, self.form = account, form

    def read(self, image):
        self.last = "INV-2024-000123"
        text = f"{self.last} {self.account}"
        return [text, Document(text), list(map(Word, text.split()))][self.form]


@pytest.mark.parametrize("form", range(3))
def test_a_python_engines_answer_loses_its_key_and_no_more(tmp_path, form):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "a.gt.txt").write_text("tide")
    done = as_run(run(tmp_path, [Echo(*made_up(1), form)], out=tmp_path / "out", workers=1))
    [outcome] = done.outcomes(done.labels[0])
    assert outcome.recognition.text.strip() == "INV-2024-000123 [hidden]"


def test_what_an_object_was_made_with_is_taken_out():
    class Client:
        def __init__(self, account):
            self.account = account

        def read(self, image):
            return ""

    for engine in (
        Client("hunter2"),
        Client("hunter2").read,
        functools.partial(anything, a="hunter2"),
    ):
        assert scrub("no hunter2", parse_engines([engine])) == "no [hidden]"


def test_a_message_keeps_its_sense(monkeypatch):
    monkeypatch.setenv("COMMIT_MESSAGE", "Mend the model loader")
    monkeypatch.setenv("STAGE", "load")
    specs = parse_engines(["cmd:sh -c 'exit 3' -l eng {image}"])
    message = "exit status 3: the model for eng failed while loading"
    assert scrub(message, specs) == message


def test_what_is_known_to_be_harmless_is_shown():
    options = shown("cmd:format=hocr,true {image} -l eng --psm 4 --out={output} -v --dpi {dpi}")
    assert options == {
        "format": "hocr",
        "command": "true {image} -l eng --psm 4 --out={output} -v --dpi {dpi}",
    }
    options = shown("openai:url=http://127.0.0.1:8000/v1,model=qwen-vl,max_tokens=2048")
    assert options == {"url": "http://127.0.0.1:8000/v1", "model": "qwen-vl", "max_tokens": 2048}
    assert shown({"name": anything, "beam": 5, "gpu": True}) == {"beam": 5, "gpu": "true"}
    assert shown({"name": anything, "pin": 471108})["pin"] == "[hidden]"
    url = shown("openai:url=http://127.0.0.1/hunter2/v1?code=hunter2,model=m")["url"]
    assert url == "http://127.0.0.1/[hidden]/v1?[hidden]"


def test_a_value_can_be_named_as_public(monkeypatch):
    monkeypatch.setenv("REGION", "eu-west-1")
    command = "true --model large-v2 -k hunter2 --mode=fast stdout {image}"
    [named] = parse_engines([f"cmd:public=--model+--mode+stdout+REGION,{command}"])
    assert identify(named).info.options["command"] == command.replace("hunter2", "[hidden]")
    assert scrub("large-v2 eu-west-1 hunter2", [named]) == "large-v2 eu-west-1 [hidden]"
    assert identify(named).key == identify(parse_engines([f"cmd:{command}"])[0]).key
    table = {"name": lambda image, model: "", "model": "large-v2", "public": ["model"]}
    assert shown(table)["model"] == "large-v2"


def test_the_digest_tells_values_apart_and_is_slow_to_guess(monkeypatch):
    costs, scrypt = [], hashlib.scrypt

    def counted(*arguments, **cost):
        costs.append(128 * cost["n"] * cost["r"])
        return scrypt(*arguments, **cost)

    monkeypatch.setattr(hashlib, "scrypt", counted)
    pairs = ("4711 4712", "4711 4712", "4711 4713", "4712 4711")
    first, again, *others = (shown(f"cmd:true {pair} {{image}}") for pair in pairs)
    assert first == again
    assert first not in others
    assert min(costs) >= 32 * 2**20


def test_the_key_is_that_of_folders_already_written():
    options = {"model": "m", "url": "http://127.0.0.1:8000/v1"}
    facts = json.dumps([2, "openai", "", "", options]).encode()
    [spec] = parse_engines([{"name": "openai", **options, "retries": 1, "public": "url"}])
    assert identify(spec).first_key == hashlib.sha256(facts).hexdigest()[:16]


@pytest.mark.parametrize(
    "engine",
    [
        "cmd:KEY=hunter2 true {image}",
        {"name": "cmd", "command": ["true -k hunter2", "{image}"]},
        {"name": lambda image, beam=0.5: "", "beam": "hunter2"},
        ["cmd:true -k hunter2 {image}"],
    ],
)
def test_an_error_in_naming_an_engine_repeats_no_value(engine):
    with pytest.raises(EvalkitError) as raised:
        load_engine(engine)
    assert "hunter2" not in str(raised.value)
