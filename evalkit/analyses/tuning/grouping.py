"""Which pages belong together, and so must lie on one side of the split."""

from collections.abc import Sequence
from typing import NamedTuple

from evalkit.analyses.tuning.holdout import FEWEST_GROUPS
from evalkit.corpus.metadata import DOCUMENT, values_of
from evalkit.errors import EvalkitError
from evalkit.records import Sample
from evalkit.support.wording import plural

PAGE = "page"
_USUAL = ("book", "folder", DOCUMENT)


class Grouping(NamedTuple):
    noun: str
    groups: list[str]
    """Of each sample."""
    too_few: str = ""
    """The noun of larger groups, of which there were too few to hold some out."""


def group(samples: Sequence[Sample], field: str | None) -> Grouping:
    """By the field, or else by the first usual one that makes groups enough."""
    too_few = ""
    usual = [name for name in _USUAL if any(name in sample.metadata for sample in samples)]
    for name in [field] if field else [*usual, PAGE]:
        if name in (PAGE, "source"):
            name, values = PAGE, [sample.source for sample in samples]
        elif field:
            values = values_of(samples, name)
        else:
            values = [str(sample.metadata.get(name, sample.source)) for sample in samples]
        groups = _joined(values, [sample.source for sample in samples])
        if len(set(groups)) >= FEWEST_GROUPS:
            return Grouping(name, groups, too_few)
        too_few = too_few or name
    advice = "transcribe more" if name == PAGE else "add some, or give --together page"
    raise EvalkitError(
        f"a search needs at least {plural(FEWEST_GROUPS, name)} with truth, half to choose by and "
        f"half to judge by, but has {len(set(groups))}: {advice}"
    )


def _joined(groups: Sequence[str], sources: Sequence[str]) -> list[str]:
    """Groups that have copies of one source page are one group."""
    parents: dict[str, str] = {}
    first: dict[str, str] = {}

    def root(name: str) -> str:
        while name in parents:
            name = parents[name]
        return name

    for name, source in zip(groups, sources, strict=True):
        if (own := root(name)) != (other := root(first.setdefault(source, name))):
            parents[own] = other
    return list(map(root, groups))
