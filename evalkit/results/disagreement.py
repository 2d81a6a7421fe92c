"""How far apart the engines' outputs are, on the samples that have no truth."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations
from statistics import fmean, median
from typing import Any, NamedTuple

from Levenshtein import distance

from evalkit.findings.prose import is_prose
from evalkit.findings.without_truth import is_refusal, oddity
from evalkit.records import READ
from evalkit.results.tallies import Batch, Scored, Tally
from evalkit.scoring.rules import Rules

CONVENTIONS = ("hyphenation", "typography")
"""Always folded: with no truth to set the convention, neither way of writing is an error."""
_UNEVEN = 1.2


class Distances(NamedTuple):
    """Of one sample, in the order of the engines and of their pairs."""

    size: float
    """About how many characters it holds. 0 if it may be blank."""
    lengths: list[int]
    edits: list[int]

    @property
    def shares(self) -> list[float]:
        """Each pair's edits, as a share of the longer text. Two empty texts are no pair."""
        longer = (max(pair) for pair in combinations(self.lengths, 2))
        return [edits / length for edits, length in zip(self.edits, longer, strict=True) if length]

    @property
    def disagreement(self) -> float:
        return fmean(self.shares or [0])


@cache
def lenient(rules: Rules) -> Rules:
    return Rules(rules.fold, rules.equivalences).with_fold(",".join(CONVENTIONS))


def written(read: Scored) -> str:
    return read.outcome.recognition.text if read.outcome.status in READ else ""


def _normalised(reads: Mapping[str, Scored]) -> dict[str, str]:
    return {label: lenient(read.rules).normalise(written(read)) for label, read in reads.items()}


def _others(texts: Mapping[str, str], engine: str) -> list[str]:
    return [text for label, text in texts.items() if label != engine]


def texts_of(reads: Mapping[str, Scored]) -> dict[str, str]:
    """Each engine's text of one sample, as it is compared. A failure or a refusal is empty."""
    texts = _normalised(reads)
    return {e: "" if is_refusal(text, _others(texts, e)) else text for e, text in texts.items()}


def edits_between(one: str, other: str, rules: Rules) -> int:
    return distance(*map(lenient(rules).characters, (one, other)), score_hint=len(one) // 40)


def side_by_side(batch: Batch) -> dict[str, dict[str, Scored]]:
    """The reads by sample, then by engine."""
    samples: dict[str, dict[str, Scored]] = {}
    for label, reads in batch.reads.items():
        for read in reads:
            samples.setdefault(read.sample.id, {})[label] = read
    return samples


def _distances(reads: Mapping[str, Scored], rules: Rules) -> Distances:
    texts = list(texts_of(reads).values())
    lengths = [len(rules.characters(text)) for text in texts]
    given = [length for length in lengths if length]
    answered = sum(read.outcome.status in READ for read in reads.values())
    # What one engine alone finds may be specks on a blank page.
    is_blank = not given or (len(given) == 1 < answered and not is_prose(max(texts).split()))
    if given and max(given) > _UNEVEN * min(given):
        # Two engines that make scraps of a page do not show that it holds little.
        given = [
            n for n, text in zip(lengths, texts, strict=True) if is_prose(text.split())
        ] or given
    edits = [edits_between(*pair, rules) for pair in combinations(texts, 2)]
    return Distances(0 if is_blank else median(given), lengths, edits)


def _oddities(reads: Mapping[str, Scored], rules: Rules) -> Iterator[tuple[str, str]]:
    answers = {label: read for label, read in reads.items() if read.outcome.status in READ}
    texts = _normalised(answers)
    for label, read in answers.items():
        if kind := oddity(written(read), texts[label], _others(texts, label), rules):
            yield label, kind


def _count(batch: Batch) -> dict[str, Any]:
    found = {}
    if any(read.sample.is_untranscribed for reads in batch.reads.values() for read in reads):
        for name, reads in side_by_side(batch).items():
            first = next(iter(reads.values()))
            if first.sample.is_untranscribed and len(reads) == len(batch.reads):
                rules = lenient(first.rules)
                found[name] = [list(_distances(reads, rules)), dict(_oddities(reads, rules))]
    return found


DISAGREEMENT = Tally("disagreement", 1, _count)
