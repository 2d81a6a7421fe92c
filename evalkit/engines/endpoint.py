"""A vision model behind an OpenAI-compatible endpoint, such as vLLM, Ollama or llama.cpp."""

from __future__ import annotations

import base64
import os
import random
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from evalkit.engines.base import Engine, EngineError, concurrency_of, with_defaults
from evalkit.engines.chat import read_reply
from evalkit.engines.pictures import png
from evalkit.engines.programs import MAX_OUTPUT, TAIL
from evalkit.errors import EvalkitError
from evalkit.records import Raster, Recognition, Unit

if TYPE_CHECKING:
    import httpx

PROMPT = (
    "Transcribe all the text in this image exactly as it is printed, in reading order. "
    "Correct nothing. Answer with the text alone."
)
_CONNECT_SECONDS = 10
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_PASSING = (408, 409, 429)
_FATAL = {
    401: "it refused the key: set key_env to the variable that holds the right one",
    402: "it wants payment",
    403: "it refused the key, or this use of it",
    404: "it has no such path or model: check url, which usually ends in /v1, and model",
    405: "it is not a chat endpoint: check url, which usually ends in /v1",
}
_LONG_KEY = 12
"""A shorter key, such as vLLM's EMPTY, is no secret and may well be a word on the page."""


class Endpoint(Engine):
    advice = "name a server and a model, as in openai:url=http://127.0.0.1:8000/v1,model=NAME"

    def __init__(self, options: Mapping[str, Any]) -> None:
        if options.keys() & {"key", "api_key", "token"}:
            raise EvalkitError("put the key in an environment variable, and set key_env=ITS_NAME")
        self._chosen = chosen = with_defaults(
            options,
            url="",
            model="",
            key_env="",
            prompt=PROMPT,
            max_tokens=4096,
            temperature=0.0,
            logprobs=True,
            markdown=True,
            retries=4,
            concurrency=4,
            version="",
            public=None,
        )
        if not chosen["url"] or not chosen["model"]:
            raise EvalkitError(f"it needs url and model: {self.advice}")
        if chosen["retries"] < 0 or chosen["max_tokens"] < 1:
            raise EvalkitError("retries must be at least 0, and max_tokens at least 1")
        self._url, self._host = _chat_url(chosen["url"])
        self._key = _key(chosen["key_env"])
        self.version = chosen["version"]
        self.concurrency = concurrency_of(chosen["concurrency"])

    def load(self) -> None:
        import httpx

        self._answered = False
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            follow_redirects=False,
            # A proxy named in the environment cannot reach this machine's own ports.
            trust_env=urlsplit(self._url).hostname not in ("127.0.0.1", "::1", "localhost"),
        )

    def read(self, raster: Raster, unit: Unit) -> Recognition:
        chosen = self._chosen
        image = f"data:image/png;base64,{base64.b64encode(png(raster, 6)).decode()}"
        content = [
            {"type": "image_url", "image_url": {"url": image}},
            {"type": "text", "text": chosen["prompt"]},
        ]
        request = {key: chosen[key] for key in ("model", "temperature", "max_tokens")}
        request["messages"] = [{"role": "user", "content": content}]
        if chosen["logprobs"]:
            request["logprobs"] = True
        reply = self._ask(request)
        if len(self._key) >= _LONG_KEY:
            reply = self._hide(reply)
        try:
            return read_reply(reply, chosen["markdown"])
        except EngineError as error:
            raise EngineError(self._hide(str(error))) from None

    def _ask(self, request: Mapping[str, Any]) -> str:
        import httpx

        started, retries = time.perf_counter(), self._chosen["retries"]
        for attempt in range(retries + 1):
            self.waited = time.perf_counter() - started
            wait = _FIRST_WAIT * 2**attempt * random.uniform(0.75, 1)
            failure: Exception
            try:
                response, body = self._post(request)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                failure = EvalkitError(f"cannot reach {self._host}: {self._hide(str(error))}")
                if not self._answered:
                    raise failure from None
            except httpx.HTTPError as error:
                failure = EngineError(f"{type(error).__name__}: {self._hide(str(error))}")
            else:
                self._answered = True
                if response.is_success:
                    if "text/html" in response.headers.get("Content-Type", ""):
                        raise EvalkitError(f"{self._host} sent a web page: {_FATAL[405]}")
                    return body
                failure = self._failure(response.status_code, body)
                if response.status_code < 500 and response.status_code not in _PASSING:
                    raise failure
                if re.fullmatch(r"\d+(\.\d+)?", after := response.headers.get("Retry-After", "")):
                    wait = float(after)
            if attempt < retries:
                self.pause(min(wait, _LONGEST_WAIT))
        raise failure

    def _post(self, request: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        body = bytearray()
        with self._client.stream("POST", self._url, json=request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_OUTPUT:
                    raise EngineError(f"it sent more than {MAX_OUTPUT >> 20} MB")
        return response, body.decode(errors="replace")

    def _failure(self, status: int, body: str) -> Exception:
        # What a server says of a wrong key often quotes part of it, so that is never shown.
        said = "" if status in (401, 403) else " ".join(self._hide(body)[:TAIL].split())
        message = f"{self._host} answered {status}" + (f" ({said})" if said else "")
        if 300 <= status < 400:
            return EvalkitError(f"{self._host} redirects elsewhere: set url to the final address")
        if status in _FATAL:
            return EvalkitError(f"{message}: {_FATAL[status]}")
        if "insufficient_quota" in body:
            return EvalkitError(message)
        # A complaint about the request rather than its image would meet every sample.
        setting = re.search(
            r"logprobs|max_tokens|temperature|model\W+(\w+\W+){0,4}?(not|invalid)", body
        )
        if status in (400, 422) and setting and not re.search("image|context", body, re.IGNORECASE):
            return EvalkitError(f"{message}: check model, logprobs, max_tokens and temperature")
        return EngineError(message)

    def _hide(self, text: str) -> str:
        key = self._key
        for form in (key, key.replace("/", r"\/"), quote(key, safe="")) if key else ():
            text = text.replace(form, "[key]")
        return text


def _chat_url(url: str) -> tuple[str, str]:
    """The address to post to, and the host to name in messages."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise EvalkitError("url must be an address such as http://127.0.0.1:8000/v1")
    if "@" in parts.netloc or re.search("key|token|secret|sig", parts.query, re.IGNORECASE):
        raise EvalkitError("url must hold no password or key: set key_env to a variable's name")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return parts._replace(path=path).geturl(), parts.netloc


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not key:
        # It may be the key itself, given by mistake.
        name = f" {variable}" if re.fullmatch(r"[A-Z][A-Z_]*\d?", variable) else ""
        raise EvalkitError(f"the environment variable{name} that key_env names is not set")
    if not (key.isascii() and key.isprintable()):
        raise EvalkitError(f"the key in {variable} holds characters that no key has")
    return key
