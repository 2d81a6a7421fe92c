"""A vision model behind an OpenAI-compatible endpoint, such as vLLM, Ollama or llama.cpp."""

from __future__ import annotations

import json
import os
import random
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from evalkit.engines.base import (
    Engine,
    EngineError,
    Offers,
    UnavailableError,
    concurrency_of,
    with_defaults,
)
from evalkit.engines.complaints import NOT_CHAT, Complaint, complaint_in, retry_after
from evalkit.engines.programs import MAX_OUTPUT, TAIL
from evalkit.engines.scrubbing import hide_keys, hide_values, without_keys
from evalkit.engines.spec import EngineSpec, flattened
from evalkit.engines.upload import FORMATS, USUAL_LIMIT, data_url, shrunk
from evalkit.errors import EvalkitError, unknown
from evalkit.formats import chat
from evalkit.formats.documents import original_of
from evalkit.records import Original, Raster, Unit

if TYPE_CHECKING:
    import httpx

PROMPT = (
    "Transcribe all the text in this image exactly as it is printed, in reading order. "
    "Correct nothing. Answer with the text alone."
)
_CONNECT_SECONDS = 10
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 120
_OPTIONAL = {
    "logprobs": "The service gives no log-probabilities, so there are no confidences.",
    "temperature": "The service sets the temperature itself, so its answers may vary.",
}
"""Fields that are left out if a service refuses them, and what that means for the results."""
_AS_JPEG = "Images too large to send as PNG went as JPEG. image_format=png keeps every pixel."
_HEADER = re.compile(r"[\w-]+", re.ASCII)
_SHORT_KEY = 4
_LONG_KEY = 12
"""A shorter key, such as vLLM's EMPTY, is no secret and may well be a word on the page."""


class Endpoint(Engine):
    advice = "name a server and a model, as in openai:url=http://127.0.0.1:8000/v1,model=NAME"
    remote = True
    defaults = MappingProxyType(
        {
            "url": "",
            "model": "",
            "key_env": "",
            "prompt": PROMPT,
            "max_tokens": 4096,
            "temperature": 0.0,
            "logprobs": True,
            "markdown": True,
            "image_format": "auto",
            "max_side": 0,
            "retries": 4,
            "concurrency": 4,
            "version": "",
            "public": None,
        }
    )

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._spec, options = EngineSpec("", "openai", options), flattened(options)
        fields, headers = _take(options, "request"), _take(options, "header_env")
        if options.keys() & {"key", "api_key", "token"}:
            raise EvalkitError("put the key in an environment variable, and set key_env=ITS_NAME")
        self._chosen = chosen = with_defaults(options, **self.defaults)
        if not chosen["url"] or not chosen["model"]:
            raise EvalkitError(f"it needs url and model: {self.advice}")
        if min(chosen["retries"], chosen["max_side"]) < 0 or chosen["max_tokens"] < 1:
            raise EvalkitError("retries and max_side must be at least 0, and max_tokens at least 1")
        if chosen["image_format"] not in FORMATS:
            raise unknown("image_format", chosen["image_format"], FORMATS)
        self._url, self._host = _chat_url(chosen["url"])
        self._fields = _fields(chosen, fields)
        self._headers = _headers(chosen["key_env"], headers)
        self.parsing = {"format": "chat", "markdown": chosen["markdown"]}
        self.version = chosen["version"]
        self.concurrency = concurrency_of(chosen["concurrency"])

    def offers(self, unit: Unit = "page") -> Offers:
        return {"max_side": (0, 2048, 1024)} if unit == "page" else {}

    def load(self) -> None:
        import httpx

        self._answered = False
        self._client = httpx.Client(
            headers=self._headers,
            timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
            follow_redirects=False,
            # A proxy named in the environment cannot reach this machine's own ports.
            trust_env=urlsplit(self._url).hostname not in ("127.0.0.1", "::1", "localhost"),
        )

    def answer(self, raster: Raster, unit: Unit) -> Original:
        kind, fields, remarks = self._chosen["image_format"], self._fields, []
        raster = shrunk(raster, self._chosen["max_side"])
        image = data_url(raster, "png" if kind == "auto" else kind)
        may_compress = kind == "auto"
        compress = may_compress and len(image) > USUAL_LIMIT
        started = time.perf_counter()
        while True:
            if compress:
                image, may_compress = data_url(raster, "jpeg"), False
                remarks.append(_AS_JPEG)
            answer = self._ask(self._request(fields, image), started)
            if isinstance(answer, Original):
                break
            if not (compress := may_compress and answer.is_of_size):
                if (mended := _mended(fields, answer)) is None:
                    raise answer.error(self._host, self._hide)
                remarks += [_OPTIONAL[name] for name in _OPTIONAL.keys() & fields - mended.keys()]
                fields = mended
        # Only success shows that those fields were at fault.
        self._fields = fields
        for remark in remarks:
            self.remark(remark)
        return answer

    def _request(self, fields: Mapping[str, Any], image: str) -> dict[str, Any]:
        content = [
            {"type": "image_url", "image_url": {"url": image}},
            {"type": "text", "text": self._chosen["prompt"]},
        ]
        return {**fields, "messages": [{"role": "user", "content": content}]}

    def _ask(self, request: Mapping[str, Any], started: float) -> Original | Complaint:
        """The answer, or a complaint that no waiting would mend."""
        import httpx

        retries = self._chosen["retries"]
        for attempt in range(retries + 1):
            self.waited = time.perf_counter() - started
            wait = min(_FIRST_WAIT * 2**attempt * random.uniform(0.75, 1), _LONGEST_WAIT)
            failure: Exception
            try:
                response, body = self._post(request)
                self._answered = True
                if not (complaint := complaint_in(response.status_code, body)):
                    return self._reply(response, body)
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                failure = UnavailableError(f"cannot reach {self._host}: {self._hide(str(error))}")
                if not self._answered:
                    raise EvalkitError(str(failure)) from None
            except httpx.HTTPError as error:
                failure = UnavailableError(f"{type(error).__name__}: {self._hide(str(error))}")
            except UnavailableError as error:
                failure = UnavailableError(self._hide(str(error)))
            else:
                if not complaint.is_passing:
                    return complaint
                failure = complaint.error(self._host, self._hide)
                if (wait := retry_after(response.headers) or wait) > _LONGEST_WAIT:
                    raise EvalkitError(f"{failure}: it asks for a pause of {wait / 60:.0f} minutes")
            if attempt < retries:
                self.pause(wait)
        raise failure

    def _reply(self, response: httpx.Response, body: str) -> Original:
        if "text/html" in response.headers.get("Content-Type", ""):
            raise EvalkitError(f"{self._host} sent a web page: {NOT_CHAT}")
        try:
            if chat.is_refusal(reply := json.loads(body)):
                raise EngineError("the model refused to answer")
            chat.parse(reply, markdown=False)
        except (ValueError, LookupError, TypeError, AttributeError):
            said = self._hide(body)[:200]
            raise UnavailableError(f"the answer is not a chat completion: {said}") from None
        return original_of(chat.to_keep(reply, self._without_long_keys), "the reply")

    def _without_long_keys(self, text: str) -> str:
        return hide_keys(self._without_keys(text, _LONG_KEY), self._spec)

    def _post(self, request: Mapping[str, Any]) -> tuple[httpx.Response, str]:
        body = bytearray()
        with self._client.stream("POST", self._url, json=request) as response:
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MAX_OUTPUT:
                    raise EngineError(f"it sent more than {MAX_OUTPUT >> 20} MB")
        return response, body.decode(errors="replace")

    def _hide(self, message: str) -> str:
        # Far enough for any value that begins in the part that is shown.
        return hide_values(self._without_keys(message[: 20 * TAIL], _SHORT_KEY), [self._spec])

    def _without_keys(self, text: str, shortest: int) -> str:
        keys = (header.removeprefix("Bearer ") for header in self._headers.values())
        return without_keys(text, (key for key in keys if len(key) >= shortest))


def _take(options: dict[str, Any], table: str) -> dict[str, Any]:
    """Removes the options named `table.NAME`, and gives them by NAME."""
    if options.pop(table, {}) != {}:
        raise EvalkitError(f"{table} is a table: write {table}.NAME=VALUE for each entry")
    names = [name for name in options if name.startswith(f"{table}.")]
    return {name.removeprefix(f"{table}."): options.pop(name) for name in names}


def _fields(chosen: Mapping[str, Any], further: Mapping[str, Any]) -> dict[str, Any]:
    """All of a request but its messages."""
    fields = {name: chosen[name] for name in ("model", "temperature", "max_tokens")}
    if chosen["logprobs"]:
        fields["logprobs"] = True
    if "max_completion_tokens" in further:
        del fields["max_tokens"]
    for name, value in further.items():
        *tables, last = steps = name.split(".")
        if steps[0] in ("messages", "stream", *chosen) or any(
            other.startswith(f"{name}.") for other in further
        ):
            raise EvalkitError(f"request.{name} clashes with another option or field: remove it")
        inner = fields
        for table in tables:
            inner = inner.setdefault(table, {})
        inner[last] = value
        if isinstance(value, str) and value.startswith(("[", "{")):
            with suppress(ValueError):
                inner[last] = json.loads(value)
    try:
        json.dumps(fields, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise EvalkitError(f"the request cannot be written as JSON: {error}") from None
    return fields


def _mended(fields: Mapping[str, Any], complaint: Complaint) -> dict[str, Any] | None:
    """The fields without one that the service refuses, if it can be done without."""
    mended = dict(fields)
    if "max_tokens" in fields and complaint.refuses(r"use.{1,3}max_completion_tokens"):
        mended["max_completion_tokens"] = mended.pop("max_tokens")
    elif "logprobs" in fields and complaint.refuses("log.?prob"):
        del mended["logprobs"]
    # A temperature that the user chose is never dropped.
    elif fields.get("temperature") == 0 and complaint.refuses("temperature"):
        del mended["temperature"]
    return None if mended == fields else mended


def _headers(key_variable: str, variables: Mapping[str, Any]) -> dict[str, str]:
    headers = {"authorization": f"Bearer {_key(key_variable, 'key_env')}"} if key_variable else {}
    for name, variable in variables.items():
        if not _HEADER.fullmatch(name):
            raise EvalkitError("a header's name has only letters, digits and dashes")
        headers[name.lower()] = _key(str(variable), f"header_env.{name}")
    return headers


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
        raise EvalkitError("url must hold no password or key; use key_env or header_env.NAME")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    return parts._replace(path=path).geturl(), parts.netloc


def _key(variable: str, option: str) -> str:
    if not (key := os.environ.get(variable, "").strip()):
        # It may be the key itself, given by mistake.
        name = f" {variable}" if re.fullmatch(r"[A-Z][A-Z_]*\d?", variable) else ""
        raise EvalkitError(f"the environment variable{name} that {option} names is not set")
    if not (key.isascii() and key.isprintable()):
        raise EvalkitError(f"{variable} holds characters that no key or header has")
    return key
