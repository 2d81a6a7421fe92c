"""A place that a person is asked to read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Spot:
    """`before`, a reading and `after` join as they are: the spaces are in the context."""

    id: str
    sample: str
    before: str
    after: str
    readings: tuple[str, ...]
    """Distinct, and in random order. An empty one says that nothing stands there."""
    words: Mapping[str, range] = field(default_factory=dict)
    """For each engine that has `Document.words`, likeliest first: those that the spot covers.

    Where the engine read nothing, the range is empty, and starts at the word that follows.
    """
    undisputed: bool = False
    """Whether it is a line, or part of one, with a single reading."""
