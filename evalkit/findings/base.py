"""What every detector provides, and the phrases that they share."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from evalkit.records import EngineInfo, Read, Sample
from evalkit.scoring.score import Score
from evalkit.support.wording import listing, plural

ERRORS = "errors"
"""The key of the evidence for the character errors that a detector explains."""
ANY_ERROR = 1e-9
"""The `least_cer` that spares a detector only the perfect reads."""
LARGE_SHARE, FEW_ERRORS = 0.15, 10
"""A cause is pointed out if it explains this share of an engine's errors, and this many."""
_NEARLY_ALL, _VERY_FEW_ERRORS = 0.75, 4
"""Or, in a short text, these."""
_NAMED = 3


class Finding(NamedTuple):
    """A reason to doubt a figure."""

    kind: str
    engine: str | None
    """None if it is about the truth."""
    samples: list[str]
    text: str
    """A plain sentence: what was seen, and what to do."""


class Worded(Finding):
    """A finding that keeps the parts of its text, which the report sets in different places.

    As a tuple, and so in summary.json, it is a `Finding` and no more.
    """

    seen: str
    """What follows the engine's name or "The truth". `{}` stands for the samples."""
    detail: str
    advice: str


def worded(
    kind: str,
    engine: str | None,
    samples: list[str],
    noun: str,
    seen: str,
    detail: str,
    advice: str,
) -> Worded:
    more = f" and {len(samples) - _NAMED:,} more" if len(samples) > _NAMED else ""
    where = f"{plural(len(samples), noun)} ({', '.join(samples[:_NAMED])}{more})"
    sentences = f"{engine or 'The truth'} {seen.format(where)}.", detail, advice
    found = Worded(kind, engine, samples, " ".join(filter(None, sentences)))
    found.seen, found.detail, found.advice = seen, detail, advice
    return found


class Survey(NamedTuple):
    """A whole run, with one detector's evidence in its reads."""

    samples: Mapping[str, Sample]
    engines: Sequence[EngineInfo]
    reads: Mapping[str, Sequence[Read]]
    noun: str
    """What to call a sample."""

    def finding(
        self, kind: str, engine: str | None, samples: list[str], seen: str, detail: str, advice: str
    ) -> Finding:
        return worded(kind, engine, samples, self.noun, seen, detail, advice)

    def on_samples(self, kind: str, engine: str, seen: str, advice: str) -> list[Finding]:
        """The finding on the engine's reads with evidence, if there are any."""
        if not (found := with_evidence(reads := self.reads[engine])):
            return []
        detail = f"That explains {share(explained(found), reads)} of its errors."
        return [self.finding(kind, engine, names(found), f"{seen} on {{}}", detail, advice)]

    def doubted(self, kind: str) -> dict[str, str]:
        """The samples whose truth file carries such a doubt, each with its detail."""
        files = ((s.id, s.truth_file) for s in self.samples.values() if s.truth_file)
        return {name: d.detail for name, file in files for d in file.doubts if d.kind == kind}

    def shares(self, samples: Iterable[str]) -> str:
        """What is explained in these samples: "40% of a's errors and 2% of b's errors"."""
        chosen = set(samples)
        return listing(
            [
                f"{share(explained(r for r in reads if r.sample in chosen), reads)} of "
                f"{engine}'s errors"
                for engine, reads in self.reads.items()
            ]
        )


class Detector:
    name: str
    version: int = 1
    """Raise it whenever `count` could give other numbers."""
    least_cer: float = 0
    """A screen: `count` sees only the reads with at least this error rate."""
    voids: bool = False
    """Whether a read that it finds says nothing of how well the engine reads.

    Later detectors do not see that read, and the ranking is tried without its sample.
    """

    @property
    def kinds(self) -> tuple[str, ...]:
        return (self.name,)

    def count(self, pair: Score) -> Mapping[str, float] | None:
        """What it needs to know of one read's texts. It is kept in the read's `evidence`."""
        return None

    def find(self, engine: str, reads: Sequence[Read]) -> Iterable[Finding]:
        """From all of one engine's reads."""
        return ()

    def survey(self, run: Survey) -> Iterable[Finding]:
        """For a detector that needs the samples, or all engines at once."""
        return [found for each in run.reads.items() for found in self.find(*each)]


def with_evidence(reads: Iterable[Read]) -> list[Read]:
    return [read for read in reads if read.evidence]


def names(reads: Iterable[Read]) -> list[str]:
    return [read.sample for read in reads]


def explained(reads: Iterable[Read], key: str = ERRORS) -> float:
    return sum(read.evidence.get(key, 0) for read in reads)


def all_errors(reads: Iterable[Read]) -> float:
    return sum([read.counts.get("character_errors", 0) for read in reads])


def is_large(errors: float, reads: Iterable[Read]) -> bool:
    least = LARGE_SHARE if errors >= FEW_ERRORS else _NEARLY_ALL
    return errors >= _VERY_FEW_ERRORS and errors >= least * all_errors(reads)


def share(errors: float, reads: Iterable[Read]) -> str:
    """Of the errors of these reads. A part is never rounded to none or to all."""
    part = min(errors / max(all_errors(reads), 1), 1)
    return "under 1%" if 0 < part < 0.01 else "over 99%" if 0.99 < part < 1 else f"{part:.0%}"
