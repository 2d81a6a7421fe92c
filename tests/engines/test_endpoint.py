import base64
import io
import json
import math
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from evalkit.engines.base import EngineError
from evalkit.engines.chat import read_reply
from evalkit.engines.registry import load_engine
from evalkit.errors import EvalkitError
from evalkit.records import Raster
from tests.running.fixtures import failures, numbered, read
from tests.support import evalkit

KEY = "sk-test/0123456789abcdef"
COMPLETE, TRUNCATED = (
    (Path(__file__).parent / "chat-replies" / f"{name}.json").read_text()
    for name in ("complete", "truncated")
)
RASTER = Raster(np.arange(60, dtype=np.uint8).reshape(6, 10), 300)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append((self.path, self.headers["Authorization"], request))
        status, body, headers = server.answers.pop(0) if server.answers else server.answer()
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OCR_KEY", KEY)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.answers, server.answer = [], [], lambda: (200, COMPLETE, {})
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.spec = f"openai:url={server.url},model=smol,key_env=OCR_KEY"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def connect(server, *answers):
    server.answers = list(answers)
    engine = load_engine(server.spec)
    engine.pauses = []
    engine.pause = engine.pauses.append
    return engine


def test_the_request_and_a_real_reply(server):
    recognition = connect(server).read(RASTER, "line")
    [(path, authorization, request)] = server.requests
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (request["model"], request["temperature"], request["logprobs"]) == ("smol", 0, True)
    image = request["messages"][0]["content"][0]["image_url"]["url"].partition(",")[2]
    assert (np.array(Image.open(io.BytesIO(base64.b64decode(image)))) == RASTER.pixels).all()

    assert recognition.text == "The quick brown fox jumps over 13 lazy dogs."
    assert (recognition.input_tokens, recognition.output_tokens) == (218, 13)
    assert [word.text for word in recognition.words] == recognition.text.split()
    assert recognition.words[4].confidence == pytest.approx(math.exp(-0.015064730308949947))
    assert not recognition.truncated


def reply(answer, tokens=None):
    rows = tokens and [{"token": "", "bytes": list(b), "logprob": p} for b, p in tokens]
    choice = {"message": {"content": answer}, "logprobs": rows and {"content": rows}}
    return json.dumps({"choices": [choice]})


def test_markdown_is_read_as_text_and_confidences_follow_their_characters():
    tokens = [(b"# ", -5), (b"Caf\xc3", -0.1), (b"\xa9", -0.2), (b" **", -5), (b"au", -0.3)]
    tokens += [(b"**", -5), (b" lait", -9999), (b"", -7)]
    recognition = read_reply(reply("# Café **au** lait", tokens), markdown=True)
    assert recognition.text == "Café au lait"
    café, au, lait = recognition.words
    assert np.log(café.character_confidences) == pytest.approx([-0.1, -0.1, -0.1, -0.2])
    assert math.log(au.confidence) == pytest.approx(-0.3)
    assert lait.confidence > 0


def test_a_models_reasoning_is_not_its_answer():
    tokens = [(b"<think>it is 42</think>", -3), (b"42", -0.5)]
    [word] = read_reply(reply("<think>it is 42</think>42", tokens), markdown=True).words
    assert (word.text, word.confidence) == ("42", pytest.approx(math.exp(-0.5)))


def test_a_reply_without_probabilities_has_no_confidences():
    for tokens in (None, [(b"*a*", -9999)]):
        recognition = read_reply(reply("*a*", tokens), markdown=False)
        assert (recognition.text, recognition.confidence_level) == ("*a*", None)


@pytest.mark.parametrize("body", ["<html>", "{}", '{"choices": []}', "[1]", reply(5)])
def test_a_reply_that_is_none_is_a_failure(body):
    with pytest.raises(EngineError, match="not a chat completion"):
        read_reply(body, markdown=True)


def test_passing_faults_are_retried_as_the_server_asks(server):
    engine = connect(server, (429, "", {"Retry-After": "7"}), (500, "", {}))
    assert engine.read(RASTER, "line").text.startswith("The quick")
    assert len(engine.pauses) == 2
    assert engine.pauses[0] == 7


@pytest.mark.parametrize(
    ("status", "body", "error", "requests"),
    [
        (401, f"wrong key {KEY[:12]}…", EvalkitError, 1),
        (404, f"no model for {KEY}", EvalkitError, 1),
        (307, "", EvalkitError, 1),
        (400, "logprobs are not supported", EvalkitError, 1),
        (400, f"image too large for {json.dumps(KEY).replace('/', chr(92) + '/')}", EngineError, 1),
        (500, f"Bearer {KEY}", EngineError, 5),
    ],
)
def test_what_stops_the_run_and_what_costs_a_sample(server, status, body, error, requests):
    engine = connect(server, *[(status, body, {"Location": f"{server.url}/moved"})] * 5)
    with pytest.raises(error) as raised:
        engine.read(RASTER, "line")
    assert len(server.requests) == requests
    assert "sk-test" not in str(raised.value)


def test_an_unreachable_endpoint_stops_the_run():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        engine = load_engine(f"openai:url=http://127.0.0.1:{reserved.getsockname()[1]},model=m")
        with pytest.raises(EvalkitError, match=r"cannot reach 127\.0\.0\.1"):
            engine.read(RASTER, "line")


@pytest.mark.parametrize(
    "options",
    [
        "model=m",
        "url={url}",
        f"url={{url}},model=m,api_key={KEY}",
        f"url={{url}},model=m,key_env={KEY}",
        "url=http://me:sk-test@{host},model=m",
        "url={url}?api_key=sk-test,model=m",
        "url={host},model=m",
    ],
)
def test_a_bad_address_or_misplaced_key_is_refused_and_not_repeated(server, options):
    with pytest.raises(EvalkitError) as raised:
        load_engine("openai:" + options.format(url=server.url, host=server.url[7:]))
    assert "sk-test" not in str(raised.value)


def test_concurrency_is_the_endpoints_own_limit(server, tmp_path):
    three, busy, peak = threading.Barrier(3, timeout=60), [], []

    def answer():
        busy.append(None)
        peak.append(len(busy))
        three.wait()
        time.sleep(0.02)
        busy.pop()
        return 200, COMPLETE, {}

    server.answers, server.answer = [], answer
    assert not failures(read(f"{server.spec},concurrency=3", numbered(tmp_path, 6), workers=1))
    assert max(peak) == 3


def test_a_pause_that_the_server_asks_for_is_no_time_out(server, tmp_path):
    server.answers = [(429, "", {"Retry-After": "2.5"})]
    assert not failures(read(server.spec, numbered(tmp_path, 1), timeout=2))


def test_a_whole_run_marks_cut_off_answers_and_keeps_no_key(server, tmp_path):
    numbered(tmp_path / "images", 4)
    run = ["run", "images", "--engine", f"{server.spec},concurrency=1,retries=0", "--out", "out"]
    server.answers = [(401, KEY, {})] * 4
    refused = evalkit(*run, cwd=tmp_path, status=2)
    assert "refused the key" in refused.stderr
    assert not (tmp_path / "out" / "summary.json").exists()

    server.answers = [(200, TRUNCATED, {}), (500, f"bad {KEY}", {}), (200, reply(KEY), {})]
    done = evalkit(*run, cwd=tmp_path)
    rows = evalkit("export", "out", "--format", "jsonl", cwd=tmp_path).stdout
    statuses = sorted(json.loads(row)["status"] for row in rows.splitlines())
    assert statuses == ["error", "ok", "ok", "truncated"]
    kept = [path.read_bytes().decode("latin-1") for path in tmp_path.glob("out/*.*")]
    assert not any("sk-test" in text for text in (*kept, refused.stderr, done.stderr, done.stdout))
