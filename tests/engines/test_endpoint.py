import base64
import io
import json
import math
import socket
import threading
import time
import zlib
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from evalkit.engines.base import EngineError, UnavailableError
from evalkit.engines.complaints import retry_after
from evalkit.engines.identity import identify
from evalkit.engines.registry import load_engine
from evalkit.engines.spec import parse_engines
from evalkit.errors import EvalkitError
from evalkit.formats import chat
from evalkit.jobs.prepare import prepare
from evalkit.records import Raster
from tests.helpers import evalkit
from tests.running.fixtures import failures, numbered, read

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
        server.headers = self.headers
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


def connect(server, *answers, **options):
    server.answers = list(answers)
    engine = load_engine({"name": server.spec, **options})
    engine.pauses, engine.remarks = [], []
    engine.remark = engine.remarks.append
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


def test_a_chain_is_applied_and_is_no_part_of_the_request(server):
    engine = connect(server, (429, "", {"Retry-After": "2"}), prepare="scale:2")
    assert engine.read(RASTER, "line").text and len(engine.pauses) == 1
    connect(server).read(Raster(np.array(prepare(RASTER, "scale:2")), 600), "line")
    assert server.requests[1] == server.requests[2]


def reply(answer, tokens=None):
    rows = tokens and [{"token": "", "bytes": list(b), "logprob": p} for b, p in tokens]
    choice = {"message": {"content": answer}, "logprobs": rows and {"content": rows}}
    return json.dumps({"choices": [choice]})


def test_markdown_is_read_as_text_and_confidences_follow_their_characters():
    tokens = [(b"# ", -5), (b"Caf\xc3", -0.1), (b"\xa9", -0.2), (b" **", -5), (b"au", -0.3)]
    tokens += [(b"**", -5), (b" lait", -9999), (b"", -7)]
    recognition = chat.parse(json.loads(reply("# Café **au** lait", tokens)), markdown=True)
    assert recognition.text == "Café au lait"
    café, au, lait = recognition.words
    assert np.log(café.character_confidences) == pytest.approx([-0.1, -0.1, -0.1, -0.2])
    assert math.log(au.confidence) == pytest.approx(-0.3)
    assert lait.confidence > 0


def test_a_models_reasoning_is_not_its_answer():
    tokens = [(b"<think>it is 42</think>", -3), (b"42", -0.5)]
    [word] = chat.parse(json.loads(reply("<think>it is 42</think>42", tokens)), markdown=True).words
    assert (word.text, word.confidence) == ("42", pytest.approx(math.exp(-0.5)))


def test_a_reply_without_probabilities_has_no_confidences():
    for tokens in (None, [(b"*a*", -9999)]):
        recognition = chat.parse(json.loads(reply("*a*", tokens)), markdown=False)
        assert (recognition.text, recognition.confidence_level) == ("*a*", None)


@pytest.mark.parametrize("body", ["<html>", "{}", '{"choices": []}', "[1]", reply(5)])
def test_a_reply_that_is_none_is_no_result(server, body):
    with pytest.raises(UnavailableError, match="not a chat completion"):
        connect(server, (200, body, {}), retries=0).read(RASTER, "line")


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
        (400, "logprobs are not supported", EvalkitError, 2),
        (400, "cannot decode this image", EngineError, 1),
        (400, "no idea", UnavailableError, 1),
        (400, "You have reached your daily limit of images", EvalkitError, 1),
        (400, "this model does not support image input", EvalkitError, 1),
        (429, "quota of requests per minute: see billing", UnavailableError, 5),
        (200, "{}", UnavailableError, 5),
        (
            400,
            f"image too large for {json.dumps(KEY).replace('/', chr(92) + '/')}",
            UnavailableError,
            2,
        ),
        (500, f"Bearer {KEY}", UnavailableError, 5),
    ],
)
def test_what_stops_the_run_and_what_costs_a_sample(server, status, body, error, requests):
    engine = connect(server, *[(status, body, {"Location": f"{server.url}/moved"})] * 5)
    with pytest.raises(error) as raised:
        engine.read(RASTER, "line")
    assert (raised.type, len(server.requests)) == (error, requests)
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
        f"url={{url}},model=m,header_env.api-key={KEY}",
        "url={url},model=m,request.stream=true",
        "url={url},model=m,request.a=1,request.a.b=sk-test",
        "url={url},model=m,request=sk-test",
        "url={url},model=m,image_format=gif",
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

    server.answers = [(200, TRUNCATED, {}), (400, f"bad image {KEY}", {}), (200, reply(KEY), {})]
    done = evalkit(*run, cwd=tmp_path)
    rows = evalkit("export", "out", "--format", "jsonl", cwd=tmp_path).stdout
    statuses = sorted(json.loads(row)["status"] for row in rows.splitlines())
    assert statuses == ["error", "ok", "ok", "truncated"]
    kept = [path.read_bytes().decode("latin-1") for path in tmp_path.glob("out/*.*")]
    assert not any("sk-test" in text for text in (*kept, refused.stderr, done.stderr, done.stdout))


FOX = "The quick brown fox jumps over the lazy dog."
SERVICES = (Path(__file__).parent / "chat-replies" / "services.jsonl").read_text("utf-8")
CASES = {case["name"]: case["replies"] for case in map(json.loads, SERVICES.splitlines())}
RIGHT = {
    "an error body under status 200": [FOX],
    "the provider fails in mid-answer": [FOX],
    "a bad key under status 400": ["stop: refused the key"],
    "credit runs out under status 400": [FOX, "stop: out of credit"],
    "a daily quota under status 429": [FOX, "stop: out of credit or quota"],
    "log-probabilities are not allowed": [FOX, FOX],
    "max_tokens is not supported": [FOX, FOX],
    "a limit on the size of the image": [FOX],
    "three samples: filtered, filtered in mid-answer, and out of tokens with no content": [
        "fail: refused",
        "fail: refused",
        ("", True, 10),
    ],
    "two samples: a thought that never closes, and other markers of thought": [("", True, 10), FOX],
    "thinking tokens that only the total holds": [(FOX, False, 996)],
}


def serve_case(server, name):
    """Replies come in turn, and the last for ever. One with a condition comes whenever it holds."""
    replies = list(CASES[name])
    if name.startswith("log-probabilities"):
        replies = [replies[0] | {"if_key": "logprobs"}, CASES["max_tokens is not supported"][1]]

    def answer():
        request, first = server.requests[-1][2], replies[0]
        if first.keys() & {"if_key", "if_longer"}:
            long = len(json.dumps(request)) > first.get("if_longer", math.inf)
            chosen = first if long or first.get("if_key") in request else replies[1]
        else:
            chosen = replies.pop(0) if replies[1:] else first
        return chosen.get("status", 200), json.dumps(chosen["body"]), {}

    server.answer = answer


@pytest.mark.parametrize("name", CASES)
def test_each_services_reply_gets_its_right_outcome(server, name):
    serve_case(server, name)
    engine = connect(server)
    for right in RIGHT[name]:
        if isinstance(right, str) and right != FOX:
            kind, cause = right.split(": ")
            with pytest.raises((EvalkitError, EngineError), match=cause) as raised:
                engine.read(RASTER, "line")
            assert raised.type is {"stop": EvalkitError, "fail": EngineError}[kind]
            assert not engine.pauses
        else:
            got = engine.read(RASTER, "line")
            wanted = (FOX, False, 10) if right == FOX else right
            assert (got.text, got.truncated, got.output_tokens) == wanted
    if name.startswith("log-probabilities"):
        assert (len(server.requests), len(engine.remarks)) == (3, 1)
    if name.startswith("max_tokens"):
        assert [r.get("max_completion_tokens") for *_, r in server.requests] == [None, 4096, 4096]


def sent(server):
    url = server.requests[-1][2]["messages"][0]["content"][0]["image_url"]["url"]
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


def test_a_photograph_is_not_sent_as_a_huge_png(server):
    serve_case(server, "a limit on the size of the image")
    grain = np.random.default_rng(0).normal(200, 4, (2000, 1500, 3)).astype(np.uint8)
    engine = connect(server)
    assert engine.read(Raster(grain), "page").text == FOX
    assert (len(server.requests), sent(server).format, sent(server).size) == (
        1,
        "JPEG",
        (1500, 2000),
    )
    assert "JPEG" in engine.remarks[0]


def test_a_lower_limit_is_met_with_jpeg_unless_png_was_asked_for(server):
    connect(server, (413, "", {})).read(RASTER, "line")
    assert sent(server).format == "JPEG"
    with pytest.raises(UnavailableError, match="max_side"):
        connect(server, (413, "", {}), image_format="png").read(RASTER, "line")


@pytest.mark.parametrize("kind", ["png", "jpeg", "webp"])
def test_the_images_format_and_longest_side(server, kind):
    for side, size in ((5, (5, 3)), (50, (10, 6))):
        connect(server, image_format=kind, max_side=side).read(RASTER, "line")
        assert (sent(server).format, sent(server).size) == (kind.upper(), size)


def test_a_field_is_dropped_only_if_that_helps(server):
    engine = connect(server, *[(400, "cannot decode image; logprobs=true", {})] * 2)
    with pytest.raises(EngineError):
        engine.read(RASTER, "line")
    assert engine.read(RASTER, "line").words
    assert server.requests[-1][2]["logprobs"]
    assert not engine.remarks


def test_a_temperature_is_dropped_unless_the_user_chose_it(server):
    refusal = 400, "'temperature' does not support 0 with this model", {}
    engine = connect(server, refusal)
    engine.read(RASTER, "line")
    assert "temperature" not in server.requests[-1][2]
    assert "temperature" in engine.remarks[0]
    with pytest.raises(EvalkitError, match="temperature"):
        connect(server, refusal, temperature=0.5).read(RASTER, "line")


def test_further_fields_and_headers(server, monkeypatch):
    monkeypatch.setenv("TENANT", "hunter2")
    inline = "request.top_p=0.9,request.template.think=false,header_env.X-Tenant=TENANT"
    inline += ',request.stop=["a","b"],request.user=hunter3'
    fields = {"top_p": 0.9, "template": {"think": False}, "stop": ["a", "b"], "user": "hunter3"}
    table = {"request": fields, "header_env": {"X-Tenant": "TENANT"}}
    for options in ({"name": f"{server.spec},{inline}"}, {"name": server.spec, **table}):
        with pytest.raises(EngineError) as raised:
            connect(server, (400, "no image of hunter2, hunter3", {}), **options).read(
                RASTER, "line"
            )
        assert fields.items() <= server.requests[-1][2].items()
        assert (server.headers["X-Tenant"], server.headers["Authorization"]) == (
            "hunter2",
            f"Bearer {KEY}",
        )
        [spec] = parse_engines([options])
        assert "hunter" not in f"{raised.value} {identify(spec).info}"
    before = identify(spec).key
    monkeypatch.setenv("TENANT", "hunter4")
    assert identify(spec).key == before


def test_retry_after_may_be_a_date(server):
    now = "Wed, 21 Oct 2015 07:28:00 GMT"
    assert retry_after({"Retry-After": now.replace(":00 ", ":30 "), "Date": now}) == 30
    assert retry_after({"Retry-After": now}) == 0
    assert retry_after({"Retry-After": "soon"}) is None
    engine = connect(server, (503, "", {"Retry-After": formatdate(time.time() + 100, usegmt=True)}))
    engine.read(RASTER, "line")
    assert 10 < engine.pauses[0] <= 100
    with pytest.raises(EvalkitError, match="pause of 60 minutes"):
        connect(server, (429, "", {"Retry-After": "3600"})).read(RASTER, "line")


def test_parsing_and_options_at_their_default_cost_no_request(server, tmp_path):
    server.answer = lambda: (200, reply("# Low *tide*"), {})
    samples, out = numbered(tmp_path, 3), tmp_path / "out"
    for options, text in [
        ({}, "Low tide"),
        ({"markdown": False}, "# Low *tide*"),
        ({"markdown": True, "temperature": 0}, "Low tide"),
    ]:
        outcomes = read({"name": server.spec, **options}, samples, out)
        assert {outcome.recognition.text for outcome in outcomes.values()} == {text}
    assert len(server.requests) == len(samples)


def test_an_answer_is_kept_without_a_key_however_the_reply_spells_it(server):
    tokens = [(letter.encode(), -1) for letter in f"No credit for {KEY}"]
    body = json.loads(reply(f"No credit for {KEY}", tokens)) | {"echo": {"user": "weak"}}
    escaped = json.dumps(body).replace("sk-", "sk\\u002d")
    kept = connect(server, (200, escaped, {})).answer(RASTER, "line").compressed
    assert json.loads(zlib.decompress(kept)) == {
        "choices": [{"message": {"content": "No credit for [hidden]"}}],
        "usage": None,
    }
