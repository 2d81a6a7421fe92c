"""No read is lost, paid for twice or stale."""

import base64
import io
import json
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image

import evalkit as api
from evalkit.errors import EvalkitError
from evalkit.jobs import report
from evalkit.support.cache import cache_folder
from tests.helpers import evalkit
from tests.running.fixtures import numbered, read

PAGES = 12
PLUG_IN = """
from pathlib import Path
class Mine:
    version = "1"
    def __init__(self): self.word = Path("model").read_text()
    def read(self, image): return f"{self.word} {image.width}"
"""


class _Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        image = Image.open(io.BytesIO(base64.b64decode(re.search('base64,([^"]+)', request)[1])))
        if self.server.refused in request:
            self.send_response(400)
            self.end_headers()
            self.wfile.write(b'{"error": {"message": "logprobs is not supported"}}')
            return
        with self.server.lock:
            self.server.asked += 1
            up = self.server.asked <= self.server.lasts
        message = {"content": f"{self.server.word} {image.width}"}
        self.send_response(200 if up else 500)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [{"message": message}]} if up else {}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Model) as server:
        server.asked, server.lasts, server.word, server.lock = 0, 1000, "image", threading.Lock()
        server.refused = "nothing at all"
        url = f"http://127.0.0.1:{server.server_port}/v1"
        server.spec = f"m=openai:url={url},model=m,retries=0,concurrency=1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(report, "_publish", lambda *_, **__: None)  # Pages are slow to draw.
    numbered(tmp_path / "scans", PAGES)


def run(source, *engines, **settings):
    return api.run(source, engines, workers=1, **settings)


def texts(results, label):
    return [outcome.recognition.text.strip() for outcome in results.outcomes(label)]


def errors(results):
    return results.export()["character_errors"].sum()


def test_an_endpoint_is_paid_once_and_its_answers_outlast_an_outage(server, capsys):
    run("scans", server.spec)
    server.lasts = 0
    assert errors(run("scans", server.spec, fold="case", progress=True)) == 0
    assert server.asked == PAGES
    assert re.search(r"from this folder: 12 \(made \d{4}-\d\d-\d\d ", capsys.readouterr().err)

    server.asked, server.lasts = 0, 3
    with pytest.raises(EvalkitError, match="500"):
        run("scans", server.spec, fresh=True)
    server.asked = 0
    results = run("scans", server.spec)
    assert (results.summary()["samples"][0], errors(results), server.asked) == (PAGES, 0, 0)
    assert any("unfinished --fresh" in remark for remark in results.remarks)


def test_fresh_reads_everything_again_and_resumes(server):
    run("scans", f"{server.spec},version=1")
    server.word, server.asked, server.lasts = "new", 0, 7
    with pytest.raises(EvalkitError, match="500"):
        run("scans", f"{server.spec},version=1", fresh=True)
    server.asked, server.lasts = 0, 1000
    results = run("scans", f"{server.spec},version=1", fresh=True)
    assert server.asked == PAGES - 7
    assert {text.split()[0] for text in texts(results, "m")} == {"new"}


def test_a_study_that_grows_or_moves_pays_only_for_what_is_new(server):
    Path("a").mkdir()
    Path("scans").rename("a/scans")
    Path("a/study.toml").write_text('[[datasets]]\nimages = "scans"\n')
    run("a/study.toml", server.spec)
    Path("a").rename("b")
    run("b/study.toml", server.spec)
    numbered(Path("b/scans"), PAGES + 1)
    numbered(Path("b/more"), 2)
    with Path("b/study.toml").open("a") as study:
        study.write('[[datasets]]\nimages = "more"\n')
    results = run("b/study.toml", server.spec, "cmd:true {image}")
    assert results.summary()["samples"][0] == server.asked == PAGES + 3


def test_reads_outlast_their_images(server):
    rows = "".join(f"scans/{n}.png,image {n}\n" for n in range(1, PAGES + 1))
    Path("pages.csv").write_text(f"image,text\n{rows}")
    run("pages.csv", server.spec)
    Path("scans/1.png").rename("away.png")
    for fresh in (False, True):
        results = run("pages.csv", server.spec, fresh=fresh)
        assert (results.summary()["samples"][0], errors(results)) == (PAGES, 0)
        assert any("missing, and whose earlier reads" in remark for remark in results.remarks)

    server.asked = 0
    Path("scans/1.png").write_text("half a download")
    assert errors(run("pages.csv", server.spec)) == len("image 1")
    Path("away.png").rename("scans/1.png")
    assert errors(run("pages.csv", server.spec)) == server.asked == 0

    Path("scans/1.png").unlink()
    with pytest.raises(EvalkitError, match=r"'true' left samples unread.*1\.png"):
        run("pages.csv", server.spec, "cmd:true {image}")


@pytest.mark.parametrize("first_is_deleted", [False, True])
def test_another_study_of_the_same_name_is_refused(first_is_deleted):
    for name, blur in (("clean", 0), ("noisy", 2)):
        Path(name).mkdir()
        table = f'[[datasets]]\ntext = "prose"\ncount = 2\nset = {{blur = {blur}}}'
        Path(name, "study.toml").write_text(table)
    run("clean/study.toml", "cmd:echo {unit} {image}")
    if first_is_deleted:
        shutil.rmtree("clean")
    with pytest.raises(EvalkitError, match="reports/study holds other results"):
        run("noisy/study.toml", "cmd:echo {unit} {image}")
    assert {s.defects["blur"] for s in api.load("reports/study").samples.values()} == {0}


def test_a_study_without_a_file_is_known_by_its_sources_and_defects():
    engine = "cmd:true {image}"
    for folder, word in (("a", "one"), ("b", "two")):
        Path(folder).mkdir()
        Path(folder, "words.txt").write_text(word)
        shutil.copytree("scans", Path(folder, "scans"))
    run("a/scans", engine)
    with pytest.raises(EvalkitError, match="other results"):
        run("b/scans", engine)
    words = {"text": "a/words.txt", "count": 1}
    run({"datasets": [words]}, engine)
    for other in ({"text": "b/words.txt"}, {"set": {"blur": 2}}, {"fonts": ["STIX"]}):
        with pytest.raises(EvalkitError, match="other results"):
            run({"datasets": [words | other]}, engine)


def test_two_projects_with_one_plug_in_do_not_share_a_model(tmp_path):
    for project, word in (("first", "image"), ("second", "imago")):
        Path(project).mkdir()
        Path(project, "mine.py").write_text(PLUG_IN)
        Path(project, "model").write_text(word)
        evalkit("run", "../scans", "--engine=mine.py:Mine", "--workers=1", cwd=project)
    assert [errors(api.load(f"{name}/reports/scans")) for name in ("first", "second")] == [0, PAGES]


@pytest.mark.parametrize("settings", [{}, {"retry": True}, {"out": "another"}])
@pytest.mark.parametrize("engine", ["e=mine.py:Mine", "e=cmd:version=1,sh ocr.sh {image}"])
def test_a_changed_model_is_not_blended_with_the_old(engine, settings):
    Path("mine.py").write_text(PLUG_IN)
    Path("ocr.sh").write_text("cat model")
    Path("model").write_text("old")
    run("scans", engine)
    Path("model").write_text("new")
    numbered(Path("scans"), PAGES + 3)
    assert [text[:3] for text in texts(run("scans", engine, **settings), "e")] == ["new"] * 15


def test_a_model_that_mends_one_sample_of_many_is_noticed(tmp_path):
    samples, mended = numbered(tmp_path, 100), tmp_path / "mended"

    def model(image):
        return f"image {image.width}" if image.width != 50 or mended.exists() else "imago"

    read({"name": model, "version": 1}, samples, tmp_path / "out")
    mended.touch()
    outcomes = read({"name": model, "version": 1}, samples, tmp_path / "out")
    assert outcomes[50].recognition.text == "image 50"


def test_reuse_of_the_cache_is_told_and_an_engine_that_has_died_loses_nothing(capsys):
    Path("ocr.sh").write_text("cat model")
    Path("model").write_text("text")
    engine = "e=cmd:version=1,sh ocr.sh {image}"
    run("scans", engine)
    run("scans", engine, out="another", progress=True)
    assert re.search(r"from the cache: 12 \(made .*; 6 read again", capsys.readouterr().err)

    shutil.rmtree(cache_folder())
    Path("model").unlink()
    for fresh in (False, True):
        with pytest.raises(EvalkitError, match="No such file"):
            run("scans", engine, fresh=fresh)
        assert texts(api.load("reports/scans"), "e") == ["text"] * PAGES


def test_an_engine_that_varies_resumes_and_the_report_says_that_it_was_not_checked():
    engine = "e=cmd:version=1,echo {image}"
    first = texts(run("scans", engine), "e")
    results = run("scans", engine)
    assert texts(results, "e") == first
    assert any("could not be checked" in remark for remark in results.remarks)


def test_an_engines_remark_is_made_once_and_stays_with_its_reads(server):
    server.refused = '"logprobs"'
    for _ in range(2):
        assert sum(remark.startswith("m: ") for remark in run("scans", server.spec).remarks) == 1


def test_other_stored_output_of_the_same_name_is_refused():
    for folder, text in (("truth", "one"), ("a/ocr", "one"), ("b/ocr", "two")):
        Path("first", folder).mkdir(parents=True)
        Path("first", folder, "1.txt").write_text(text)
    api.score_files("first/truth", "first/a/ocr", out="first/r")
    with pytest.raises(EvalkitError, match="other results"):
        api.score_files("first/truth", "first/b/ocr", out="first/r")
    Path("first").rename("moved")
    assert errors(api.score_files("moved/truth", "moved/a/ocr", out="moved/r")) == 0
