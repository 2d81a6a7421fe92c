"""The places where all engines agree against the truth."""

from __future__ import annotations

import random
from collections.abc import Iterator
from dataclasses import dataclass

from evalkit.analyses.review.answers import standing
from evalkit.analyses.review.drawing import name_of
from evalkit.analyses.review.pieces import cut_page
from evalkit.results.run import Run
from evalkit.results.tallies import Scored
from evalkit.scoring.folds import FOLDS
from evalkit.store import Store

_CHOICE = 5
"""Pages are searched until there are so many times the places wanted, to spread a round widely."""


@dataclass(frozen=True)
class Suspect:
    id: str
    sample: str
    before: str
    after: str
    read: str
    truth: str
    starts: list[int]
    """Where the reading lies in each engine's page, in code points."""
    in_truth: str
    """The truth with its own context, by which to tell whether it has been corrected."""


def draw_suspects(run: Run, store: Store, count: int, seed: int) -> list[Suspect]:
    shuffler, found = random.Random(seed), dict[str, Suspect]()
    answered = standing(run.notes)
    for sample in shuffler.sample(run.compared, len(run.compared)):
        found |= {
            each.id: each for each in _suspects(run, store, sample) if each.id not in answered
        }
        if len(found) >= _CHOICE * count:
            break
    return shuffler.sample(list(found.values()), min(count, len(found)))


def _suspects(run: Run, store: Store, sample: str) -> Iterator[Suspect]:
    outcomes = filter(None, (store.without_words(e, sample) for e in run.by_character_errors))
    reads = (Scored(run.samples[sample], outcome, run.rules) for outcome in outcomes)
    if (best := next(reads)).output in ("", best.truth):
        return
    texts = [best.given_output, best.given_truth, *(read.given_output for read in reads)]
    page = cut_page(texts, 2, run.rules)
    pieces = zip(*map(page.pieces, range(len(texts))), strict=True)
    for number, both in enumerate(pieces):
        if both[0] == both[1]:
            continue
        read, truth, *more = map("".join, both)
        is_wildcard = run.rules.has_marks and "~" in truth
        if _joined(read) != _joined(truth) and not is_wildcard and all(t == read for t in more):
            context, (start, _, *starts) = page.context(0, number), page.starts(number)
            start += read.startswith(" ")
            read, truth = read.strip(), truth.strip()
            in_truth = truth.join(page.context(1, number))
            name = name_of(sample, context, read, truth)
            yield Suspect(name, sample, *context, read, truth, [start, *starts], in_truth)


def _joined(text: str) -> str:
    """To join words that are broken at a line's end is a convention, and no mistake."""
    return " ".join(FOLDS["hyphenation"](text.replace(" ", "\n")).split())
