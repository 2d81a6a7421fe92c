"""Drawing the next round of a review, and noting it in the store."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from evalkit.analyses.review.answers import standing
from evalkit.analyses.review.drawing import Draw, Frame, name_of
from evalkit.analyses.review.pieces import flat
from evalkit.analyses.review.spots import Spot
from evalkit.analyses.review.suspects import Suspect, draw_suspects
from evalkit.analyses.review.tally import outputs
from evalkit.errors import EvalkitError
from evalkit.results.run import Run
from evalkit.scoring.alignment import sources
from evalkit.store import Store


def next_round(run: Run, store: Store, count: int) -> tuple[str, list[Spot]]:
    """Its id and spots. Until some are answered, it is the same round."""
    seed = run.notes.study.get("seed", 0)
    if run.compared:
        spots = _against_truth(run, store, count, seed)
    else:
        spots = _among_engines(run, count, seed)
    name = name_of(names := [spot.id for spot in spots])
    if spots:
        run.notes.reviews |= {name: names}
    return name, spots


def _among_engines(run: Run, count: int, seed: int) -> list[Spot]:
    if len(run.labels) < 2:
        raise EvalkitError("a review without truth compares engines: run two or more")
    read = {name: texts for name, texts in outputs(run).items() if len(texts) == len(run.labels)}
    if not any(text.strip() for texts in read.values() for text in texts.values()):
        raise EvalkitError("there is nothing to review: no page that all engines read has text")
    answered, frame = standing(run.notes), Frame(read, run.rules)
    known = run.notes.drawings.get(frame.id(seed), {"draws": []})["draws"]
    done = sum(draw["id"] in answered for draw in known)
    drawing = frame.draw(max(done + count, len(known)), seed)
    run.notes.drawings |= {drawing.id: asdict(drawing)}
    return [
        _spot(run, draw, drawing.readings(draw), drawing.engines, draw.texts)
        for draw in [draw for draw in drawing.draws if draw.id not in answered][:count]
    ]


def _against_truth(run: Run, store: Store, count: int, seed: int) -> list[Spot]:
    if not run.has_text:
        raise EvalkitError("there is nothing to review: the truth is not a transcription")
    found, engines = draw_suspects(run, store, count, seed), run.by_character_errors
    rules = run.rules.to_json()
    run.notes.suspects |= {each.id: asdict(each) | {"rules": rules} for each in found}
    return [_spot(run, s, {s.read, s.truth}, engines, [s.read] * len(engines)) for s in found]


def _spot(
    run: Run,
    place: Draw | Suspect,
    readings: set[str],
    engines: Sequence[str],
    texts: Iterable[str],
) -> Spot:
    shuffled = random.Random(place.id).sample(sorted(readings), len(readings))
    words = {}
    for label, start, text in zip(engines, place.starts, texts, strict=True):
        read = run.scored(label, place.sample)
        if read and read.given_words:
            given = " ".join(word.text for word in read.given_words)
            origins = sources(given, flat(read.given_output, run.rules))
            first = start + text.startswith(" ")
            words[label] = _words_at(given, origins[first:], len(text.strip()))
    undisputed = len(readings) == 1
    return Spot(place.id, place.sample, place.before, place.after, (*shuffled,), words, undisputed)


def _words_at(given: str, origins: list[int], length: int) -> range:
    """Of the words in `given`, those that the first `length` of these places fall in."""
    if not origins:
        return range(past := given.count(" ") + 1, past)
    first = given.count(" ", 0, origins[0] + 1)
    return range(first, given.count(" ", 0, origins[:length][-1]) + 1 if length else first)
