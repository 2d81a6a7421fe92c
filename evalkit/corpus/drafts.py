"""Drafts of truth. One is no truth until its first line is deleted, whatever it is renamed to."""

from collections.abc import Sequence

from evalkit.support.wording import counted

_MARK = "UNCHECKED DRAFT by evalkit"
HEADING = f"{_MARK}. Correct the text against the image, then delete this line."


def is_draft(text: str | None) -> bool:
    return _MARK in (text or "")


def on_drafts(names: Sequence[str]) -> list[str]:
    return counted(names, "draft", "not taken as truth (correct each, then delete its first line)")
