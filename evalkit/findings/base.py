"""What every detector provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evalkit.records import Read
from evalkit.scoring.score import Score


class Finding(NamedTuple):
    """A reason to doubt a figure."""

    kind: str
    engine: str | None
    """None if it is about the truth."""
    samples: list[str]
    text: str
    """A plain sentence: what was seen, and what to do."""


class Detector(ABC):
    name: str
    version: int = 1
    """Raise it whenever `count` could give other numbers."""

    def count(self, pair: Score) -> Mapping[str, float] | None:
        """What it needs to know of one read's texts. It is kept in the read's `evidence`."""
        return None

    @abstractmethod
    def find(self, engine: str, reads: Sequence[Read]) -> Iterable[Finding]:
        """From all of one engine's reads. One about the truth is said once, however often found."""
