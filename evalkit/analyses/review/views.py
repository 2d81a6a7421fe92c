"""What a run's reviews have shown."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import combinations
from typing import Any

import pandas as pd

from evalkit.analyses.review.answers import standing
from evalkit.analyses.review.drawing import Drawing, digest_of
from evalkit.analyses.review.evidence import Evidence
from evalkit.analyses.review.outcome import Difference, Reviewed
from evalkit.analyses.review.pieces import flat
from evalkit.analyses.review.stats import difference, growth_to_settle, per_character, unknown_part
from evalkit.analyses.review.tally import outputs
from evalkit.analyses.review.text import cautions, verdicts
from evalkit.records import Estimate
from evalkit.results.run import Run, view
from evalkit.scoring.rules import Rules

_ROUNDED_TO = 10


def _carries_over(drawn_by: Rules, rules: Rules) -> bool:
    """Whether the engines differ nowhere new. Joining hyphens needs line ends, which spots lack."""
    added = {*rules.fold} - {*drawn_by.fold}
    same = replace(drawn_by, fold=rules.fold, stopwords=rules.stopwords) == rules
    return same and {*drawn_by.fold} <= {*rules.fold} and "hyphenation" not in added


def _usable(run: Run) -> list[tuple[Evidence, set[str]]]:
    """The answered drawings, each with the engines whose output is still what it was drawn from."""
    answers, found = standing(run.notes), []
    for drawing in map(Drawing.from_json, run.notes.drawings.values()):
        is_answered = any(draw.id in answers for draw in drawing.draws)
        if is_answered and _carries_over(Rules.from_json(drawing.rules), run.rules):
            texts = outputs(run) | _transcribed_since(run, drawing)
            both = zip(drawing.engines, drawing.digests, strict=True)
            same = {e for e, digest in both if digest_of(texts, e, drawing.samples) == digest}
            if len(same) > 1:
                found.append((Evidence(drawing, answers, run.rules), same))

    def support(samples: list[str]) -> tuple[int, int]:
        return sum(e.answered for e, _ in found if e.drawing.samples == samples), len(samples)

    # Drawings from different pages estimate different things.
    samples = max((each.drawing.samples for each, _ in found), key=support, default=None)
    return [(each, same) for each, same in found if each.drawing.samples == samples]


def _transcribed_since(run: Run, drawing: Drawing) -> dict[str, dict[str, str]]:
    return {
        name: {e: read.given_output for e in run.labels if (read := run.scored(e, name))}
        for name in drawing.samples
        if name in run.samples and run.samples[name].truth is not None
    }


def compare(engine: str, against: str, evidence: list[Evidence]) -> Difference:
    if not evidence:
        return Difference(engine, against)
    trials = [each.trials(engine, against) for each in evidence]
    found, answered = difference(trials), sum(each.answered for each in evidence)
    more = None
    if growth := growth_to_settle(found, unknown_part(trials)):
        left = max(min(each.disputes_left for each in evidence), 1)
        more = math.ceil(min(answered * (growth - 1), left) / _ROUNDED_TO) * _ROUNDED_TO
    characters = max(evidence, key=lambda each: each.answered).characters()
    value, low, high = per_character(found, characters)
    return Difference(engine, against, value, low, high, more)


@view
def reviewed(run: Run) -> Reviewed | None:
    if not (answers := standing(run.notes)):
        return None
    usable = _usable(run)

    def about(*engines: str) -> list[Evidence]:
        return [each for each, same in usable if same.issuperset(engines)]

    accuracies = {}
    for label in filter(about, run.labels):
        error, low, high = max(about(label), key=lambda each: each.answered).error_rate(label)
        accuracies[label] = Estimate(*(1 - (figure or 0) for figure in (error, high, low)))
    used, checked = sum(e.answered for e in about()), len(answers.keys() & run.notes.suspects)
    pairs = combinations(run.labels, 2) if checked < len(answers) else ()
    return Reviewed(
        answered=len(answers),
        cannot_tell=sum(text is None for text in answers.values()),
        passed_over=sum(len(each.draws) for each in about()) - used,
        set_aside=len(answers) - checked - used,
        pages=len(usable[0][0].drawing.samples) if usable else 0,
        differences=[compare(*pair, about(*pair)) for pair in pairs],
        accuracies=accuracies,
        truth_checked=checked,
    )


def review_differences(run: Run) -> pd.DataFrame:
    """For each pair of engines, the first's CER less the second's, by the answers to reviews."""
    found = reviewed(run)
    return pd.DataFrame(found.differences if found else [], columns=list(Difference._fields))


@view
def truth_mistakes(run: Run) -> pd.DataFrame:
    """Where a review's answer differs from the truth, and the truth has not been changed since."""
    answers, rows = standing(run.notes), []
    for name, place in run.notes.suspects.items():
        sample, rules = run.samples.get(place["sample"]), Rules.from_json(place["rules"])
        if sample and (answer := answers.get(name)) is not None:
            is_there = place["in_truth"] in flat(sample.truth or "", rules)
            if is_there and flat(answer, run.rules) != flat(place["truth"], run.rules):
                rows.append((sample.id, place["before"], place["truth"], answer, place["after"]))
    return pd.DataFrame(sorted(rows), columns=["sample", "before", "truth", "answer", "after"])


def summarise(run: Run) -> dict[str, Any]:
    if not (found := reviewed(run)):
        return {}
    engines = [
        {"engine": label, "character_accuracy": value, "low": low, "high": high}
        for label, (value, low, high) in found.accuracies.items()
    ]
    review = {
        "answered": found.answered,
        "differences": found.differences,
        "cannot_tell": found.cannot_tell,
        "set_aside": found.set_aside,
        "pages": found.pages,
        "best": found.best,
        "answers_to_settle": found.answers_to_settle,
        "verdict": " ".join(verdicts(found, len(truth_mistakes(run)))),
        "engines": engines,
        "truth_mistakes": truth_mistakes(run),
        "remarks": cautions(found, len(run.samples), run.noun),
    }
    return {"review": review}
