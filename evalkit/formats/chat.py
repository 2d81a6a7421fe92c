"""The reply of an OpenAI-compatible chat service."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from rapidfuzz.distance import Indel

from evalkit.formats.layout import character, words_of
from evalkit.formats.markdown import parse as parse_markdown
from evalkit.records import Document, Word

_THOUGHT = r"<{0}(?:think|thinking|thought)>|◁{0}think▷|\[{0}THINK\]"
_START_OF_THOUGHT = re.compile(rf"\s*(?:{_THOUGHT.format('')})")
_THROUGH_THOUGHT = f"(?s)\\A.*(?:{_THOUGHT.format('/')})"
"""A reasoning model's answer follows this. The opening mark may have been part of the prompt."""

_REFUSED = re.compile("content.?filter|refusal|safety|recitation|prohibited", re.IGNORECASE)

_KEPT = ("message", "finish_reason", "logprobs")
_PLACEHOLDER = -9999
"""What servers give as the log-probability of a token for which they have none."""


def claims(source: Any) -> bool:
    return isinstance(source, dict) and "choices" in source


def is_refusal(reply: Any) -> bool:
    choice = reply["choices"][0]
    return bool(
        _REFUSED.match(choice.get("finish_reason") or "") or choice["message"].get("refusal")
    )


def to_keep(reply: Any, hide: Callable[[str], str]) -> bytes:
    """The answer and its cost, without secrets. The rest of a reply may echo the request."""
    choice = {k: v for k, v in reply["choices"][0].items() if k in _KEPT}
    said = json.dumps(choice["message"], ensure_ascii=False)
    if hide(said) != said:
        choice.pop("logprobs", None)  # Its tokens spell the secret.
    kept = {"choices": [choice], "usage": reply.get("usage")}
    return hide(json.dumps(kept, ensure_ascii=False)).encode(errors="replace")


def parse(reply: Any, markdown: bool = True) -> Document:
    choice, usage = reply["choices"][0], reply.get("usage") or {}
    answer = choice["message"].get("content") or ""
    if isinstance(answer, list):
        answer = "".join(part.get("text", "") for part in answer)
    answer = re.sub(_THROUGH_THOUGHT, "", answer)
    if still_thinking := bool(_START_OF_THOUGHT.match(answer)):
        answer = ""
    given = int(usage.get("prompt_tokens") or 0)
    # Some services count the tokens of thought, which they charge for, only in the total.
    rest = int(usage.get("total_tokens") or 0) - given if given else 0
    shown = parse_markdown(answer) if markdown else Document(answer, respellings=())
    text = shown.text.strip()
    tokens = (choice.get("logprobs") or {}).get("content") or ()
    words = _words(text, tokens)
    others = (other.text.strip() for other in shown.alternatives)
    return replace(
        shown,
        text=text,
        words=words or shown.words,
        alternatives=tuple(Document(o, words if o == text else _words(o, tokens)) for o in others),
        confidence_level="token" if words else None,
        truncated=choice.get("finish_reason") == "length" or still_thinking or is_refusal(reply),
        input_tokens=given,
        output_tokens=max(int(usage.get("completion_tokens") or 0), rest),
    )


def _words(text: str, tokens: Sequence[Any]) -> tuple[Word, ...]:
    """Each character takes the probability of its least likely token, and a word their least."""
    spelt, sure = bytearray(), []
    for token in tokens:
        # A token may hold part of a character, so its bytes say more than its text.
        piece = bytes(token["bytes"]) if token.get("bytes") else token["token"].encode()
        known = token["logprob"] is not None and token["logprob"] > _PLACEHOLDER
        spelt += piece
        sure += [math.exp(min(token["logprob"], 0)) if known else None] * len(piece)

    thought = len(spelt) - len(re.sub(_THROUGH_THOUGHT.encode(), b"", spelt))
    del spelt[:thought], sure[:thought]
    return rated_words(text, bytes(spelt), sure)


def rated_like(text: str, words: Sequence[Word]) -> tuple[Word, ...]:
    """The words of another reading of the same answer, with the confidences of `words`."""
    sure: list[float | None] = []
    for word in words:
        ratings = word.character_confidences or [word.confidence] * len(word.text)
        for letter, rating in zip(word.text, ratings, strict=False):
            sure += [rating] * len(letter.encode())
        sure.append(None)
    return rated_words(text, "".join(f"{word.text} " for word in words).encode(), sure)


def rated_words(
    text: str, spelt: bytes, sure: Sequence[float | None], guess: bool = True
) -> tuple[Word, ...]:
    """`sure` rates each byte of `spelt`, which also has the Markdown that the text has lost.

    With `guess`, a character without a rating, such as an entity's, takes its neighbour's.
    """
    data = text.encode()
    by_byte: list[float | None] = [None] * len(data)
    for block in Indel.opcodes(data, spelt).as_matching_blocks():
        by_byte[block.a : block.a + block.size] = sure[block.b : block.b + block.size]
    if all(probability is None for probability in by_byte):
        return ()
    glyphs, start = [], 0
    last: float | None = next(rating for rating in by_byte if rating is not None)
    for letter in text:
        end = start + len(letter.encode())
        own = (p for p in by_byte[start:end] if p is not None)
        last = min(own, default=last if guess else None)
        glyphs.append(character(letter, None, last))
        start = end
    return tuple(words_of(glyphs))
