"""What a service means when it says no. Its status alone does not tell."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from evalkit.engines.base import EngineError, UnavailableError
from evalkit.engines.programs import TAIL
from evalkit.errors import EvalkitError

NOT_CHAT = "it is not a chat endpoint: check url, which usually ends in /v1"

_PASSING = (408, 409, 429)
_BAD_GATEWAY = 502
_WRONG_KEY = "it refused the key, or this use of it: check the variable that key_env names"
_NO_CREDIT = "the account is out of credit or quota"
_FATAL = {
    402: _NO_CREDIT,
    404: "it has no such path or model: check url, which usually ends in /v1, and model",
    405: NOT_CHAT,
}
_BUSY = r"temporar|unavailable|overloaded|rate.?limit|too many requests|(again|retry) later"
"""A gateway may pass these on under 400, in a sentence that also mentions the image."""
_KEY = r"api.?key|authenticat|unauthori[sz]ed"
_CREDIT = r"\b(credits?|billing|balance|quota)\b"
_LONG_LIMIT = r"insufficient.(quota|balance)|per.?(day|month)|daily|monthly|credit balance"
"""Under 429, as against a limit for each minute, which may also be called a quota."""
_SETTING = r"logprobs|max_\w*tokens|temperature|model\W+(\w+\W+){0,4}?(not|invalid)"
_TOO_LARGE = r"(image|request|payload|body).{0,60}(exceed|too (large|big|long))"
_THIS_IMAGE = r"image|context|content.?(filter|policy|management)|safety|inappropriate"
_NO_IMAGES = r"not support (image|vision|multi)|image\w*( input)? is (not|only) supported"


class Complaint(NamedTuple):
    status: int
    said: str
    """The service's own sentence, without any echo of the request."""
    body: str

    @property
    def is_passing(self) -> bool:
        """Whether the same request may well succeed a little later."""
        lasting = re.search(_LONG_LIMIT, self.body, re.IGNORECASE)
        busy = self.status in _PASSING or (self.status != 403 and self.refuses(_BUSY))
        return self.status >= 500 or (busy and not lasting)

    @property
    def is_of_size(self) -> bool:
        return self.status == 413 or self.refuses(_TOO_LARGE)

    def refuses(self, pattern: str) -> bool:
        """Whether it finds fault with the request, in such words."""
        return self.status in (400, 403, 422) and bool(re.search(pattern, self.said, re.IGNORECASE))

    def error(self, host: str, hide: Callable[[str], str]) -> Exception:
        """Only what is known to be the image's fault counts against the model."""
        answered = f"{host} answered {self.status}"
        message = answered + (f" ({' '.join(hide(self.said)[:TAIL].split())})" if self.said else "")
        if self.is_passing:
            return UnavailableError(message)
        if 300 <= self.status < 400:
            return EvalkitError(f"{host} redirects elsewhere: set url to the final address")
        if self.status in _FATAL:
            return EvalkitError(f"{message}: {_FATAL[self.status]}")
        if self.status in _PASSING or self.refuses(f"{_CREDIT}|{_LONG_LIMIT}"):
            return EvalkitError(f"{message}: {_NO_CREDIT}")
        if self.refuses(_NO_IMAGES):
            return EvalkitError(f"{message}: set model to one that reads images")
        if self.is_of_size:
            return UnavailableError(f"{message}: set max_side to send smaller images")
        if self.refuses(_SETTING) and not self.refuses(f"{_THIS_IMAGE}|{_KEY}"):
            return EvalkitError(f"{message}: check model, logprobs, max_tokens and temperature")
        if self.status in (401, 403) or self.refuses(_KEY):
            # What a server says of a wrong key often quotes part of it, so that is never shown.
            return EvalkitError(f"{answered}: {_WRONG_KEY}")
        return (EngineError if self.refuses(_THIS_IMAGE) else UnavailableError)(message)


def complaint_in(status: int, body: str) -> Complaint | None:
    """A gateway that has begun to answer with 200 can report a failure only in the body."""
    error, said = None, body
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        reply = json.loads(body)
        reply = reply[0] if isinstance(reply, list) else reply
        choice = (reply.get("choices") or [{}])[0]
        error = reply.get("error") or choice.get("error")
        if not error and choice.get("finish_reason") in ("error", "abort"):
            error = "it failed in mid-answer"
        said = str(error if isinstance(error, str) else (error or reply)["message"])
    if 200 <= status < 300:
        if not error:
            return None
        code = str(error.get("code")) if isinstance(error, dict) else ""
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else _BAD_GATEWAY
    return Complaint(status, said, body)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the service asks for, as a number or as a date."""
    after = headers.get("Retry-After", "")
    if re.fullmatch(r"\d+(\.\d+)?", after):
        return float(after)
    # By the service's own clock, as this machine's may differ.
    then, now = _date(after), _date(headers.get("Date", "")) or datetime.now(UTC)
    return max(0, (then - now).total_seconds()) if then else None


def _date(text: str) -> datetime | None:
    try:
        date = parsedate_to_datetime(text)
    except ValueError:
        return None
    return date if date.tzinfo else date.replace(tzinfo=UTC)
