"""Drawing the next round of a review, and noting it in the store."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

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


class _Place(NamedTuple):
    found: Draw | Suspect
    readings: set[str]
    texts: list[str]
    """Of each engine."""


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
    draws = [draw for draw in drawing.draws if draw.id not in answered][:count]
    return _spots(run, drawing.engines, [_Place(d, drawing.readings(d), d.texts) for d in draws])


def _against_truth(run: Run, store: Store, count: int, seed: int) -> list[Spot]:
    if not run.has_text:
        raise EvalkitError("there is nothing to review: the truth is not a transcription")
    found, engines = draw_suspects(run, store, count, seed), run.by_character_errors
    rules = run.rules.to_json()
    run.notes.suspects |= {each.id: asdict(each) | {"rules": rules} for each in found}
    places = [_Place(each, {each.read, each.truth}, [each.read] * len(engines)) for each in found]
    return _spots(run, engines, places)


def _spots(run: Run, engines: Sequence[str], places: list[_Place]) -> list[Spot]:
    """Each output is read once, however many of the places it holds."""
    by_sample: dict[str, list[_Place]] = {}
    for each in places:
        by_sample.setdefault(each.found.sample, []).append(each)
    words: dict[str, dict[str, range]] = {each.found.id: {} for each in places}
    for sample, members in by_sample.items():
        for number, label in enumerate(engines):
            if not (read := run.scored(label, sample)) or not read.given_words:
                continue
            given = " ".join(word.text for word in read.given_words)
            origins = sources(given, flat(read.given_output, run.rules))
            for found, _, texts in members:
                first = found.starts[number] + texts[number].startswith(" ")
                words[found.id][label] = _words_at(given, origins, first, texts[number].strip())
    return [_spot(found, readings, words[found.id]) for found, readings, _ in places]


def _spot(place: Draw | Suspect, readings: set[str], words: dict[str, range]) -> Spot:
    shuffled = random.Random(place.id).sample(sorted(readings), len(readings))
    undisputed = len(readings) == 1
    return Spot(place.id, place.sample, place.before, place.after, (*shuffled,), words, undisputed)


def _words_at(given: str, origins: list[int], start: int, text: str) -> range:
    """Of the words in `given`, those that `text` falls in, whose `origins` begin at `start`."""
    if start >= len(origins):
        return range(past := given.count(" ") + 1, past)
    first = given.count(" ", 0, origins[start] + 1)
    own = origins[start : start + len(text)]
    return range(first, given.count(" ", 0, own[-1]) + 1 if own else first)
