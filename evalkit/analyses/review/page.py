"""The review as one offline page. It names no engine and no folder, so it can go to anyone."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from evalkit.analyses.review.crops import Crop, crops_of
from evalkit.analyses.review.crops_finding import Finder
from evalkit.analyses.review.page_wording import direction, rules_in_words, spelt_out
from evalkit.analyses.review.spots import Spot
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original
from evalkit.formats.readings import likeliest
from evalkit.records import READ, Document, Sample
from evalkit.report.page import templates
from evalkit.results.places import is_as_drawn
from evalkit.results.run import Run
from evalkit.support.output import write_whole
from evalkit.support.parallel import in_parallel

PICTURE_BYTES = 12_000_000
"""Mail adds a third, and most servers take 20 MB."""


def write_review_page(path: Path, run: Run, review_id: str, spots: Sequence[Spot]) -> None:
    by_sample: dict[str, list[Spot]] = defaultdict(list)
    for spot in spots:
        by_sample[spot.sample].append(spot)

    def pictured(given: tuple[Sample, dict[str, Document]]) -> list[list[Crop]]:
        sample, documents = given
        finders = {name: Finder(document, run.rules) for name, document in documents.items()}
        sightings = [
            [s for name, f in finders.items() if (s := f.find(spot, spot.words.get(name)))]
            for spot in by_sample[sample.id]
        ]
        return crops_of(sample, sightings, PICTURE_BYTES // len(spots))

    # The store is read in this thread alone.
    samples = ((run.samples[name], dict(_documents(run, name))) for name in by_sample)
    crops = {
        spot.id: own
        for members, each in zip(
            by_sample.values(), in_parallel(pictured, samples, None), strict=True
        )
        for spot, own in zip(members, each, strict=True)
    }
    pictures: dict[str, int] = {}
    places = [_place(spot, crops[spot.id], pictures) for spot in spots]
    data = {"review": review_id, "places": places, "pictures": list(pictures)}
    template = templates("evalkit.analyses.review").get_template("review.html.j2")
    write_whole(path, template.render(data=data, rules=rules_in_words(run.rules)))


def _documents(run: Run, name: str) -> Iterator[tuple[str, Document]]:
    """Each engine's, and the truth under no name."""
    sample = run.samples[name]
    if sample.image is None:
        return
    for engine in run.labels:
        if (outcome := run.outcome(name, engine)) and outcome.status in READ:
            yield engine, likeliest(outcome.recognition)
    if sample.truth_file and is_as_drawn(sample):
        with suppress(EvalkitError):
            yield "", parse_original(sample.truth_file)


def _place(spot: Spot, crops: Sequence[Crop], pictures: dict[str, int]) -> dict[str, Any]:
    """`pictures` numbers each picture, so that places on one page share it."""
    return {
        "id": spot.id,
        "before": spot.before,
        "after": spot.after,
        "readings": [spelt_out(reading, spot.readings) for reading in spot.readings],
        "direction": direction("".join([spot.before, *spot.readings, spot.after])),
        "where": _where(spot, crops),
        "crops": [
            crop._asdict() | {"picture": pictures.setdefault(crop.picture, len(pictures))}
            for crop in crops
        ],
    }


def _where(spot: Spot, crops: Sequence[Crop]) -> str:
    if not crops:
        name = Path(spot.sample).name
        return f"There is no picture of this place: find it in your own copy of “{name}”."
    if not crops[0].marks:
        which = "this picture" if len(crops) == 1 else "one of these pictures"
        return f"The place is not marked: find it in {which} by the grey words around it."
    if not crops[0].exact:
        return "The place is in or beside the dashed frame."
    return "The place is framed." if len(crops) == 1 else "The place goes on over a line break."
