"""A page or a very few, on which an engine wrote on and on, that decide its total."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from evalkit.measures import DEFAULT_RATE
from evalkit.records import Read
from evalkit.results.run import Run, view
from evalkit.results.totals import Terms, ranking, terms_by_sample
from evalkit.support.wording import first_few, plural

_FEW, _FEW_SHARE = 3, 0.05
"""So many samples are very few, or this share of a large run, if the rest are twice as many."""
_RAN_ON = 0.5
"""Invented and repeated text, as a share of the sample's truth."""
_DWARFED = 10
"""Lesser runaways do not hide the few that are so many times as long."""
_DECISIVE = 0.5
"""A share of an engine's errors."""


class Runaway(NamedTuple):
    engine: str
    text: str
    overtaken: str | None
    """The best engine that is ahead of it only by these pages."""


@view
def runaways(run: Run) -> list[Runaway]:
    most = min(max(_FEW, _FEW_SHARE * len(run.compared)), len(run.compared) / 3)
    found = []
    for engine in ranking(run) if run.compared else ():
        if run.has_text and (long := list(filter(_ran_on, run.plain_reads[engine]))):
            spared = _named(run, "partial_truth", None) - _named(run, "invented", engine)
            reads = [read for read in long if read.sample not in spared]
            reads.sort(key=lambda read: -_surplus(read.counts))
            longest = max((_surplus(read.counts) for read in reads), default=0)
            pages = [read.sample for read in reads if _DWARFED * _surplus(read.counts) > longest]
            if 0 < len(pages) <= most and (runaway := _decided(run, engine, pages)):
                found.append(runaway)
    return found


def _named(run: Run, kind: str, engine: str | None) -> set[str]:
    return {s for f in run.findings if (f.kind, f.engine) == (kind, engine) for s in f.samples}


def _surplus(counts: Mapping[str, float]) -> float:
    """A row of one sign is neither invented nor repeated words, but may outgrow the truth."""
    characters, correct = counts.get("characters", 0), counts.get("characters_correct", 0)
    inserted = counts.get("character_errors", 0) - (characters - correct)
    worded = counts.get("invented_characters", 0) + counts.get("repeated_characters", 0)
    return max(worded, inserted if inserted > characters else 0)


def _ran_on(read: Read) -> bool:
    return _surplus(read.counts) > _RAN_ON * read.counts.get("characters", 0)


def _loss(terms: Terms, without: Collection[str] = ()) -> float:
    errors, size = np.sum([both for name, both in terms.items() if name not in without], 0)
    return float(errors / size) if size else np.nan


def _decided(run: Run, engine: str, pages: list[str]) -> Runaway | None:
    own, noun = terms_by_sample(run, engine), run.noun
    rivals = [label for label in ranking(run) if label != engine]
    whole, rest = _loss(own), _loss(own, pages)
    passed = (
        rival
        for rival in rivals
        if _loss(theirs := terms_by_sample(run, rival)) < whole and rest < _loss(theirs, pages)
    )
    overtaken = next(passed, None) if rest < whole else None
    if not overtaken and not rest < (1 - _DECISIVE) * whole:
        return None
    if len(pages) == 1:
        these, decide, them = f"One runaway {noun}", "decides", "it"
    else:
        these, decide, them = f"{len(pages)} runaway {noun}s", "decide", "them"
    named = f" {run.rate.title}" if run.rate.name == DEFAULT_RATE else ""
    text = (
        f"{these} ({first_few(pages)}), with repeated or invented text, {decide} {engine}'s total: "
        f"it has {run.rate.said(1 - whole)}{named} with {them}, and "
        f"{run.rate.said(1 - rest)} on the other {plural(len(own) - len(pages), noun)}"
    )
    if not rivals:
        return Runaway(engine, f"{text}.", None)
    rival = overtaken or rivals[0]
    theirs = terms_by_sample(run, rival)
    # Cross-multiplied, as a size may be 0 or differ between the engines.
    won = Counter(
        np.sign(theirs[name][0] * (size or 1) - errors * (theirs[name][1] or 1))
        for name, (errors, size) in own.items()
        if size or errors or any(theirs[name])
    )
    text += (
        f", where {rival} has {run.rate.said(1 - _loss(theirs, pages))}. "
        f"{noun.title()}s won: {engine} {won[1]:,} of {won.total():,}, {rival} {won[-1]:,}"
        f"{f', and {won[0]:,} tied' if won[0] else ''}."
    )
    return Runaway(engine, text, overtaken)
