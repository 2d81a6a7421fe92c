"""A chat completion as a Recognition."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from rapidfuzz.distance import Indel

from evalkit.engines.base import EngineError, UnavailableError
from evalkit.engines.words import MAX_CHARACTERS, Glyph, words_of
from evalkit.formats.markdown import markdown_text
from evalkit.records import Recognition, Word

_THOUGHT = r"<{0}(?:think|thinking|thought)>|◁{0}think▷|\[{0}THINK\]"
_START_OF_THOUGHT = re.compile(rf"\s*(?:{_THOUGHT.format('')})")
_THROUGH_THOUGHT = f"(?s)\\A.*(?:{_THOUGHT.format('/')})"
"""A reasoning model's answer follows this. The opening mark may have been part of the prompt."""

_REFUSED = re.compile("content.?filter|refusal|safety|recitation|prohibited", re.IGNORECASE)

_PLACEHOLDER = -9999
"""What servers give as the log-probability of a token for which they have none."""


def read_reply(body: str, markdown: bool) -> Recognition:
    try:
        reply = json.loads(body)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        answer = choice["message"].get("content") or ""
        if isinstance(answer, list):
            answer = "".join(part.get("text", "") for part in answer)
        finish = choice.get("finish_reason") or ""
        if _REFUSED.match(finish) or choice["message"].get("refusal"):
            raise EngineError("the model refused to answer")
        if len(answer) > MAX_CHARACTERS:
            raise EngineError(f"it gave more than {MAX_CHARACTERS:,} characters for one image")
        answer = re.sub(_THROUGH_THOUGHT, "", answer)
        if still_thinking := bool(_START_OF_THOUGHT.match(answer)):
            answer = ""
        given = int(usage.get("prompt_tokens") or 0)
        # Some services count the tokens of thought, which they charge for, only in the total.
        rest = int(usage.get("total_tokens") or 0) - given if given else 0
        text = (markdown_text(answer) if markdown else answer).strip()
        words = _words(text, (choice.get("logprobs") or {}).get("content") or ())
        return Recognition(
            text,
            words,
            confidence_level="token" if words else None,
            truncated=finish == "length" or still_thinking,
            input_tokens=given,
            output_tokens=max(int(usage.get("completion_tokens") or 0), rest),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise UnavailableError(f"the answer is not a chat completion: {body[:200]}") from None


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

    # The tokens also spell the Markdown that the text has lost.
    data = text.encode()
    by_byte: list[float | None] = [None] * len(data)
    for block in Indel.opcodes(data, bytes(spelt)).as_matching_blocks():
        by_byte[block.a : block.a + block.size] = sure[block.b : block.b + block.size]
    if all(probability is None for probability in by_byte):
        return ()
    glyphs, start = [], 0
    last = next(probability for probability in by_byte if probability is not None)
    for character in text:
        end = start + len(character.encode())
        # One without a probability of its own, such as an entity's, takes its neighbour's.
        last = min((p for p in by_byte[start:end] if p is not None), default=last)
        glyphs.append(Glyph(character, None, last))
        start = end
    return tuple(words_of(glyphs))
