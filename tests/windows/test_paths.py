"""Paths, names and quoting as Windows has them. Most of it holds on any platform."""

import csv
import json
import ntpath
import shlex
import subprocess
import sys
from pathlib import Path, PureWindowsPath

import pytest
from PIL import Image

import evalkit
from evalkit.cli import bayes, run, score
from evalkit.cli.wildcards import expanded
from evalkit.corpus.manifests import read_manifest
from evalkit.engines.disclosure import Disclosure, without_folders
from evalkit.engines.scrubbing import scrub
from evalkit.engines.spec import as_spec, parse_engines
from evalkit.errors import EvalkitError
from evalkit.preparing.chain import parse_chain
from evalkit.report.repeating import _shareable
from evalkit.support import shell
from evalkit.support.output import claim_files, claim_folder
from evalkit.support.paths import portable_name
from evalkit.support.user_code import import_target

pytestmark = pytest.mark.windows


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(shell, "WINDOWS", True)


@pytest.mark.parametrize("file", [r"C:\ocr\mine.py", "d:/my ocr/mine.py", r"\\nas\ocr\mine.py"])
def test_a_drive_letter_is_part_of_the_file(file):
    [plain, named] = parse_engines([f"{file}:read", f"own={file}:read:size=2,prepare={file}:clean"])
    assert (plain.label, plain.name, plain.options) == ("read", f"{file}:read", {})
    assert (named.label, named.name, named.options["size"]) == ("own", f"{file}:read", 2)
    assert [step.name for step in parse_chain(named.options["prepare"])] == [f"{file}:clean"]
    command = as_spec(f"cmd:prepare={file}:clean,myocr {{image}}")
    assert command.options == {"prepare": f"{file}:clean", "command": "myocr {image}"}


def test_only_the_file_of_a_step_may_have_spaces():
    command = "myocr {image} --set a=1,version=2 --hook my.py:run"
    assert as_spec(f"cmd:{command}").options == {"command": command}


def test_a_user_name_is_harmless_only_where_the_system_sets_it(monkeypatch):
    monkeypatch.setenv("USERNAME", "svc-7731x")
    shown = "svc-7731x" if shell.WINDOWS else "[hidden]"
    assert scrub("svc-7731x", [as_spec("cmd:myocr {image}")]) == shown


@pytest.mark.parametrize("take", [as_spec, parse_chain, import_target])
def test_a_file_on_a_drive_without_its_function(take):
    with pytest.raises(EvalkitError, match=r"name .*function"):
        take(r"C:\ocr\mine.py")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\ocr\my.exe \\nas\m {image}", [r"C:\ocr\my.exe", r"\\nas\m", "{image}"]),
        (r'"C:\Program Files\a.exe" --to="D:\x y\"', [r"C:\Program Files\a.exe", "--to=D:\\x y\\"]),
        (r"'C:\my ocr\a.exe' C:\O'Neill\m ''", [r"C:\my ocr\a.exe", r"C:\O'Neill\m", ""]),
        (r'a "say \"it\" & #go"', ["a", 'say "it" & #go']),
        (shlex.join(["a", r"O'Neill \ \"", "{image}"]), ["a", r"O'Neill \ \"", "{image}"]),
    ],
)
def test_backslashes_in_a_command_are_kept(as_on_windows, command, words):
    assert shell.split(command) == words


def test_a_command_with_an_open_quote(as_on_windows):
    with pytest.raises(ValueError, match="closing"):
        shell.split(r'"C:\my ocr\a.exe {image}')


def test_words_are_quoted_for_powershell_and_cmd(as_on_windows):
    words = [
        r"C:\scans\é",
        "2%",
        "my scans\\",
        "psm=[4,6]",
        "a&b",
        "@x",
        "$HOME",
        'a "b"',
        "x$",
        "",
    ]
    quoted = r'''C:\scans\é 2% "my scans\\" "psm=[4,6]" "a&b" "@x" "`$HOME" "a ""b""" "x$" ""'''
    assert shell.join(words) == quoted
    assert shell.join_lines(["evalkit run", "--out x"]) == "evalkit run --out x"


def test_the_platforms_own_shell_gives_back_what_was_quoted():
    words = [r"C:\my scans\a", "b c\\", "x=cmd:a {image}", "a&b|c>d^e", "O'Neill", 'a "b" c']
    line = shell.join([sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))", *words])
    assert subprocess.check_output(line, shell=True).decode().strip() == ascii(words)


def test_only_paths_are_expanded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b[1]", "a[1]", "c"):
        Path(name).touch()
    words = ["--json", "*[1]", "--name-fields", "*", "--stopwords", "?", "no*", "$PATH%PATH%"]
    assert list(expanded(score.command, words)) == [
        *("--json", "a[1]", "b[1]", "--name-fields", "*", "--stopwords", "c", "no*", "$PATH%PATH%")
    ]
    assert list(expanded(run.command, ["?", "~/x"])) == ["c", f"{Path.home()}/x"]
    assert list(expanded(bayes.command, ["?", "7"])) == ["?", "7"]
    regex = ["--name-fields", "~/(?P<book>.)"]
    assert list(expanded(run.command, regex)) == regex


FORBIDDEN = ["CON", "nul.txt", "Com1 .gt.txt", "ab:c", "what?", "end.", "end ", 'a"<>|*']


def test_forbidden_names_are_escaped_and_others_kept():
    escaped = [portable_name(name) for name in FORBIDDEN]
    assert escaped[:6] == ["%43ON", "%6Eul.txt", "%43om1 .gt.txt", "ab%3Ac", "what%3F", "end%2E"]
    assert all(portable_name(name) == name for name in (*escaped, "console.txt", "é 1.a", "COM10"))


@pytest.mark.parametrize("name", FORBIDDEN)
def test_output_under_a_forbidden_name_is_refused(as_on_windows, tmp_path, name):
    for claim in (claim_files, claim_folder):
        with pytest.raises(EvalkitError, match="Windows does not allow"):
            claim(Path(f"{tmp_path}/{name}"))
        claim(tmp_path / ".." / "fine")


def test_truth_is_asked_for_under_names_that_every_platform_allows(tmp_path):
    names = ["CON", "a?", "Page", "page", "vol:1/aux", "x./y"]
    for number in range(len(names)):
        Image.new("L", (40, 40), number).save(tmp_path / f"{number}.png")
    rows = "".join(f"{number}.png,{name}\n" for number, name in enumerate(names))
    (tmp_path / "all.csv").write_text(f"image,sample\n{rows}", "utf-8")
    evalkit.census(tmp_path / "all.csv", out=tmp_path / "worklist.csv", pages=len(names))
    with (tmp_path / "worklist.csv").open(encoding="utf-8") as file:
        truths = [row["truth"] for row in csv.DictReader(file)]
    assert len({ntpath.normcase(truth) for truth in truths}) == len(names)
    assert {"truth/%43ON.txt", "truth/a%3F.txt", "truth/vol%3A1/%61ux.txt"} < {*truths}


def test_rows_on_several_drives_are_named_without_an_absolute_path(tmp_path):
    rows = [{"image": image, "text": "a"} for image in (r"C:\s\1.png", r"D:\s\1.png")]
    (file := tmp_path / "all.jsonl").write_text("\n".join(map(json.dumps, rows)), "utf-8")
    assert [entry.id for entry in read_manifest(file)] == ["C/s/1.png", "D/s/1.png"]


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (r"no model in C:\Users\Ann Lee\models\best", "no model in best"),
        (r"cannot open 'c:\\users\\ann\\m': denied", "cannot open 'm': denied"),
        (r"see d:\scans\1.tif", "see 1.tif"),
        (r"C:\Program Files (x86)\Tesseract-OCR/tessdata", "tessdata"),
        (r"f:\alpha\to\beta", r"f:\alpha\to\beta"),
    ],
)
def test_messages_lose_their_folders(said, shown):
    assert without_folders(said) == shown


def test_reports_keep_no_windows_path_on_any_platform():
    assert Disclosure(as_spec(r"tesseract:tessdata=D:\ann\best")).shown == {"tessdata": "best"}
    paths = [str(PureWindowsPath(r"C:\Users\ann\work", name)) for name in ("gt", "out/a")]
    assert _shareable({"paths": paths}, None)[0] == {"paths": ["gt", "out/a"]}
    assert _shareable({"paths": [*paths, r"D:\b"]}, None)[0] == {"paths": ["gt", "a", "b"]}
